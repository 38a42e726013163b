"""Classifying by the connective that belongs at a mask between the arguments."""

import torch
from torch import Tensor, nn

from .configuration_ipal import IpalConfig


def group_scores(scores: Tensor, groups: Tensor) -> Tensor:
    """The log-sum-exp of (..., outcomes) `scores` over each row of the boolean (..., outcomes) `groups`."""
    return torch.where(groups, scores, -torch.inf).logsumexp(-1)


class ConnectiveHead(nn.Module):
    """A masked language model's head, cut down to the config's outcomes: triples of label, sense and connective.

    A label's probability is the sum over its outcomes, so the three levels cannot disagree.
    """

    def __init__(self, config: IpalConfig) -> None:
        super().__init__()
        self.config = config
        self.dense = nn.Linear(config.state_size, config.state_size)
        self.norm = nn.LayerNorm(config.state_size)
        self.dropout = nn.Dropout(config.dropout)
        self.decoder = nn.Linear(config.state_size, len(config.outcomes))

    def forward(self, state: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, width) states → (batch, labels) logits and (batch, outcomes) logits."""
        hidden = self.norm(nn.functional.gelu(self.dense(state)))
        outcomes = self.decoder(self.dropout(hidden)).float()
        labels = torch.tensor([self.config.label2id[label] for label, _, _ in self.config.outcomes])
        members = labels == torch.arange(self.config.num_labels).unsqueeze(1)
        return group_scores(outcomes.unsqueeze(1), members.to(state.device)), outcomes
