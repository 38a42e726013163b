"""From a `DATA` argument to its records."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from dataset_scripts.errors import InputError
from dataset_scripts.options import FORMATS, CorpusOptions
from dataset_scripts.readers import detect_format, read_relations
from dataset_scripts.readers.user_files import read_user_files
from dataset_scripts.records import Relation

SAMPLE_FOLDER = Path(__file__).parent / "sample"


def digest_of(rows: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for row in rows:
        digest.update(json.dumps(row).encode())
    return digest.hexdigest()


@dataclass
class Source:
    name: str
    format: str
    relations: list[Relation]

    @cached_property
    def digest(self) -> str:
        """Tells the same pairs again, wherever their files lie."""
        return digest_of((relation.id, relation.arg1, relation.arg2) for relation in self.relations)


def read_source(data: str | Path, options: CorpusOptions) -> Source:
    """Read `sample`, `gdtb`, `-` for standard input, or a path. A folder named like the first two is `./sample`."""
    if options.data_format not in (None, *FORMATS):
        raise InputError(f"Expected --data_format to be one of {', '.join(FORMATS)}; found {options.data_format!r}.")
    path = _locate(data)
    try:
        data_format = options.data_format or _recognise(path)
        relations = read_user_files(path, options) if data_format == "table" else read_relations(path, data_format)
    except OSError as error:
        raise InputError(f"{error.filename or path}: cannot be read ({error.strerror}).") from error
    if not relations:
        raise InputError(f"{data}: expected relations in the {data_format} format, found none.")
    return Source(str(data), data_format, relations)


def _locate(data: str | Path) -> Path:
    if data == "sample":
        return SAMPLE_FOLDER
    if data == "gdtb":
        from dataset_scripts.gdtb import download_gdtb

        return download_gdtb()
    path = Path(data).expanduser()
    if data != "-" and not (data and path.exists()):
        raise InputError(f"Expected a file, a folder, sample or gdtb; found no such path as {str(data)!r}.")
    return path


def _recognise(path: Path) -> str:
    # Looking into a pipe would use up its start.
    return ((path.is_file() or path.is_dir()) and detect_format(path)) or "table"
