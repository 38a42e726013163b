"""How to read a corpus: the same names serve as flags, keyword arguments and keys of a recipe."""

from dataclasses import dataclass, field
from typing import Any

FORMATS = ("standoff", "pdtb", "pipe", "pdtb2csv", "disrpt", "conll", "table")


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
