"""Selectors that learn nothing, as controls."""

import torch
from torch import Tensor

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
