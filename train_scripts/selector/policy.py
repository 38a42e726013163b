"""The reinforcement-learning selector."""

import torch
from torch import Tensor

from train_scripts.selector.reward import RidgeProbe


def row_states(probe: RidgeProbe) -> Tensor:
    """(pool, 3): how far two heads believe each row's label, standardised, and a constant.

    The paper's state is the whole multi-level vector, far too wide to learn from one reward a rollout.
    """
    labels = probe.pool.labels.unsqueeze(1)
    columns = []
    for probabilities in (probe.clean_probabilities(), probe.cross_fitted_probabilities()):
        # Dividing by the class's mean probability keeps a rare label from looking wrong for being rare.
        belief = (probabilities / probabilities.mean(0).clamp(min=1e-8)).gather(1, labels).clamp(min=1e-8).log()
        columns.append((belief - belief.mean()) / belief.std(correction=0).clamp(min=1e-6))
    return torch.cat([*columns, torch.ones(len(labels), 1)], dim=1)


class RlSelector(torch.nn.Module):
    """A linear policy, P(keep | s) = σ(θ·s), that starts from zero and learns from the dev reward alone.

    A rollout perturbs θ by +ε and by −ε, and samples both selections from the same random draws. The difference
    of their rewards is then due to ε, rather than to which rows happened to be drawn.
    """

    weights: Tensor

    def __init__(self, updates: int = 6, rollouts: int = 6, learning_rate: float = 0.4, noise: float = 0.5) -> None:
        super().__init__()
        self.updates, self.rollouts, self.learning_rate, self.noise = updates, rollouts, learning_rate, noise
        self.register_buffer("weights", torch.zeros(3))

    def forward(self, probe: RidgeProbe) -> Tensor:
        """Run one episode, and give each row's probability of being kept."""
        states = row_states(probe)
        for _ in range(self.updates):
            directions = torch.randn(self.rollouts, len(self.weights))
            advantages = torch.tensor([self._advantage(probe, states, self.noise * step) for step in directions])
            advantages /= advantages.square().mean().sqrt().clamp(min=1e-12)
            self.weights += self.learning_rate * advantages @ directions / self.rollouts
        return (states @ self.weights).sigmoid()

    def _advantage(self, probe: RidgeProbe, states: Tensor, step: Tensor) -> float:
        draws = torch.rand(len(states))
        ahead, behind = (probe.reward(draws < (states @ (self.weights + s)).sigmoid()) for s in (step, -step))
        return ahead - behind
