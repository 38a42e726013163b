"""A light head on the classifier's pooled vectors, quick enough to refit for every selection that is tried."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot, pad

from train_scripts.trainer import row_weights

_COMPONENTS = 256
_TEMPERATURES = torch.logspace(-0.5, 1.5, 21)
_CLASS_WEIGHT_POWER = 0.75
_REWARD_SHARPNESS = 2
# A larger pool is stood in for by a random sample wherever an estimate will do, and is otherwise read in pieces.
_SAMPLE_ROWS = 8192


@dataclass(frozen=True)
class Vectors:
    """Pooled vectors (rows, width) with their labels (rows,)."""

    values: Tensor
    labels: Tensor


class RidgeProbe:
    """Ridge regression onto one-hot labels, over principal components, solved in closed form.

    `train`, `pool` and `dev` hold each row's components, followed by a constant 1.
    """

    def __init__(self, train: Vectors, pool: Vectors, dev: Vectors) -> None:
        self.classes = int(max(part.labels.max() for part in (train, pool, dev))) + 1
        self._sample = torch.randperm(len(pool.labels))[:_SAMPLE_ROWS]
        seen = torch.cat([train.values[torch.randperm(len(train.labels))[:_SAMPLE_ROWS]], pool.values[self._sample]])
        mean = seen.mean(0)
        axes = torch.pca_lowrank(seen, q=min(_COMPONENTS, *seen.shape))[2]
        axes = pad(axes / ((seen - mean) @ axes).square().sum(1).mean().sqrt().clamp(min=1e-8), (0, 1))
        offset = -mean @ axes
        offset[-1] = 1
        self.train, self.pool, self.dev = (
            Vectors(torch.addmm(offset, part.values, axes), part.labels) for part in (train, pool, dev)
        )
        self._dev_weights = row_weights(dev.labels, _CLASS_WEIGHT_POWER)
        self._train_grams = self._grams(self.train, torch.arange(len(train.labels)))
        # The reward's head is barely penalised, so that wrong labels hurt it as they hurt the classifier. With few
        # labelled rows for its width it would then be so poor that any extra row seemed to help.
        self._reward_penalty = 0.1 * min(max(3 * axes.shape[1] / len(train.labels), 1), 3) ** 2

    def _grams(self, part: Vectors, rows: Tensor) -> Tensor:
        """XᵀX of each class. The last feature is 1, so its sum is in the last column and its count in the corner."""
        grams = torch.zeros(self.classes, *2 * part.values.shape[1:])
        for label, gram in enumerate(grams):
            for piece in rows[part.labels[rows] == label].split(_SAMPLE_ROWS):
                values = part.values.index_select(0, piece)
                gram.addmm_(values.T, values)
        return grams

    @staticmethod
    def _system(grams: Tensor, power: float, penalty: float) -> tuple[Tensor, Tensor]:
        """A and B of the normal equations A W = B, with class weights whose mean over the rows is 1."""
        counts = grams[:, -1, -1]
        weights = counts.clamp(min=1) ** -power
        weights *= counts.sum() / (weights @ counts)
        left = torch.tensordot(weights, grams, 1)
        left.diagonal().add_(penalty)
        return left, grams[:, -1].T * weights

    def _dev_probabilities(self, grams: Tensor) -> Tensor:
        """Logits are standardised, so that a selection earns nothing by changing their scale."""
        logits = self.dev.values @ torch.linalg.solve(*self._system(grams, 1, self._reward_penalty))
        logits = logits - logits.mean(1, keepdim=True)
        return (logits * _REWARD_SHARPNESS / logits.std(correction=0).clamp(min=1e-8)).softmax(1)

    @cached_property
    def _payoffs(self) -> Tensor:
        """(dev, classes): the gradient of soft macro-F1, mean_c 2 Σ p y / Σ (p + y), where nothing is selected."""
        probabilities, gold = self._dev_probabilities(self._train_grams), one_hot(self.dev.labels, self.classes)
        totals = (probabilities + gold).mean(0)
        f1 = 2 * (probabilities * gold).mean(0) / totals
        return (2 * gold - f1) / totals / self.classes

    def dev_rewards(self, selected: Tensor, estimate: bool = False) -> Tensor:
        """Each dev row's reward for a head fitted to the labelled and the selected rows.

        Their mean follows a soft macro-F1, to first order and up to a constant. Being a mean over rows, it can be
        split and has a standard error. With `estimate`, the time does not grow with the pool.
        """
        rows = self._sample[selected[self._sample]] if estimate else selected.nonzero().squeeze(1)
        scale = len(selected) / len(self._sample) if estimate else 1
        return (self._dev_probabilities(self._train_grams + scale * self._grams(self.pool, rows)) * self._payoffs).sum(
            1
        )

    def reward(self, selected: Tensor) -> float:
        """How well a head fitted to the labelled and the selected rows does on dev; higher is better."""
        return float(self.dev_rewards(selected).mean())

    def _clean_head(self, power: float, strength: float) -> Tensor:
        penalty = strength * len(self.train.labels) ** 0.5
        return torch.linalg.solve(*self._system(self._train_grams, power, penalty))

    @cached_property
    def temperature(self) -> Tensor:
        """The factor that turns a ridge head's outputs into logits."""
        logits = self.dev.values @ self._clean_head(_CLASS_WEIGHT_POWER, 0.6)
        losses = [cross_entropy(logits * factor, self.dev.labels, reduction="none") for factor in _TEMPERATURES]
        return _TEMPERATURES[(torch.stack(losses) @ self._dev_weights).argmin()]

    def clean_probabilities(self, class_weighted: bool = True) -> Tensor:
        """(pool, classes) under a head fitted to the labelled rows alone."""
        head = self._clean_head(_CLASS_WEIGHT_POWER, 0.6) if class_weighted else self._clean_head(0, 0.13)
        return (self.pool.values @ head * self.temperature).softmax(1)

    def cross_fitted_probabilities(self, temperature: float | None = None) -> Tensor:
        """(pool, classes), each row under a head fitted to the labelled rows and, at half weight, the other rows."""
        return (self._leave_one_out * (temperature or self.temperature)).softmax(1)

    @cached_property
    def _leave_one_out(self) -> Tensor:
        """In closed form: (ŷᵢ − hᵢ yᵢ) / (1 − hᵢ), with the leverage hᵢ = ½ xᵢᵀ A⁻¹ xᵢ."""
        grams = self._train_grams + self._grams(self.pool, torch.arange(len(self.pool.labels))) / 2
        left, right = self._system(grams, 0, 0.13 * float(grams[:, -1, -1].sum()) ** 0.5)
        inverse = left.inverse()
        leverage = torch.cat([(x @ inverse * x).sum(1, keepdim=True) / 2 for x in self.pool.values.split(_SAMPLE_ROWS)])
        fitted = self.pool.values @ (inverse @ right)
        return (fitted - leverage * one_hot(self.pool.labels, self.classes)) / (1 - leverage)
