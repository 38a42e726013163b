"""An encoder's layers as an ONNX graph with int8 matrix products.

Each product's input is centred and evened out channel by channel, as in SmoothQuant, because a few channels are far
larger than the rest. Each token then gets its own scale, so no score depends on what else is in the batch.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from idrr.encoder_layers import Layer

Constant = Tensor | np.ndarray | np.generic

_RUNTIME = "com.microsoft"
_TINY = 1e-6
_GELU_FLOOR = -0.1701


class Spread:
    """Each channel's mean and standard deviation at a linear layer's input."""

    def __init__(self) -> None:
        self._count, self._sum, self._squares = 0, torch.zeros(()), torch.zeros(())

    def add(self, tokens: Tensor) -> None:
        self._count += len(tokens)
        self._sum, self._squares = self._sum + tokens.sum(0), self._squares + tokens.square().sum(0)

    def mean_and_deviation(self) -> tuple[Tensor, Tensor]:
        mean = self._sum / self._count
        return mean, (self._squares / self._count - mean.square()).clamp(min=0).sqrt()


def quantise_weights(weight: Tensor) -> tuple[Tensor, Tensor]:
    """(out, in) weights as int8, and each output's scale.

    Without VNNI, x86 adds two neighbouring products in 16 bits. With inputs of up to 255, that cannot overflow while
    the two weights add up to at most 128, which costs less precision than keeping each within 64.
    """
    neighbours = nn.functional.pad(weight, (0, weight.shape[1] % 2)).unflatten(1, (-1, 2)).sum(-1)
    scale = torch.maximum(weight.abs().amax(1), neighbours.abs().amax(1)).clamp(min=_TINY) / 127
    return (weight / scale.unsqueeze(1)).round().to(torch.int8), scale


class _Graph:
    def __init__(self, spreads: Mapping[nn.Module, Spread]) -> None:
        self.spreads = spreads
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def node(self, operator: str, *inputs: str | Constant, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Constant) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def products(self, tokens: str, *linears: nn.Linear, floor: float | None = None) -> list[tuple[str, Tensor]]:
        """Each layer's product with (tokens, width) states, and the bias that the next operator must add.

        States with a `floor` are measured from it, so that all 256 steps fall on values that occur.
        """
        mean, deviation = self.spreads[linears[0]].mean_and_deviation()
        weight_sizes = torch.cat([linear.weight for linear in linears]).square().mean(0).sqrt()
        factors = (weight_sizes.clamp(min=_TINY) / deviation.clamp(min=deviation.median() / 4 + _TINY)).sqrt()
        origin, zero = (mean, 128) if floor is None else (torch.full_like(mean, floor), 0)

        even = self.node("Mul", self.node("Sub", tokens, origin), factors)
        peaks = self.node("ReduceMax", self.node("Abs", even) if zero else even, np.array([1]), keepdims=0)
        steps = self.node("Max", self.node("Mul", peaks, np.float32(1 / (255 - zero))), np.float32(_TINY**2))
        zeros = self.node("Expand", np.uint8(zero), self.node("Shape", steps))
        integers = self.node("QuantizeLinear", even, steps, zeros, axis=0)
        column = self.node("Unsqueeze", steps, np.array([1]))
        results = []
        for linear in linears:
            weight, scale = quantise_weights(linear.weight / factors)
            product = self.node(
                "MatMulIntegerToFloat", integers, weight.T, np.float32(1), scale, np.uint8(zero), domain=_RUNTIME
            )
            # With this bias, rounding the weights makes no difference to the mean input's result.
            bias = linear(mean) - scale * (weight.float() @ ((mean - origin) * factors))
            results.append((self.node("Mul", product, column), bias))
        return results

    def add_and_norm(self, residual: str, product: str, bias: Tensor, norm: nn.LayerNorm) -> str:
        # The runtime's fused SkipLayerNormalization takes five times as long on a CPU.
        total = self.node("Add", self.node("Add", product, bias), residual)
        return self.node("LayerNormalization", total, norm.weight.detach(), norm.bias.detach(), epsilon=norm.eps)

    def layer(self, tokens: str, layer: Layer, heads: int, one_position: bool) -> str:
        width = layer.query.in_features
        if one_position:
            context = self.products(tokens, layer.key, layer.value)
            tokens = self.node("Gather", tokens, "wanted")
            projections = self.products(tokens, layer.query) + context
        else:
            projections = self.products(tokens, layer.query, layer.key, layer.value)
        shape = self.node("Concat", "sequences", np.array([-1, width]), axis=0)
        inputs = [self.node("Reshape", product, shape) for product, _ in projections]
        biases = torch.cat([bias for _, bias in projections])
        attended = self.node("MultiHeadAttention", *inputs, biases, num_heads=heads, domain=_RUNTIME)
        (mixed,) = self.products(self.node("Reshape", attended, np.array([-1, width])), layer.mix)
        tokens = self.add_and_norm(tokens, *mixed, layer.attention_norm)
        (wide,) = self.products(tokens, layer.up)
        # The tanh form of GELU is faster, and off by far less than one step of int8.
        (narrow,) = self.products(self.node("FastGelu", *wide, domain=_RUNTIME), layer.down, floor=_GELU_FLOOR)
        return self.add_and_norm(tokens, *narrow, layer.output_norm)


@torch.no_grad()
def int8_graph(layers: Sequence[Layer], heads: int, spreads: Mapping[nn.Module, Spread], one_position: bool) -> bytes:
    """From the (tokens, width) states of `sequences` of one length to their final states, or the `wanted` ones."""
    graph, tokens, width = _Graph(spreads), "tokens", layers[0].query.in_features
    for layer in layers:
        tokens = graph.layer(tokens, layer, heads, one_position and layer is layers[-1])
    declare = helper.make_tensor_value_info
    inputs = [declare("tokens", TensorProto.FLOAT, [None, width]), declare("sequences", TensorProto.INT64, [1])]
    inputs += [declare("wanted", TensorProto.INT64, [None])] * one_position
    outputs = [declare(tokens, TensorProto.FLOAT, [None, width])]
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=9,
    ).SerializeToString()
