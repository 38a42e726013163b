"""Ways to turn an argument's states H (batch, length, width) into one vector.

Each returns that vector and its weights over the tokens (batch, length), which are zero on padding.
"""

import torch
from torch import Tensor, nn

from .configuration_ipal import IpalConfig


def attend(scores: Tensor, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    weights = scores.masked_fill(~mask, -torch.inf).softmax(-1)
    return (weights.unsqueeze(-1) * states).sum(1), weights


class MeanPooling(nn.Module):
    """The masked mean. It attends to nothing, so it reports no weights."""

    def __init__(self, config: IpalConfig) -> None:
        super().__init__()

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, None]:
        return attend(states.new_zeros(mask.shape), states, mask)[0], None


class SelfAttention(nn.Module):
    """α = softmax(w tanh(W Hᵀ)), then αH (equations 2 and 3)."""

    def __init__(self, config: IpalConfig) -> None:
        super().__init__()
        self.projection = nn.Linear(config.state_size, config.self_attention_size, bias=False)
        self.score = nn.Linear(config.self_attention_size, 1, bias=False)

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        return attend(self.score(self.projection(states).tanh()).squeeze(-1), states, mask)


class MultiheadAttention(nn.Module):
    """Multi-head self-attention, then the masked mean. A token's weight is its mean over heads and queries."""

    def __init__(self, config: IpalConfig) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(config.state_size, config.num_heads, batch_first=True)

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        attended, weights = self.attention(states, states, states, key_padding_mask=~mask)
        vector, share = attend(states.new_zeros(mask.shape), attended, mask)
        return vector, (share.unsqueeze(-1) * weights).sum(1)


class InteractiveAttention(nn.Module):
    """β = softmax(tanh(H W (s·e)ᵀ + b)), then βH, where e summarises the other argument (equations 4 to 6)."""

    def __init__(self, config: IpalConfig) -> None:
        super().__init__()
        self.evidence_scale = config.evidence_scale
        self.bilinear = nn.Linear(config.state_size, config.state_size, bias=False)
        self.position_bias = nn.Parameter(torch.empty(config.max_argument_length))

    def forward(self, states: Tensor, mask: Tensor, evidence: Tensor) -> tuple[Tensor, Tensor]:
        query = self.bilinear(evidence * self.evidence_scale)
        scores = (states * query.unsqueeze(1)).sum(-1) + self.position_bias[: states.shape[1]]
        return attend(scores.tanh(), states, mask)


SUMMARIES = {"mean": MeanPooling, "self": SelfAttention, "multihead": MultiheadAttention}
