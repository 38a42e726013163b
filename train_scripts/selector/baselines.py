"""Selectors that serve as controls."""

import torch
from torch import Tensor

from train_scripts.selector.policy import RlSelector
from train_scripts.selector.reward import RidgeProbe


class AllSelector(torch.nn.Module):
    """Keeps every row."""

    def forward(self, probe: RidgeProbe) -> Tensor:
        return torch.ones(len(probe.pool.labels))


class ConfidenceSelector(torch.nn.Module):
    """Keeps the rows whose label a head fitted to the labelled rows also predicts."""

    def forward(self, probe: RidgeProbe) -> Tensor:
        probabilities, labels = probe.clean_probabilities(), probe.pool.labels.unsqueeze(1)
        own = probabilities.gather(1, labels).squeeze(1)
        return own / (own + probabilities.scatter(1, labels, 0).amax(1))


class RandomSelector(torch.nn.Module):
    """Keeps as many rows as `matched` would, by default `RlSelector`, but takes them in one fixed random order."""

    seed: Tensor

    def __init__(self, matched: torch.nn.Module | None = None) -> None:
        super().__init__()
        self.matched = RlSelector() if matched is None else matched
        self.register_buffer("seed", torch.tensor(-1))

    def forward(self, probe: RidgeProbe) -> Tensor:
        scores = self.matched(probe).sort().values
        if self.seed < 0:
            self.seed.random_(2**31)
        return scores[torch.randperm(len(scores), generator=torch.Generator().manual_seed(int(self.seed)))]
