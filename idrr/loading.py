"""Reading weights and tokenizers from a folder or the Hub, without running their code."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from transformers import AutoModel, AutoTokenizer, PreTrainedTokenizerBase
from transformers.utils import logging as transformers_logging

from dataset_scripts.errors import InputError


@contextmanager
def fetching(name: str | Path, expected: str) -> Iterator[None]:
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


def load_weights(name: str | Path | None, model_class: Any = AutoModel, **kwargs: Any) -> tuple[Any, set[str]]:
    """A model and the weights that it lacks. The library's own report would list every unused pretraining head."""
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()
    try:
        model, report = model_class.from_pretrained(
            name, dtype=torch.float32, trust_remote_code=False, output_loading_info=True, **kwargs
        )
    finally:
        transformers_logging.set_verbosity(verbosity)
    return model, set(report["missing_keys"])


def cached_snapshot(name: str, revision: str | None) -> Path | None:
    """Where a model from the Hub was downloaded to."""
    cached = None if Path(name).is_dir() else try_to_load_from_cache(name, "config.json", revision=revision)
    return Path(cached).parent if isinstance(cached, str) else None


def commit_of(name: str, revision: str | None) -> str | None:
    """The commit that a downloaded model's branch or tag stood at. A folder has none."""
    return snapshot.name if (snapshot := cached_snapshot(name, revision)) else None


def load_tokenizer(name: str | Path, **kwargs: Any) -> PreTrainedTokenizerBase:
    # Otherwise a literal "[SEP]" in a user's text would move the border between the arguments.
    tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True, trust_remote_code=False, **kwargs)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("its tokenizer files are missing")
    tokenizer.init_kwargs.pop("auto_map", None)  # We did not run that code, so our checkpoints must not point to it.
    return tokenizer
