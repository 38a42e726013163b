"""PDTB 2.0 as the one table `pdtb2.csv`."""

import csv
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from dataset_scripts.limits import MAX_LINE_CHARACTERS
from dataset_scripts.readers.assembly import TYPE_SPELLINGS
from dataset_scripts.readers.pdtb2_rows import Layout, relation_from_row
from dataset_scripts.readers.text import malformed, quoted, read_lines, read_opening
from dataset_scripts.records import Relation

COLUMN_COUNT = 57

# By position, as the table's own reader goes: copies spell the header in different ways.
_LAYOUT = Layout(connectives=(9, 10, 6), senses=(12, 13, 14, 15), arg1=(24, 25, 27), arg2=(36, 37, 39))
_DELIMITERS = ",;\t"


def recognises(file: Path) -> bool:
    if file.name.lower() == "pdtb2.csv":
        return True
    if file.suffix.lower() != ".csv":
        return False
    header = read_opening(file).partition("\n")[0].lower()
    return "connheadsemclass1" in header and max(map(header.count, _DELIMITERS)) == COLUMN_COUNT - 1


def read(files: list[Path]) -> Iterator[Relation]:
    # The columns of parse trees can pass the csv module's own limit.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    for file in files:
        for number, (origin, fields) in enumerate(_read_rows(file)):
            if len(fields) != COLUMN_COUNT:
                raise malformed(origin, f"the {COLUMN_COUNT} columns of pdtb2.csv", str(len(fields)))
            is_header = number == 0 and fields[0].strip().lower() not in TYPE_SPELLINGS and not fields[1].isdigit()
            if not is_header:
                yield relation_from_row(fields, _LAYOUT, origin)


def _read_rows(file: Path) -> Iterator[tuple[str, list[str]]]:
    """Give each row that is not empty with the line it starts on: a quoted cell may run over several."""
    origins: list[str] = []

    def texts() -> Iterator[str]:
        for origin, line in read_lines(file, latin1=True):
            origins.append(origin)
            yield line

    lines = texts()
    first = next(lines, "")
    try:
        for fields in csv.reader(chain([first], lines), delimiter=max(_DELIMITERS, key=first.count), strict=True):
            if any(fields):
                yield origins[0], fields
            origins.clear()
    except csv.Error as error:
        raise malformed(origins[0], "a row of CSV with matching quotes", quoted(str(error))) from error
