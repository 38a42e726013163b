"""Choosing the reader for a path."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from dataset_scripts.errors import InputError
from dataset_scripts.readers import conll, disrpt, pdtb, pdtb2csv, pipe, standoff
from dataset_scripts.readers.assembly import merge_and_number
from dataset_scripts.readers.folders import list_files
from dataset_scripts.readers.text import malformed
from dataset_scripts.records import Relation


class _Reader(NamedTuple):
    recognises: Callable[[Path], bool]
    read: Callable[[list[Path]], Iterator[Relation]]
    files: str


# Where a folder holds several formats, the first of these wins. Standoff has the true arguments; `.rels` does not.
_READERS = {
    "standoff": _Reader(standoff.recognises, standoff.read, "annotation files in a gold or ann folder, beside raw"),
    "pdtb": _Reader(pdtb.recognises, pdtb.read, ".pdtb files"),
    "pipe": _Reader(pipe.recognises, pipe.read, ".pipe files"),
    "pdtb2csv": _Reader(pdtb2csv.recognises, pdtb2csv.read, "pdtb2.csv"),
    "conll": _Reader(conll.recognises, conll.read, "relations.json or pdtb-data.json"),
    "disrpt": _Reader(disrpt.recognises, disrpt.read, ".rels files"),
}
_USERS_TABLE = re.compile(r"(train|dev|test)\.(csv|tsv|jsonl?|parquet|xlsx)", re.IGNORECASE)


def detect_format(path: Path) -> str | None:
    """The corpus format of a file or folder, or None if it has none, as a user's own tables do not."""
    if path.is_dir():
        # A user's own tables settle it, whatever corpus lies in a folder below.
        own_files = [file for file in list_files(path, max_depth=0) if _USERS_TABLE.fullmatch(file.name)]
        if own_files and _format_of(own_files) is None:
            return None
    return _format_of(list_files(path))


def read_relations(path: Path, format: str) -> list[Relation]:
    """Every record under `path`, in the order of files and lines. Those that cannot be used have `skip` set."""
    if format not in _READERS:
        raise InputError(f"Expected a corpus format ({', '.join(_READERS)}), found {format!r}. Name one of these.")
    reader = _READERS[format]
    files = list_files(path)
    if not path.is_file():
        files = [file for file in files if reader.recognises(file)]
    if not files:
        found = "none" if path.is_dir() else "no such file or folder"
        raise malformed(path, reader.files, found, "Check the path and the format.")
    relations = list(reader.read(files))
    if not relations:
        raise malformed(path, "at least one relation", "none")
    merge_and_number(relations)
    return relations


def _format_of(files: list[Path]) -> str | None:
    return next((name for name, reader in _READERS.items() if any(map(reader.recognises, files))), None)
