"""New models over a pretrained encoder, and trained ones from a folder or the Hub."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedTokenizerBase
from transformers.utils import SAFE_WEIGHTS_INDEX_NAME, cached_file
from transformers.utils import logging as transformers_logging

from dataset_scripts.errors import InputError
from dataset_scripts.senses import TOP_LEVEL
from modeling_ipal import IpalConfig, IpalModel
from modeling_sde import SdeConfig, SdeModel

RelationModel = SdeModel | IpalModel
DEFAULT_ARGUMENT_LENGTH = 128


@contextmanager
def _fetching(name: str | Path, expected: str) -> Iterator[None]:
    """Turn the libraries' many ways to fail into one message."""
    if not Path(name).is_dir() and (str(name).startswith((".", "/", "~")) or Path(name).exists()):
        raise InputError(f"Expected {expected} as a folder or a Hub name; found no folder at {str(name)!r}.")
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        fix = "Check that the folder is complete." if Path(name).is_dir() else "Check the name and the connection."
        raise InputError(f"Cannot load {str(name)!r} as {expected}: {cause.rstrip('.')}. {fix}") from error


def _load_weights(name: str | Path, **kwargs: Any) -> tuple[Any, set[str]]:
    """A model and the weights that it lacks. The library's own report would list every unused pretraining head."""
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()
    try:
        model, report = AutoModel.from_pretrained(
            name, dtype=torch.float32, trust_remote_code=False, output_loading_info=True, **kwargs
        )
    finally:
        transformers_logging.set_verbosity(verbosity)
    return model, set(report["missing_keys"])


def _load_tokenizer(name: str | Path) -> PreTrainedTokenizerBase:
    # Otherwise a literal "[SEP]" in a user's text would move the border between the arguments.
    tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True, trust_remote_code=False)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("its tokenizer files are missing")
    tokenizer.init_kwargs.pop("auto_map", None)  # We did not run that code, so our checkpoints must not point to it.
    return tokenizer


def _refuse_named_pickles(name: str | Path, config: SdeConfig | IpalConfig) -> None:
    """`use_safetensors` does not cover a file that the config or an index of shards names."""
    named = getattr(config, "transformers_weights", None)
    files = [named] if named else []
    if index := cached_file(name, SAFE_WEIGHTS_INDEX_NAME, _raise_exceptions_for_missing_entries=False):
        files += json.loads(Path(index).read_bytes())["weight_map"].values()
    if others := [file for file in files if not file.endswith(".safetensors")]:
        raise InputError(
            f"Expected the weights of {str(name)!r} as safetensors, found {others[0]!r}, which may be a pickle. "
            "Ask its maker for a copy from save_pretrained."
        )


def load_model(name: str | Path) -> tuple[RelationModel, PreTrainedTokenizerBase]:
    with _fetching(name, "a trained idrr model"):
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        if not isinstance(config, SdeConfig | IpalConfig):
            raise InputError(
                f"Expected an SDE or IPAL model at {str(name)!r}, found a {config.model_type} model. "
                "Train one on it with --encoder."
            )
        _refuse_named_pickles(name, config)
        model, missing = _load_weights(name, config=config, use_safetensors=True)
        if missing:
            raise ValueError(f"it lacks {len(missing)} weights, such as {min(missing)}")
        return model, _load_tokenizer(name)


def special_token_ids(tokenizer: PreTrainedTokenizerBase) -> dict[str, Any]:
    return {f"{name}_token_id": getattr(tokenizer, f"{name}_token_id") for name in ("cls", "sep", "pad", "unk")}


def label_maps(labels: Sequence[str]) -> dict[str, Any]:
    return {"id2label": dict(enumerate(labels)), "label2id": {label: index for index, label in enumerate(labels)}}


def build_config(config_class: Any, **settings: Any) -> Any:
    try:
        return config_class(**settings)
    except ValueError as error:
        raise InputError(str(error)) from error


def create_model(
    architecture: str, encoder: str | Path, labels: Sequence[str] = TOP_LEVEL, **settings: Any
) -> tuple[RelationModel, PreTrainedTokenizerBase]:
    """An untrained `sde` or `ipal` model over a pretrained BERT-like encoder. `settings` go to its config."""
    if architecture not in ("sde", "ipal"):
        raise InputError(f"Expected the architecture sde or ipal, found {architecture!r}.")
    with _fetching(encoder, "a BERT-like encoder"):
        # Many encoders come only as pytorch_model.bin. `weights_only` reads its tensors and runs nothing in it.
        pretrained, _ = _load_weights(encoder, weights_only=True)
        if isinstance(pretrained, RelationModel):
            raise InputError(f"Expected a BERT-like encoder at {str(encoder)!r}, found a trained idrr model.")
        tokenizer = _load_tokenizer(encoder)

    tokens = special_token_ids(tokenizer)
    probe = tokenizer("a", "b")
    ids = probe["input_ids"]
    separators = ids.count(tokenizer.sep_token_id) - 1
    if (
        None in tokens.values()
        or separators < 1
        or (ids[0], ids[-1]) != (tokenizer.cls_token_id, tokenizer.sep_token_id)
    ):
        raise InputError(
            f"Expected an encoder that reads a pair as [CLS] a [SEP] b [SEP], such as BERT or RoBERTa; "
            f"{str(encoder)!r} reads {' '.join(tokenizer.convert_ids_to_tokens(ids))}."
        )

    encoder_config = pretrained.config.to_dict()
    encoder_config.pop("_name_or_path", None)  # It may be a private local path.
    settings = {"encoder_config": encoder_config, **tokens, **label_maps(labels), **settings}
    # RoBERTa's positions start at 2.
    positions = min(tokenizer.model_max_length, getattr(pretrained.config, "max_position_embeddings", 514) - 2)
    joint = architecture == "ipal" and settings.get("encoding", IpalConfig.encoding) == "joint"
    room = (positions - 2 - separators) // 2 if joint else positions - 2
    if settings.setdefault("max_argument_length", min(DEFAULT_ARGUMENT_LENGTH, room)) > room:
        raise InputError(
            f"Expected --max_argument_length of at most {room} here, found {settings['max_argument_length']}."
        )

    model: RelationModel
    if architecture == "sde":
        model = SdeModel(build_config(SdeConfig, **settings))
    else:
        settings.setdefault("num_heads", encoder_config.get("num_attention_heads") or encoder_config.get("n_heads", 1))
        uses_types = any(probe.get("token_type_ids", ())) and encoder_config.get("type_vocab_size", 0) > 1
        model = IpalModel(build_config(IpalConfig, separator_count=separators, uses_token_types=uses_types, **settings))
    weights = pretrained.state_dict()
    model.encoder.load_state_dict({name: weights[name] for name in model.encoder.state_dict()})
    return model.eval(), tokenizer
