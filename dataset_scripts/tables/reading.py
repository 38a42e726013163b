"""Recognise a table by its content and give its rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from dataset_scripts.errors import InputError
from dataset_scripts.options import TableOptions
from dataset_scripts.tables.cells import Record, plain_cells
from dataset_scripts.tables.columns import Columns
from dataset_scripts.tables.decoding import decoded_pieces, take, whole_lines
from dataset_scripts.tables.delimited import read_delimited
from dataset_scripts.tables.json_tables import read_json
from dataset_scripts.tables.parquet import read_parquet
from dataset_scripts.tables.row import Row, make_row
from dataset_scripts.tables.source import Source, open_source
from dataset_scripts.tables.workbook import read_workbook

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *JSON_SUFFIXES, ".parquet", ".pq", ".xlsx", ".xlsm")

# More than a bracket, so that a title such as "[Draft]" is not taken for JSON.
JSON_OPENING = re.compile(r"""\s*(\{\s*["'}]|\[\s*[{\["\]])""")
REFUSED_SIGNATURES = {
    b"\xd0\xcf\x11\xe0": "an old .xls or a password-protected workbook. Save it as .xlsx or CSV, with no password",
    b"\x1f\x8b": "a gzip file. Unpack it first",
    b"\xfd7zXZ": "an xz file. Unpack it first",
    b"%PDF-": "a PDF. Save the table as CSV",
}


def read_table(source: str | Path, required: Sequence[str], options: TableOptions | None = None) -> Iterator[Row]:
    """Stream the rows of a file, or of standard input for "-".

    `required` names the columns that must exist, among "arg1", "arg2", "label" and "id". Their cells may be empty.
    Every fault of the file raises `InputError`, at the point where the iteration meets it.
    """
    options = options or TableOptions()
    columns = Columns(required, options)
    with open_source(source) as opened:
        number = 0
        for origin, raw_cells in _records(opened, columns, options):
            if all(cell is None for cell in raw_cells.values()):
                continue
            number += 1
            cells = plain_cells(raw_cells, origin)
            yield make_row(origin, number, cells, columns.roles(tuple(cells), origin))


def _records(source: Source, columns: Columns, options: TableOptions) -> Iterator[Record]:
    if source.head.startswith(b"PAR1"):
        return read_parquet(source, columns)
    if source.head.startswith(b"PK\x03\x04"):
        return read_workbook(source, columns, options.sheet)
    for signature, advice in REFUSED_SIGNATURES.items():
        if source.head.startswith(signature):
            raise InputError(f"{source.name}: expected CSV, TSV, JSON, Parquet or xlsx, found {advice}.")

    pieces = decoded_pieces(source, options.file_encoding)
    opening = take(pieces, 20)
    pieces = chain(opening, pieces)
    if is_json("".join(opening), source.name):
        return read_json(pieces, source.name, columns)
    return read_delimited(whole_lines(pieces, source.name), source.name, columns, options.delimiter)


def is_json(opening: str, name: str) -> bool:
    if JSON_OPENING.match(opening):
        return True
    # Broken JSON is better explained by the JSON reader than by a search for a header.
    return name.strip().lower().endswith(JSON_SUFFIXES) and bool(re.search(r"^[ \t]*[{\[]", opening, re.MULTILINE))
