"""A stand-in for a model's encoder in prediction, which spends nothing on padding or on a sequence it has read."""

import copy
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput

from idrr.encoder_layers import Block
from idrr.models import RelationModel

Layers = Callable[[Sequence[Block]], Iterable[Tensor]]
_TOKENS_PER_BLOCK = 256


class _Text(NamedTuple):
    ids: tuple[int, ...]
    token_types: tuple[int, ...] | None
    place: int | None


def without_padding(model: RelationModel, layers: Layers) -> RelationModel:
    """A view of the model for one batch on the CPU. All but the encoder's layers is still the model's `forward`."""
    view = copy.copy(model)
    view._modules = {**model._modules, "encoder": UnpaddedEncoder(model.encoder.embeddings, layers)}
    return view


class UnpaddedEncoder(nn.Module):
    """Takes sequences that are padded on the right. It keeps every state that it gives, so it serves one batch."""

    def __init__(self, embeddings: nn.Module, layers: Layers) -> None:
        super().__init__()
        self.embeddings, self.layers = embeddings, layers
        self._states: dict[_Text, Tensor] = {}

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None
    ) -> BaseModelOutput:
        states = self._read(input_ids, attention_mask, token_type_ids, None)
        padded = states[0].new_zeros(*input_ids.shape, states[0].shape[-1])
        for row, real in zip(padded, states, strict=True):
            row[: len(real)] = real
        return BaseModelOutput(last_hidden_state=padded)

    def states_at(
        self, places: Tensor, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None
    ) -> Tensor:
        """The (batch, width) states at one position of each sequence, which spares most of the last layer."""
        return torch.cat(self._read(input_ids, attention_mask, token_type_ids, places))

    def _read(self, ids: Tensor, mask: Tensor, token_types: Tensor | None, places: Tensor | None) -> list[Tensor]:
        lengths, absent = mask.sum(1).tolist(), [None] * len(ids)

        def real(rows: Tensor) -> list[tuple[int, ...]]:
            return [tuple(row[:length]) for row, length in zip(rows.tolist(), lengths, strict=True)]

        types = absent if token_types is None else real(token_types)
        texts = list(map(_Text, real(ids), types, absent if places is None else places.tolist()))
        # The longest go first, so that threads finish together.
        new = sorted((text for text in dict.fromkeys(texts) if text not in self._states), key=lambda t: -len(t.ids))
        blocks = []
        for length, members in groupby(new, key=lambda text: len(text.ids)):
            group, size = list(members), max(1, _TOKENS_PER_BLOCK // length)
            blocks += [self._embed(group[start : start + size]) for start in range(0, len(group), size)]
        self._states.update(zip(new, (row for states in self.layers(blocks) for row in states), strict=True))
        return [self._states[text] for text in texts]

    def _embed(self, texts: Sequence[_Text]) -> Block:
        ids, token_types, places = (
            None if column[0] is None else torch.tensor(column) for column in zip(*texts, strict=True)
        )
        types = {} if token_types is None else {"token_type_ids": token_types}
        return Block(self.embeddings(input_ids=ids, **types), places)
