"""The highest rates at which this machine multiplies matrices, on as many threads as torch uses."""

import timeit
from collections.abc import Callable

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper

_SIZE = 2048


def _rate(multiply: Callable[[], object]) -> float:
    return 2 * _SIZE**3 / min(timeit.repeat(multiply, number=1, repeat=10))


def _runtime_rate(operator: str, left: np.ndarray, right: np.ndarray, result_type: int) -> float:
    graph = helper.make_graph(
        [helper.make_node(operator, ["left", "right"], ["product"])],
        "peak",
        [helper.make_tensor_value_info("left", helper.np_dtype_to_tensor_dtype(left.dtype), left.shape)],
        [helper.make_tensor_value_info("product", result_type, left.shape)],
        [numpy_helper.from_array(right, "right")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    return _rate(lambda: session.run(None, {"left": left}))


def peak_rates() -> dict[str, float]:
    """Operations a second. For float32, the better of torch and ONNX Runtime."""
    matrix = torch.rand(_SIZE, _SIZE)
    floats, integers = matrix.numpy(), (64 * matrix).to(torch.uint8).numpy()
    return {
        "float32": max(_rate(lambda: matrix @ matrix), _runtime_rate("MatMul", floats, floats, TensorProto.FLOAT)),
        "int8": _runtime_rate("MatMulInteger", integers, integers.astype(np.int8), TensorProto.INT32),
    }
