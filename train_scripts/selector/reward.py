"""A light head on the classifier's pooled vectors, quick enough to refit for every selection that is tried."""

from dataclasses import dataclass

import torch
from torch import Tensor

from train_scripts.trainer import row_weights

_COMPONENTS = 256
_FOLDS = 5
_TEMPERATURES = torch.logspace(-0.5, 1.5, 21)
_RIDGE = 0.02
_CLASS_WEIGHT_POWER = 0.75


@dataclass(frozen=True)
class Vectors:
    """Pooled vectors (rows, width) with their labels (rows,)."""

    values: Tensor
    labels: Tensor


class RidgeProbe:
    """Class-weighted ridge regression onto one-hot labels, over principal components, solved in closed form."""

    def __init__(self, train: Vectors, pool: Vectors, dev: Vectors) -> None:
        self.classes = int(max(part.labels.max() for part in (train, pool, dev))) + 1
        seen = torch.cat([train.values, pool.values])
        mean = seen.mean(0)
        axes = torch.pca_lowrank(seen, q=min(_COMPONENTS, *seen.shape))[2]
        axes = axes / ((seen - mean) @ axes).square().sum(1).mean().sqrt().clamp(min=1e-8)
        self.train, self.pool, self.dev = (
            Vectors(torch.nn.functional.pad((part.values - mean) @ axes, (0, 1), value=1.0), part.labels)
            for part in (train, pool, dev)
        )
        self._dev_weights = row_weights(dev.labels, _CLASS_WEIGHT_POWER)
        self._nothing = torch.zeros(len(pool.labels), dtype=torch.bool)
        self._train_grams = [self._gram(self.train, self.train.labels == label) for label in range(self.classes)]
        clean = self.dev.values @ self._fit(self._nothing)
        self.temperature = min(_TEMPERATURES, key=lambda temperature: self._dev_loss(clean * temperature))

    @staticmethod
    def _gram(part: Vectors, rows: Tensor) -> Tensor:
        values = part.values[rows]
        return values.T @ values

    def _fit(self, selected: Tensor, with_train: bool = True) -> Tensor:
        """Weights (components + 1, classes) for the selected rows of the pool, with or without the labelled ones."""
        grams = torch.stack([self._gram(self.pool, selected & (self.pool.labels == c)) for c in range(self.classes)])
        if with_train:
            grams += torch.stack(self._train_grams)
        # The last feature is 1, so a class's Gram matrix has its sum in the last column and its count in the corner.
        counts = grams[:, -1, -1]
        weights = counts.clamp(min=1) ** -_CLASS_WEIGHT_POWER
        grams = grams * (weights / (weights @ counts).clamp(min=1e-8)).view(-1, 1, 1)
        penalty = _RIDGE * (1000 / counts.sum().clamp(min=1)) ** 0.5
        return torch.linalg.solve(grams.sum(0) + penalty * torch.eye(grams.shape[-1]), grams[:, :, -1].T)

    def _dev_loss(self, logits: Tensor) -> float:
        return float(
            (torch.nn.functional.cross_entropy(logits, self.dev.labels, reduction="none") * self._dev_weights).mean()
        )

    def reward(self, selected: Tensor) -> float:
        """Minus the class-weighted dev cross-entropy of a head fitted to the labelled and the selected rows."""
        return -self._dev_loss(self.dev.values @ self._fit(selected) * self.temperature)

    def clean_probabilities(self) -> Tensor:
        """(pool, classes) under a head fitted to the labelled rows alone."""
        return (self.pool.values @ self._fit(self._nothing) * self.temperature).softmax(1)

    def cross_fitted_probabilities(self) -> Tensor:
        """(pool, classes), each row under a head fitted to the other folds of the pool."""
        folds = torch.randperm(len(self.pool.labels)) % _FOLDS
        logits = torch.empty(len(folds), self.classes)
        for fold in range(_FOLDS):
            logits[folds == fold] = self.pool.values[folds == fold] @ self._fit(folds != fold, with_train=False)
        return (logits * self.temperature).softmax(1)
