"""PDTB 2.0 as `.pipe` files: a line of 48 fields per relation."""

from collections.abc import Iterator
from pathlib import Path

from dataset_scripts.readers.pdtb2_rows import Layout, relation_from_row
from dataset_scripts.readers.text import malformed, read_lines
from dataset_scripts.records import Relation

FIELD_COUNT = 48

_LAYOUT = Layout(connectives=(8, 9, 5), senses=(11, 12, 13, 14), arg1=(22, 23, 24), arg2=(32, 33, 34))


def recognises(file: Path) -> bool:
    return file.suffix.lower() == ".pipe"


def read(files: list[Path]) -> Iterator[Relation]:
    for file in files:
        for origin, line in read_lines(file, latin1=True):
            fields = line.rstrip("\n").split("|")
            closing_separator = len(fields) == FIELD_COUNT + 1 and not fields[-1].strip()
            if len(fields) != FIELD_COUNT and not closing_separator:
                raise malformed(origin, f"{FIELD_COUNT} fields separated by |", str(len(fields)))
            yield relation_from_row(fields, _LAYOUT, origin)
