"""The reinforcement-learning selector."""

from typing import Any

import torch
from torch import Tensor

from train_scripts.selector.reward import RidgeProbe

_FIRST_EPISODE_FACTOR = 4


def belief_in_label(probabilities: Tensor, labels: Tensor, relative: bool = True) -> Tensor:
    """log p(label). `relative` to the label's share of the pool, a rare label does not look wrong for being rare."""
    shares = labels.bincount()[labels] / len(labels) if relative else 1
    return (probabilities.gather(1, labels.unsqueeze(1)).squeeze(1) / shares).clamp(min=1e-8).log()


def standardised(beliefs: list[Tensor]) -> Tensor:
    """As columns, followed by a constant for the policy's bias."""
    columns = [(belief - belief.mean()) / belief.std(correction=0).clamp(min=1e-6) for belief in beliefs]
    return torch.stack([*columns, torch.ones_like(columns[0])], dim=1)


def row_states(probe: RidgeProbe) -> Tensor:
    """(pool, 3): how far two heads on the classifier's vectors believe each row's label, and a constant.

    The paper's state is the whole multi-level vector, far too wide to learn from one reward a rollout.
    """
    heads = (probe.clean_probabilities(class_weighted=False), probe.cross_fitted_probabilities())
    return standardised([belief_in_label(probabilities, probe.pool.labels) for probabilities in heads])


def dev_halves(labels: Tensor) -> Tensor:
    """0 or 1 for each row, alternating within each class."""
    return labels.argsort(stable=True).argsort() % 2


class RlSelector(torch.nn.Module):
    """A linear policy, P(keep | s) = σ(θ·s), that starts from zero and learns from the dev reward alone.

    A rollout perturbs θ by +ε and by −ε, and samples both selections from the same random draws. The difference
    of their rewards is then due to ε, rather than to which rows happened to be drawn.

    θ is the mean of two policies, each rewarded by one half of dev and checked on the other. Unless their gain over
    selecting nothing exceeds `guard` standard errors there, nothing is selected. `None` turns that guard off.

    `states`, of shape (pool, features), takes the place of `row_states`. Keep it to a few standardised columns.
    """

    weights: Tensor
    updates_done: Tensor

    def __init__(
        self,
        updates: int = 3,
        rollouts: int = 3,
        learning_rate: float = 0.8,
        noise: float = 0.5,
        guard: float | None = 1.5,
        states: Tensor | None = None,
    ) -> None:
        super().__init__()
        self.updates, self.rollouts, self.learning_rate, self.noise = updates, rollouts, learning_rate, noise
        self.guard, self.states = guard, states
        self.report: dict[str, float] = {}
        self.register_buffer("weights", torch.zeros(2, 3 if states is None else states.shape[1]))
        self.register_buffer("updates_done", torch.tensor(0))

    def forward(self, probe: RidgeProbe) -> Tensor:
        """Run one episode, and give each row's probability of being kept: halved, where the guard says no."""
        states = row_states(probe) if self.states is None else self.states
        halves = dev_halves(probe.dev.labels)
        for _ in range(self.updates * (1 if self.updates_done else _FIRST_EPISODE_FACTOR)):
            rate = self.learning_rate / (1 + self.updates_done / 4).sqrt()
            for half, weights in enumerate(self.weights):
                weights += rate * self._gradient(probe, states, weights, halves == half)
            self.updates_done += 1

        first, second = (probe.dev_rewards(states @ weights > 0) for weights in self.weights)
        gains = torch.where(halves == 0, second, first) - probe.dev_rewards(torch.zeros(len(states), dtype=torch.bool))
        gain, error = float(gains.mean()), float(gains.std(correction=0)) / len(gains) ** 0.5
        passed = self.guard is None or gain > self.guard * error
        self.report = {"held_out_gain": gain, "held_out_error": error, "guard_passed": float(passed)}
        return (states @ self.weights.mean(0)).sigmoid() / (1 if passed else 2)

    def _gradient(self, probe: RidgeProbe, states: Tensor, weights: Tensor, dev_rows: Tensor) -> Tensor:
        directions = torch.randn(self.rollouts, len(weights))
        advantages = torch.zeros(self.rollouts)
        for rollout, step in enumerate(self.noise * directions):
            draws = torch.rand(len(states))
            ahead, behind = (
                probe.dev_rewards(draws < (states @ (weights + change)).sigmoid(), estimate=True)
                for change in (step, -step)
            )
            advantages[rollout] = (ahead - behind)[dev_rows].sum()
        return advantages / advantages.square().mean().sqrt().clamp(min=1e-12) @ directions / self.rollouts

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *args: Any, **kwargs: Any) -> None:
        # A checkpoint may hold a single policy, without a count of its updates.
        state_dict[f"{prefix}weights"] = state_dict[f"{prefix}weights"].expand_as(self.weights)
        state_dict.setdefault(f"{prefix}updates_done", torch.tensor(0))
        super()._load_from_state_dict(state_dict, prefix, *args, **kwargs)
