"""The layers of a BERT-like encoder under one set of names, and running them on tokens with no padding."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

_BERT = (
    "encoder.layer",
    "attention.self.query attention.self.key attention.self.value attention.output.dense attention.output.LayerNorm "
    "intermediate.dense output.dense output.LayerNorm",
)
_DISTILBERT = (
    "transformer.layer",
    "attention.q_lin attention.k_lin attention.v_lin attention.out_lin sa_layer_norm "
    "ffn.lin1 ffn.lin2 output_layer_norm",
)
_FAMILIES = {"bert": _BERT, "roberta": _BERT, "xlm-roberta": _BERT, "camembert": _BERT, "distilbert": _DISTILBERT}
# Enough rows for the matrix products to run at full speed, and few enough to stay in the processor's cache.
_TOKENS_AT_ONCE = 1024


class Layer(NamedTuple):
    query: nn.Linear
    key: nn.Linear
    value: nn.Linear
    mix: nn.Linear
    attention_norm: nn.LayerNorm
    up: nn.Linear
    down: nn.Linear
    output_norm: nn.LayerNorm


class Block(NamedTuple):
    """Sequences of one length, so they need no mask. With `places`, only one position of each is wanted."""

    states: Tensor
    places: Tensor | None = None

    def wanted_tokens(self) -> Tensor:
        """Indices into the flattened (sequences × length) tokens."""
        assert self.places is not None
        return torch.arange(len(self.states)) * self.states.shape[1] + self.places


def layers_of(encoder: Any) -> list[Layer] | None:
    """`None` for an encoder that computes anything but what `FloatLayers` does."""
    config = getattr(encoder, "config", None)
    if config is None or config.model_type not in _FAMILIES or getattr(config, "is_decoder", False):
        return None
    if getattr(config, "activation" if config.model_type == "distilbert" else "hidden_act") != "gelu":
        return None
    stack, names = _FAMILIES[config.model_type]
    return [Layer(*map(layer.get_submodule, names.split())) for layer in encoder.get_submodule(stack)]


class FloatLayers:
    """Embedded blocks → each one's (sequences, length or 1, width) final states, from the encoder's own modules."""

    def __init__(self, layers: Sequence[Layer], heads: int) -> None:
        self.layers, self.heads = layers, heads

    def __call__(self, blocks: Sequence[Block]) -> Iterator[Tensor]:
        first = tokens = 0
        for last, block in enumerate(blocks, 1):
            tokens += block.states.shape[:2].numel()
            if tokens >= _TOKENS_AT_ONCE or last == len(blocks):
                yield from self._run(blocks[first:last])
                first, tokens = last, 0

    def _run(self, blocks: Sequence[Block]) -> list[Tensor]:
        """All the blocks' tokens go through each linear layer as one matrix; only attention tells blocks apart."""
        shapes = [block.states.shape[:2] for block in blocks]
        states = torch.cat([block.states.flatten(0, 1) for block in blocks])
        for layer in self.layers:
            keys, values = self._by_head(layer.key(states), shapes), self._by_head(layer.value(states), shapes)
            if layer is self.layers[-1] and blocks[0].places is not None:
                parts = states.split([shape.numel() for shape in shapes])
                states = torch.cat([part[block.wanted_tokens()] for part, block in zip(parts, blocks, strict=True)])
                shapes = [torch.Size([count, 1]) for count, _ in shapes]
            queries = self._by_head(layer.query(states), shapes)
            attended = map(nn.functional.scaled_dot_product_attention, queries, keys, values)
            mixed = layer.mix(torch.cat([part.transpose(1, 2).reshape(-1, states.shape[1]) for part in attended]))
            states = layer.attention_norm(states + mixed)
            states = layer.output_norm(states + layer.down(nn.functional.gelu(layer.up(states))))
        return _unpacked(states, shapes)

    def _by_head(self, tokens: Tensor, shapes: Sequence[torch.Size]) -> list[Tensor]:
        return [part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in _unpacked(tokens, shapes)]


def _unpacked(tokens: Tensor, shapes: Sequence[torch.Size]) -> list[Tensor]:
    parts = tokens.split([shape.numel() for shape in shapes])
    return [part.view(*shape, -1) for part, shape in zip(parts, shapes, strict=True)]
