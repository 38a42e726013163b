"""How to read a corpus: the same names serve as flags, keyword arguments and keys of a recipe."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

FORMATS = ("standoff", "pdtb", "pipe", "pdtb2csv", "disrpt", "conll", "table")
PROTOCOLS = ("ji", "lin", "pk", "cv", "own", "documents", "whole")

Options = TypeVar("Options", bound="TableOptions")


def option(default: Any, help: str, **metadata: Any) -> Any:
    """A dataclass field that describes its own flag."""
    return field(default=default, metadata={"help": help, **metadata})


@dataclass(kw_only=True)
class TableOptions:
    """How to read a user's file, where the reader cannot tell."""

    arg1_column: str | None = option(None, "The column of the first argument.")
    arg2_column: str | None = option(None, "The column of the second argument.")
    label_column: str | None = option(None, "The column of the label.")
    id_column: str | None = option(None, "The column of the id.")
    file_encoding: str | None = option(None, "The file's encoding, if not UTF-8, UTF-16 or Windows-1252.")
    delimiter: str | None = option(None, "The character between columns.")
    sheet: str | None = option(None, "The sheet of a workbook.")


@dataclass(kw_only=True)
class CorpusOptions(TableOptions):
    """Which relations of a corpus to use, how to split them, and how to label them."""

    data_format: str | None = option(None, "Force a format; by default it is recognised.", choices=FORMATS)
    task: str | None = option(
        None,
        "4way, level2, labels (the data's own), or one class such as comparison for one-vs-rest. "
        "By default 4way, or labels for a user's file whose labels are not PDTB senses.",
    )
    protocol: str | None = option(
        None, "How to split. By default own, else ji for PDTB, else whole (everything is test).", choices=PROTOCOLS
    )
    fold: int | None = option(None, "The fold of the cv protocol, from 1 to 12.")
    split_seed: int | None = option(None, "The seed of the documents protocol; 0 by default.")
    relation_types: list[str] | None = option(None, "Implicit (the default), Explicit, AltLex and so on, or all.")
    entrel_as_expansion: bool = option(False, "Add EntRel relations, labelled Expansion.")
    exclude_genres: list[str] | None = option(None, "Leave these genres out of train and dev. Test keeps them.")
    skip_bad_rows: bool = option(
        False, "Skip a user's rows with an empty argument or unknown label, instead of stopping."
    )


def pick(options_class: type[Options], values: Mapping[str, Any]) -> Options:
    """Build options from those `values` that name its fields."""
    return options_class(**{item.name: values[item.name] for item in fields(options_class) if item.name in values})
