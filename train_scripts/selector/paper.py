"""The selector of Zhou et al. (2020): Algorithms 1 and 2, with equations 3 to 7."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from idrr.scoring import macro_f1

_COPY_BATCH_SIZE = 32
_ADAGRAD_EPSILON = 1e-10


@dataclass(frozen=True)
class Outputs:
    """What the classifier makes of some rows: pooled vectors (rows, width) and logits (rows, classes)."""

    pooled: Tensor
    logits: Tensor
    labels: Tensor


def paper_states(pool: Outputs, rows: Tensor) -> Tensor:
    """Equation 4, sᵢ = Eᵢ ⊕ p(rᵢ | xᵢ) ⊕ lᵢ, and a constant for the policy's bias."""
    labels = pool.labels[rows]
    own = pool.logits[rows].softmax(1).gather(1, labels.unsqueeze(1))
    return torch.cat([pool.pooled[rows], own, one_hot(labels, pool.logits.shape[1]), torch.ones_like(own)], dim=1)


def discounted(rewards: Tensor, discount: float) -> Tensor:
    """Equation 5: Q_b = Σₜ γᵗ R_{b+t}."""
    steps = torch.arange(len(rewards))
    return (discount ** (steps - steps.unsqueeze(1)).clamp(min=0)).triu() @ rewards


def _adagrad_step(weights: Tensor, squares: Tensor, direction: Tensor, rate: float) -> None:
    weights.addcdiv_(direction, squares.addcmul_(direction, direction).sqrt() + _ADAGRAD_EPSILON, value=rate)


class PaperSelector(torch.nn.Module):
    """π(s) = softmax(W s + b), trained by REINFORCE with AdaGrad, without a baseline.

    Args:
        batches: The pool is cut into this many batches, each with one reward.
        pretraining_episodes: Episodes against the first classifier, before joint training (Algorithm 1, step 4).
        copy_learning_rate: AdaGrad's rate for the copy of the classifier's last layer that earns the reward.
    """

    reads_classifier = True
    weights: Tensor
    squares: Tensor

    def __init__(
        self,
        batches: int = 20,
        pretraining_episodes: int = 5,
        learning_rate: float = 0.002,
        discount: float = 0.8,
        copy_learning_rate: float = 0.001,
    ) -> None:
        super().__init__()
        self.batches, self.pretraining_episodes = batches, pretraining_episodes
        self.learning_rate, self.discount, self.copy_learning_rate = learning_rate, discount, copy_learning_rate
        self.report: dict[str, float] = {}
        # Sized in the first episode, when the state's width is known.
        self.register_buffer("weights", torch.zeros(0, 2))
        self.register_buffer("squares", torch.zeros(0, 2))

    def forward(self, pool: Outputs, dev: Outputs) -> Tensor:
        """Run one episode, and give each row's probability of being selected."""
        batches = torch.randperm(len(pool.labels)).tensor_split(min(self.batches, len(pool.labels)))
        episodes = 1
        if not len(self.weights):
            self.weights, self.squares = (torch.zeros(paper_states(pool, batches[0]).shape[1], 2) for _ in range(2))
            episodes += self.pretraining_episodes
        for _ in range(episodes):
            self._episode(pool, dev, batches)
        scores = torch.empty(len(pool.labels))
        for rows in batches:
            scores[rows] = (paper_states(pool, rows) @ self.weights).softmax(1)[:, 1]
        return scores

    def _episode(self, pool: Outputs, dev: Outputs, batches: tuple[Tensor, ...]) -> None:
        gradients, rewards = [], []
        for rows in batches:
            states = paper_states(pool, rows)
            policy = (states @ self.weights).softmax(1)
            actions = torch.rand(len(rows)) < policy[:, 1]
            gradients.append(states.T @ (one_hot(actions.long(), 2) - policy))  # Σᵢ ∇ log π(aᵢ | sᵢ)
            rewards.append(self.batch_reward(pool, rows[actions], dev))
        returns = discounted(torch.tensor(rewards), self.discount)
        ascent = torch.tensordot(returns, torch.stack(gradients), 1)
        _adagrad_step(self.weights, self.squares, ascent, self.learning_rate)
        self.report = {"reward": sum(rewards) / len(rewards)}

    def batch_reward(self, pool: Outputs, rows: Tensor, dev: Outputs) -> float:
        """Dev macro-F1 after a copy of the last layer makes one pass over `rows`. The copy is held as its change."""
        width, classes = pool.pooled.shape[1], pool.logits.shape[1]
        change, squares = torch.zeros(2, width + 1, classes)
        for batch in rows.split(_COPY_BATCH_SIZE) if len(rows) else ():
            pooled = torch.nn.functional.pad(pool.pooled[batch], (0, 1), value=1.0)
            errors = one_hot(pool.labels[batch], classes) - (pool.logits[batch] + pooled @ change).softmax(1)
            _adagrad_step(change, squares, pooled.T @ errors / len(batch), self.copy_learning_rate)
        predicted = (dev.logits + dev.pooled @ change[:-1] + change[-1]).argmax(1)
        confusion = (dev.labels * classes + predicted).bincount(minlength=classes**2).view(classes, classes)
        return float(macro_f1(confusion.double().numpy()))

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *args: Any, **kwargs: Any) -> None:
        self.weights, self.squares = (torch.zeros_like(state_dict[f"{prefix}weights"]) for _ in range(2))
        super()._load_from_state_dict(state_dict, prefix, *args, **kwargs)
