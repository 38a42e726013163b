"""New models over a pretrained encoder, and trained ones from a folder or the Hub."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from transformers import AutoConfig, PreTrainedTokenizerBase
from transformers.utils import SAFE_WEIGHTS_INDEX_NAME, cached_file

from dataset_scripts.errors import InputError
from dataset_scripts.senses import TOP_LEVEL
from idrr.adapter import is_adapter, load_adapter, model_source
from idrr.loading import fetching, load_tokenizer, load_weights
from idrr.outcomes import default_outcomes, start_from_language_model
from idrr.spelling import with_one_spelling
from modeling_ipal import IpalConfig, IpalModel
from modeling_sde import SdeConfig, SdeModel

RelationModel = SdeModel | IpalModel
DEFAULT_ARGUMENT_LENGTH = 128


def _find_file(name: str | Path, file: str) -> str | None:
    return cached_file(name, file, _raise_exceptions_for_missing_entries=False)


def _refuse_named_pickles(name: str | Path, config: SdeConfig | IpalConfig) -> None:
    """`use_safetensors` does not cover a file that the config or an index of shards names, nor a PEFT adapter's."""
    named = getattr(config, "transformers_weights", None)
    files = [named] if named else []
    if index := _find_file(name, SAFE_WEIGHTS_INDEX_NAME):
        files += json.loads(Path(index).read_bytes())["weight_map"].values()
    if _find_file(name, "adapter_config.json") and not _find_file(name, "adapter_model.safetensors"):
        files.append("adapter_model.bin")
    if others := [file for file in files if not file.endswith(".safetensors")]:
        raise InputError(
            f"Expected the weights of {str(name)!r} as safetensors, found {others[0]!r}, which may be a pickle. "
            "Ask its maker for a copy from save_pretrained."
        )


def load_model(name: str | Path | None = None) -> tuple[RelationModel, PreTrainedTokenizerBase]:
    """A run's folder, an adapter's folder or a Hub name; by default the model that ships in the package."""
    name = model_source(name)
    with fetching(name, "a trained idrr model"):
        if is_adapter(name):
            return load_adapter(Path(name))
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        if not isinstance(config, SdeConfig | IpalConfig):
            raise InputError(
                f"Expected an SDE or IPAL model at {str(name)!r}, found a {config.model_type} model. "
                "Train one on it with --encoder."
            )
        _refuse_named_pickles(name, config)
        model, missing = load_weights(name, config=config, use_safetensors=True)
        if missing:
            raise ValueError(f"it lacks {len(missing)} weights, such as {min(missing)}")
        return model, load_tokenizer(name)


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
    architecture: str,
    encoder: str | Path,
    labels: Sequence[str] = TOP_LEVEL,
    *,
    revision: str | None = None,
    normalise_spelling: bool = False,
    **settings: Any,
) -> tuple[RelationModel, PreTrainedTokenizerBase]:
    """An untrained `sde` or `ipal` model over a pretrained BERT-like encoder. `settings` go to its config."""
    if architecture not in ("sde", "ipal"):
        raise InputError(f"Expected the architecture sde or ipal, found {architecture!r}.")
    with fetching(encoder, "a BERT-like encoder"):
        # Many encoders come only as pytorch_model.bin. `weights_only` reads its tensors and runs nothing in it.
        pretrained, _ = load_weights(encoder, revision=revision, weights_only=True)
        if isinstance(pretrained, RelationModel):
            raise InputError(f"Expected a BERT-like encoder at {str(encoder)!r}, found a trained idrr model.")
        tokenizer = load_tokenizer(encoder, revision=revision)
    if normalise_spelling:
        tokenizer = with_one_spelling(tokenizer)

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
        if settings.get("readout") == "mask":
            settings = {"mask_token_id": tokenizer.mask_token_id, "outcomes": default_outcomes(labels)} | settings
        model = IpalModel(build_config(IpalConfig, separator_count=separators, uses_token_types=uses_types, **settings))
    weights = pretrained.state_dict()
    model.encoder.load_state_dict({name: weights[name] for name in model.encoder.state_dict()})
    if isinstance(model, IpalModel) and model.config.readout == "mask":
        start_from_language_model(model, tokenizer, encoder, revision)
    return model.eval(), tokenizer
