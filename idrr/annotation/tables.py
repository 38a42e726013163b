"""The rows of a table of documents.

Offsets count into a cell, so it must arrive unchanged, and a bad row must not end the table. The readers of pairs
promise neither for CSV and JSON Lines, which are therefore split here.
"""

import csv
import io
import json
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from dataset_scripts.errors import InputError
from dataset_scripts.mining.files import decoded_lines
from dataset_scripts.options import TableOptions
from dataset_scripts.tables import TABLE_SUFFIXES
from dataset_scripts.tables.cells import Record
from dataset_scripts.tables.columns import ALIASES, Columns, matching
from dataset_scripts.tables.decoding import known_encoding, take, whole_lines
from dataset_scripts.tables.delimited import find_header
from dataset_scripts.tables.grid import HEADER_SEARCH_ROWS, is_blank, records_under
from dataset_scripts.tables.json_tables import read_json
from dataset_scripts.tables.parquet import read_parquet
from dataset_scripts.tables.reading import is_json
from dataset_scripts.tables.source import Source
from dataset_scripts.tables.workbook import read_workbook

_PARQUET, _ZIP = b"PAR1", b"PK\x03\x04"
_OPENS_OBJECTS = re.compile(r'\s*(\[\s*)?\{\s*"')


@dataclass(kw_only=True)
class DocumentOptions(TableOptions):
    text_column: str | None = None


class DocumentColumns(Columns):
    aliases = {  # noqa: RUF012 - never changed
        "text": ("body", "content", "contents", "document", "article", "full_text", "raw_text"),
        "id": ("doc", "doc_id", "document_id", "article_id", "text_id", *ALIASES["id"]),
    }

    def __init__(self, options: DocumentOptions) -> None:
        super().__init__(["text"], options)

    @property
    def found(self) -> bool:
        return "text" in self._settled


def encoding_of(source: Source, options: DocumentOptions) -> str:
    return known_encoding(source.head, options.file_encoding) or "utf-8"


def lines_of(source: Source, options: DocumentOptions, refuse_nul: bool = True) -> Iterator[str]:
    """Every character but a byte-order mark at the start."""
    lines = decoded_lines(io.BufferedReader(source), encoding_of(source, options), source.name, refuse_nul)
    if first := next(lines, "").removeprefix("\ufeff"):
        yield first
    yield from lines


def is_table(source: Source, options: DocumentOptions) -> bool:
    """By its extension or, under any other name, by an opening that prose does not have."""
    name = re.sub(r"\.(gz|bz2|xz)$", "", source.name.strip().lower())
    if source.head.startswith(_PARQUET) or (source.head.startswith(_ZIP) and b"xl/" in source.head):
        return True
    if name.endswith(TABLE_SUFFIXES) and not name.endswith(".txt"):
        return True
    opening = source.head.decode(encoding_of(source, options), "replace").lstrip("\ufeff\r\n")
    header = re.split("[\t,;|]", re.split("[\r\n]", opening)[0])
    if options.text_column:
        has_header = bool(matching(header, options.text_column))
    else:
        has_header = all(matching(header, role, *names) for role, names in DocumentColumns.aliases.items())
    return has_header or bool(_OPENS_OBJECTS.match(opening))


def table_records(source: Source, columns: Columns, options: DocumentOptions) -> Iterator[Record | InputError]:
    """An error is given for a bad row, and raised for a fault that ends the table."""
    if source.head.startswith(_PARQUET):
        return read_parquet(source, columns)
    if source.head.startswith(_ZIP):
        return read_workbook(source, columns, options.sheet)
    # Scraped text has stray NULs, and one must not cost the rows after it.
    pieces = lines_of(source, options, refuse_nul=False)
    opening = take(pieces, HEADER_SEARCH_ROWS)
    pieces = chain(opening, pieces)
    if is_blank(opening):
        return iter(())
    if _is_json_lines(list(whole_lines(iter(opening), source.name)), source.name, columns):
        return _json_lines(whole_lines(pieces, source.name), source.name)
    if is_json("".join(opening), source.name):
        return read_json(pieces, source.name, columns)
    return _delimited(whole_lines(pieces, source.name), source.name, columns, options.delimiter)


def _is_json_lines(top: list[str], name: str, columns: Columns) -> bool:
    """Whether rows take a line each, and are not the items of an array or the columns of one object."""
    if "".join(top).lstrip().startswith("[") or not any(line.startswith("{") for line in top):
        return False
    rows = [record[1] for record in _json_lines(iter(top), name) if not isinstance(record, InputError)]
    plain = [[key for key, cell in row.items() if isinstance(cell, str)] for row in rows]
    if names := next(filter(columns.all_found, plain), None):
        columns.roles(names, name)
    return bool(names)


def _json_lines(lines: Iterator[str], name: str) -> Iterator[Record | InputError]:
    for number, line in enumerate(lines, 1):
        if line := line.lstrip("\ufeff").strip():
            try:
                row = json.loads(line, strict=False)
            except (ValueError, RecursionError):
                row = None
            origin = f"{name}, line {number}"
            if isinstance(row, dict):
                yield origin, row
            else:
                yield InputError(f"{origin}: expected a whole JSON object, found {line[:30]!r}. Correct the line.")


def _delimited(lines: Iterator[str], name: str, columns: Columns, chosen: str | None) -> Iterator[Record | InputError]:
    top = take(lines, HEADER_SEARCH_ROWS)
    start, length, delimiter, header = find_header([line.rstrip("\r\n") + "\n" for line in top], columns, chosen)
    header_origin = f"{name}, line {start + 1}"
    columns.roles([cell.strip() for cell in header if cell.strip()], header_origin)
    # Spaces before a text are part of it, unless the header shows that they pad every cell.
    padded = delimiter != " " and f"{delimiter} " in top[start]
    number = start + length + 1
    for count, cells in _rows(chain(top[start + length :], lines), header, delimiter, padded):
        origin, number = f"{name}, line {number}", number + count
        if cells is None or not (is_blank(cells) or _fits(cells, header)):
            found = "a quote that does not close at its cell's end" if cells is None else len(cells)
            yield InputError(
                f"{origin}: expected {len(header)} cells as in the header, found {found}. Put double quotes around "
                f'text that contains {delimiter!r} or a line break, and write a quote inside them twice ("").'
            )
        elif not is_blank(cells):
            yield from records_under(header, header_origin, [(origin, cells)], columns)


def _fits(cells: list[Any], header: list[str]) -> bool:
    return is_blank(cells[len(header) :]) and is_blank(header[len(cells) :])


def _rows(
    lines: Iterator[str], header: list[str], delimiter: str, padded: bool
) -> Iterator[tuple[int, list[str] | None]]:
    """Each row's number of lines and its cells, or None for a line whose quotes are broken."""
    again: deque[str] = deque()
    taken: list[str] = []

    def next_line() -> str:
        if line := again.popleft() if again else next(lines, ""):
            taken.append(line)
        return line

    while True:
        taken.clear()
        cells: list[str] | None
        try:
            cells = next(csv.reader(iter(next_line, ""), delimiter=delimiter, skipinitialspace=padded, strict=True))
        except StopIteration:
            return
        except csv.Error:
            cells = None
        if cells is None or (delimiter == "\t" and not _fits(cells, header)):
            # An open quote must not swallow the rows after it. Most scripts write TSV with no quoting at all.
            again.extendleft(reversed(taken[1:]))
            yield 1, taken[0].rstrip("\r\n").split("\t") if delimiter == "\t" else None
        else:
            yield len(taken), cells
