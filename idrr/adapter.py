"""A model stored as its difference from a pretrained encoder: low-rank factors, and the layers above the encoder."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from dataset_scripts.storage import atomic_path, read_json, write_json
from idrr.clean_config import without_paths
from idrr.loading import cached_snapshot, fetching, load_tokenizer, load_weights
from idrr.spelling import normalizer_of, with_normalizer
from modeling_ipal import IpalConfig, IpalModel

DEFAULT_MODEL = "default"
DEFAULT_FOLDER = Path(__file__).parent / "pretrained"
SETTINGS_FILE, WEIGHTS_FILE = "adapter.json", "adapter.safetensors"

Factors = Mapping[str, tuple[torch.Tensor, torch.Tensor]]
"""For the name of each adapted weight, the (out, rank) and (rank, in) matrices whose product is added to it."""


def model_source(name: str | Path | None) -> str | Path:
    """No name, or `default` unless a model's folder is called that, means the model that ships in the package."""
    named_default = str(name) == DEFAULT_MODEL and not Path(DEFAULT_MODEL, "config.json").is_file()
    return DEFAULT_FOLDER if name is None or named_default else name


def is_adapter(name: str | Path) -> bool:
    return Path(name, SETTINGS_FILE).is_file()


def save_adapter(
    folder: Path,
    model: IpalModel,
    tokenizer: PreTrainedTokenizerBase,
    factors: Factors,
    encoder: str,
    revision: str | None,
) -> None:
    tensors = {name: value for name, value in model.state_dict().items() if not name.startswith("encoder.")}
    for name, (up, down) in factors.items():
        tensors |= {f"{name}.up": up, f"{name}.down": down}
    folder.mkdir(exist_ok=True)
    with atomic_path(folder / WEIGHTS_FILE) as scratch:
        save_file({name: value.detach().cpu().contiguous() for name, value in tensors.items()}, scratch)
    settings = {
        "encoder": str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder,
        "revision": revision,
        "config": without_paths(json.loads(model.config.to_json_string())),
        "normalizer": normalizer_of(tokenizer),
    }
    write_json(folder / SETTINGS_FILE, settings)


def load_adapter(folder: Path) -> tuple[IpalModel, PreTrainedTokenizerBase]:
    """The adapter merged into its encoder: an ordinary model, as fast as any other."""
    settings, tensors = read_json(folder / SETTINGS_FILE), load_file(folder / WEIGHTS_FILE)
    encoder, tokenizer = _load_encoder(settings["encoder"], settings["revision"])
    weights = {f"encoder.{key}": value for key, value in encoder.state_dict().items()}
    for key in [key.removesuffix(".up") for key in tensors if key.endswith(".up")]:
        weights[key] = merged(weights[key], tensors.pop(f"{key}.up"), tensors.pop(f"{key}.down"))
    config = IpalConfig.from_dict(settings["config"])
    model, missing = load_weights(None, IpalModel, config=config, state_dict=weights | tensors)
    if missing:
        raise ValueError(f"it lacks {len(missing)} weights, such as {min(missing)}")
    return model, with_normalizer(tokenizer, settings["normalizer"])


def _load_encoder(name: str, revision: str | None) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    def load(source: str | Path, **kwargs: Any) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
        return load_weights(source, weights_only=True, **kwargs)[0], load_tokenizer(source, **kwargs)

    with fetching(name, "the encoder that this model adapts"):
        # Given a name and no network, the libraries spend minutes asking about a commit that cannot have changed.
        if snapshot := cached_snapshot(name, revision):
            with suppress(Exception):  # The download may have been cut short.
                return load(snapshot)
        return load(name, revision=revision)


def merged(weight: torch.Tensor, up: torch.Tensor, down: torch.Tensor) -> torch.Tensor:
    return torch.addmm(weight, up.to(weight), down.to(weight))
