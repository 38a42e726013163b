"""An encoder's layers in int8 on ONNX Runtime: exported once, cached by content, and run on every thread."""

import json
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock
from torch import Tensor, nn
from transformers import PreTrainedTokenizerBase

from dataset_scripts.errors import InputError
from dataset_scripts.storage import atomic_path, cache_folder
from idrr.encoder_layers import Block, FloatLayers, Layer, layers_of
from idrr.models import RelationModel
from idrr.tokenization import pad, tokenize_pairs
from idrr.unpadded import without_padding

logger = logging.getLogger("idrr")

_CALIBRATION_PAIRS = 32


def require_runtime() -> None:
    if missing := [name for name in ("onnxruntime", "onnx", "xxhash") if not find_spec(name)]:
        raise InputError(f"--int8 needs {missing[0]}, which is not installed. Run: pip install 'idrr[int8]'")


class Int8Layers:
    """As `FloatLayers`, for the weights that the model has now."""

    def __init__(self, model: RelationModel, tokenizer: PreTrainedTokenizerBase) -> None:
        if model.device.type != "cpu":
            raise InputError(f"--int8 runs on the CPU, but the device is {model.device}. Leave out one of the two.")
        if model.dtype != torch.float32:
            raise InputError(f"int8 needs a model in float32, found {model.dtype}. Call model.float() first.")
        if not (layers := layers_of(model.encoder)):
            encoder = model.config.encoder_config
            found = "word vectors" if encoder is None else f"another kind of {encoder.model_type} encoder"
            raise InputError(
                f"--int8 needs a standard BERT, RoBERTa or DistilBERT encoder, but this model has {found}. "
                "Leave it out."
            )
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Each thread takes whole blocks instead, and so waits for no other.
        # The graph is already as it should be, and the runtime's own fusions would slow it down.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False  # It would keep a plan for every shape of block.
        sample = _calibration_batch(model, tokenizer)
        graph = _cached_graph(model, layers, sample, _key(model, sample, onnxruntime.__version__))
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def __call__(self, blocks: Sequence[Block]) -> list[Tensor]:
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            return list(threads.map(self._run, blocks))

    def _run(self, block: Block) -> Tensor:
        count, _, width = block.states.shape
        inputs = {"tokens": block.states.numpy().reshape(-1, width), "sequences": np.array([count])}
        if block.places is not None:
            inputs["wanted"] = block.wanted_tokens().numpy()
        return torch.from_numpy(self._session.run(None, inputs)[0].reshape(count, -1, width))


def _reads_one_position(model: RelationModel) -> bool:
    return getattr(model.config, "readout", "arguments") != "arguments"


def _calibration_batch(model: RelationModel, tokenizer: PreTrainedTokenizerBase) -> dict[str, Tensor]:
    """Any text shows which channels are large. It is fixed, so that no score depends on who exported first."""
    lines = (files("dataset_scripts") / "sample" / "dev.jsonl").read_text(encoding="utf-8").splitlines()
    pairs = [(row["arg1"], row["arg2"]) for row in map(json.loads, lines[:_CALIBRATION_PAIRS])]
    return pad(tokenize_pairs(tokenizer, pairs), model.config.pad_token_id)


def _digest(*parts: Any) -> str:
    import xxhash  # It reads a base model's weights in a twentieth of a second.

    digest = xxhash.xxh3_128()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()


def _key(model: RelationModel, sample: dict[str, Tensor], runtime_version: str) -> str:
    """Of all that the graph depends on, the code that writes it included."""
    settings = model.config.to_dict()
    for config in (settings, settings["encoder_config"]):
        config.pop("_name_or_path", None)
    code = [(files("idrr") / name).read_bytes() for name in ("int8.py", "int8_graph.py")]
    tensors = [*model.encoder.state_dict().values(), sample["input_ids"]]
    description = json.dumps([settings, runtime_version], sort_keys=True, default=str).encode()
    return _digest(description, *code, *(tensor.contiguous().numpy() for tensor in tensors))


def _cached_graph(model: RelationModel, layers: list[Layer], sample: dict[str, Tensor], key: str) -> str | bytes:
    """The graph's file or, if none can be written, the graph. A file's name ends with the digest of its bytes."""
    folder, graph = cache_folder() / "int8", None
    try:
        if not (path := _intact_file(folder, key)):
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / f"{key}.lock"):
                if not (path := _intact_file(folder, key)):
                    logger.info("Converting the model to int8, once, into %s.", folder)
                    graph = _export(model, layers, sample)
                    for damaged in folder.glob(f"{key}-*.onnx"):
                        damaged.unlink()
                    path = folder / f"{key}-{_digest(graph)}.onnx"
                    with atomic_path(path) as scratch:
                        scratch.write_bytes(graph)
        return str(path)
    except OSError as error:
        logger.warning("warning: cannot keep the int8 model (%s). Set IDRR_CACHE to a folder with room.", error)
        return graph or _export(model, layers, sample)


def _intact_file(folder: Path, key: str) -> Path | None:
    return next((path for path in folder.glob(f"{key}-*.onnx") if path.stem.endswith(_digest(path.read_bytes()))), None)


@torch.no_grad()
def _export(model: RelationModel, layers: list[Layer], sample: dict[str, Tensor]) -> bytes:
    from idrr.int8_graph import Spread, int8_graph  # Only a first start pays for importing onnx.

    heads = model.encoder.config.num_attention_heads
    linears = [module for layer in layers for module in layer if isinstance(module, nn.Linear)]
    spreads: dict[nn.Module, Spread] = {linear: Spread() for linear in linears}
    hooks = [
        linear.register_forward_pre_hook(lambda module, inputs: spreads[module].add(inputs[0])) for linear in linears
    ]
    try:
        without_padding(model, FloatLayers(layers, heads))(**sample)
    finally:
        for hook in hooks:
            hook.remove()
    return int8_graph(layers, heads, spreads, _reads_one_position(model))
