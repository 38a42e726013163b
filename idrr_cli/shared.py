"""Flags and steps that several subcommands have."""

import argparse
import gc
import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, TypeVar, get_type_hints

from dataset_scripts.errors import InputError
from dataset_scripts.options import CorpusOptions, TableOptions

if TYPE_CHECKING:
    from idrr import Predictor

Item = TypeVar("Item")
logger = logging.getLogger("idrr")


def add_options(parser: argparse.ArgumentParser, options_class: type[TableOptions]) -> None:
    group = parser.add_argument_group("reading the data")
    types = get_type_hints(options_class)  # Not `item.type`, which HfArgumentParser rewrites in place.
    for item in fields(options_class):
        if types[item.name] is bool:
            group.add_argument(f"--{item.name}", action="store_true", **item.metadata)
        elif types[item.name] == list[str] | None:
            group.add_argument(f"--{item.name}", nargs="+", metavar="NAME", **item.metadata)
        else:
            group.add_argument(f"--{item.name}", type=int if types[item.name] == int | None else str, **item.metadata)


def add_corpus(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="A corpus, a file or folder of labelled pairs, sample, or gdtb.")
    add_options(parser, CorpusOptions)


def add_model(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--model", metavar="RUN", help="A run's folder, or a Hub name. By default the shipped model.")


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="Such as cpu or cuda:1. By default the accelerator, if there is one.")


def add_precision(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--int8", action="store_true", help="Faster on a CPU, with slightly different scores. Needs idrr[int8]."
    )
    parser.add_argument(
        "--bf16", action="store_true", help="Faster on hardware that has bfloat16, with slightly different scores."
    )


def add_scoring(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--multi_sense",
        choices=("any", "first"),
        default="any",
        help="A prediction is right if it matches any gold sense (the default), or only the first.",
    )
    parser.add_argument(
        "--macro_over",
        choices=("gold", "all"),
        default="gold",
        help="Average F1 over the classes with gold relations (the default), or over all of the task's.",
    )


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="Replace output that is already there.")


def import_libraries() -> None:
    """Collecting garbage among the objects of torch and transformers would take a quarter of a short run."""
    if "idrr" not in sys.modules:
        gc.disable()
        try:
            import idrr  # noqa: F401
        finally:
            gc.freeze()
            gc.enable()


def load_predictor(arguments: argparse.Namespace) -> "Predictor":
    import_libraries()
    from transformers.utils.logging import disable_progress_bar

    from idrr import Predictor

    disable_progress_bar()
    precision = {name: getattr(arguments, name, False) for name in ("int8", "bf16")}
    return Predictor.from_pretrained(arguments.model, arguments.device, **precision)


def progress(pairs: Iterable[Item]) -> Iterable[Item]:
    """A bar on a terminal, for work that takes more than a moment."""
    from tqdm import tqdm

    return tqdm(pairs, desc="Predicting", unit=" pairs", delay=2, disable=None)


def report_truncation(predictor: "Predictor") -> None:
    if predictor.truncated:
        limit = predictor.model.config.max_argument_length
        logger.warning("Pairs with an argument truncated to %d tokens: %d.", limit, predictor.truncated)


def check_free(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise InputError(f"Expected a file to write, but {path} is a folder.")
    if path.is_file() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or add --overwrite.")


@contextmanager
def open_output(path: Path | None, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Standard output, or a file that appears only once it is whole."""
    from dataset_scripts.storage import atomic_path

    if path is None:
        yield sys.stdout
    else:
        with atomic_path(path) as scratch, scratch.open("w", encoding=encoding, newline="") as stream:
            yield stream
