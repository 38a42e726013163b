"""From argument ids (batch, 2, length) to the encoder's states. States on padding mean nothing."""

import torch
from torch import Tensor, nn

from .configuration_ipal import IpalConfig
from .pairs import frame_alone


def take(states: Tensor, positions: Tensor) -> Tensor:
    return states.gather(1, positions.unsqueeze(-1).expand(-1, -1, states.shape[-1]))


def _join(ids: Tensor, mask: Tensor, config: IpalConfig) -> tuple[dict[str, Tensor], Tensor]:
    """The inputs for `[CLS] arg1 [SEP]... arg2 [SEP]` or `[CLS] arg1 [MASK] arg2 [SEP]`, and each token's place."""
    has_gap = config.readout == "mask"
    lengths = mask.sum(-1)
    second_start = 1 + lengths[:, :1] + (1 if has_gap else config.separator_count)
    end = second_start + lengths[:, 1:] + 1
    columns = torch.arange(int(end.max()), device=ids.device)
    real = columns < end
    starts = torch.cat([torch.ones_like(second_start), second_start], dim=1)
    positions = (starts.unsqueeze(-1) + torch.arange(ids.shape[-1], device=ids.device)) * mask

    joined = torch.where(real, config.sep_token_id, config.pad_token_id).scatter(
        1, positions.flatten(1), ids.flatten(1)
    )
    joined[:, 0] = config.cls_token_id  # After the scatter, which sent all padding to this column.
    if has_gap:
        joined = joined.masked_fill(columns == second_start - 1, config.mask_token_id or 0)
    inputs = {"input_ids": joined, "attention_mask": real.long()}
    if config.uses_token_types and not has_gap:
        inputs["token_type_ids"] = (real & (columns >= second_start)).long()
    return inputs, positions


def encode_jointly(encoder: nn.Module, ids: Tensor, mask: Tensor, config: IpalConfig) -> Tensor:
    """Read both arguments in one sequence, into (batch, 2, length, width) states."""
    inputs, positions = _join(ids, mask, config)
    return take(encoder(**inputs).last_hidden_state, positions.flatten(1)).unflatten(1, (2, -1))


def encode_pair(encoder: nn.Module, ids: Tensor, mask: Tensor, config: IpalConfig) -> Tensor:
    """One (batch, width) state for the pair: the mask's, or the first token's."""
    inputs, positions = _join(ids, mask, config)
    places = positions[:, 1, 0] - 1 if config.readout == "mask" else ids.new_zeros(len(ids))
    if states_at := getattr(encoder, "states_at", None):  # An encoder that can leave out the other states.
        return states_at(places, **inputs)
    states = encoder(**inputs).last_hidden_state
    return take(states, places.unsqueeze(1)).squeeze(1) if config.readout == "mask" else states[:, 0]


def encode_separately(encoder: nn.Module, ids: Tensor, mask: Tensor, config: IpalConfig) -> Tensor:
    """Read each argument alone. Arguments of like length go together, since a pair's two often differ widely."""
    ids, mask = ids.flatten(0, 1), mask.flatten(0, 1)
    buckets = mask.sum(1).clamp(min=8).log2().ceil()
    groups = [(buckets == bucket).nonzero().squeeze(1) for bucket in buckets.unique()]
    pieces = []
    for rows in groups:
        framed, real = frame_alone(ids[rows], mask[rows], config)
        states = encoder(input_ids=framed, attention_mask=real.long()).last_hidden_state[:, 1:-1]
        pieces.append(nn.functional.pad(states, (0, 0, 0, ids.shape[1] - states.shape[1])))
    return torch.cat(pieces)[torch.cat(groups).argsort()].unflatten(0, (-1, 2))


class BiLstmEncoder(nn.Module):
    """Word vectors and a BiLSTM (equation 1).

    Reversing each argument within its own length keeps padding out of both directions, and is faster than packing.
    """

    def __init__(self, config: IpalConfig) -> None:
        super().__init__()
        if config.vocab_size is None:
            raise ValueError("Expected `encoder_config`, or `vocab_size` for word vectors; found neither.")
        self.embeddings = nn.Embedding(config.vocab_size, config.word_vector_size)
        self.dropout = nn.Dropout(config.dropout)
        self.forward_lstm = nn.LSTM(config.word_vector_size, config.lstm_size, batch_first=True)
        self.backward_lstm = nn.LSTM(config.word_vector_size, config.lstm_size, batch_first=True)

    def get_input_embeddings(self) -> nn.Module:
        return self.embeddings

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        vectors = self.dropout(self.embeddings(ids.flatten(0, 1)))
        last = mask.flatten(0, 1).sum(1, keepdim=True) - 1
        mirrored = (last - torch.arange(ids.shape[-1], device=ids.device)).clamp(min=0)
        backward = take(self.backward_lstm(take(vectors, mirrored))[0], mirrored)
        return torch.cat([self.forward_lstm(vectors)[0], backward], dim=-1).unflatten(0, (-1, 2))
