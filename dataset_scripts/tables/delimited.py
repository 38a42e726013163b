"""Read CSV, TSV and their relatives."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from dataset_scripts.errors import InputError
from dataset_scripts.limits import MAX_LINE_CHARACTERS
from dataset_scripts.tables.cells import Record
from dataset_scripts.tables.columns import Columns
from dataset_scripts.tables.decoding import take
from dataset_scripts.tables.grid import HEADER_SEARCH_ROWS, header_rank, is_blank, records_under
from dataset_scripts.tables.quoting import NumberedCells, quoted_rows, tab_separated_rows

DELIMITERS = ("\t", ",", ";", "|")
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
EXCEL_DELIMITER_LINE = re.compile(r'"?sep=([^"\n])"?[,;\t ]*\n', re.IGNORECASE)
# Longer lines are data, and not worth the time that ranking them would take.
MAX_HEADER_CHARACTERS = 100_000


def read_delimited(lines: Iterator[str], name: str, columns: Columns, delimiter: str | None) -> Iterator[Record]:
    top = take(lines, HEADER_SEARCH_ROWS)
    start, length, delimiter, header = find_header(top, columns, delimiter)

    body, first_line = chain(top[start + length :], lines), start + length + 1
    if delimiter == "\t" and not top[start].rstrip().endswith('"') and not top[start].startswith('"'):
        rows = tab_separated_rows(body, first_line, len(header), name)
    else:
        rows = quoted_rows(body, first_line, len(header), name, delimiter)
    return records_under(header, f"{name}, line {start + 1}", _even_rows(rows, header, name, delimiter), columns)


def checked_delimiter(given: str) -> str:
    delimiter = DELIMITER_NAMES.get(given.lower(), given)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"--delimiter: expected one character, such as ';', or the word tab, found {given!r}.")
    return delimiter


def find_header(top: list[str], columns: Columns, chosen: str | None) -> tuple[int, int, str, list[str]]:
    """The header's position, its length in lines, the delimiter and the names.

    The delimiter is the one that reveals the wanted columns; counting marks would be misled by commas in prose.
    """
    # The csv module has one limit for the whole process, and its default is below ours.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    delimiters: Sequence[str] = DELIMITERS
    if declared := EXCEL_DELIMITER_LINE.fullmatch(top[0]):
        delimiters, top[0] = [declared[1]], "\n"
    if chosen:
        delimiters = [checked_delimiter(chosen)]
    candidates = []
    for start, line in enumerate(top):
        for delimiter in delimiters if line.strip() else ():
            reader = csv.reader(top[start:], delimiter=delimiter, skipinitialspace=delimiter != " ")
            try:
                cells = next(reader)
            except csv.Error:
                continue
            found, several = header_rank(cells, columns) if len(line) <= MAX_HEADER_CHARACTERS else (0, False)
            candidates.append(((found, several, -start, len(cells)), (start, reader.line_num, delimiter, cells)))
    return max(candidates)[1] if candidates else (0, 1, delimiters[0], [])


def _even_rows(
    rows: Iterable[NumberedCells], header: list[str], name: str, delimiter: str
) -> Iterator[tuple[str, list[str]]]:
    """Refuse a row of another width, since its cells may stand under the wrong names."""
    widths: set[int] = set()
    for line, cells in rows:
        if is_blank(cells):
            continue
        if not widths:
            # Some programs end every row, or only the header, with a delimiter.
            harmless = is_blank(cells[len(header) :]) and is_blank(header[len(cells) :])
            widths = {len(header), len(cells)} if harmless else {len(header)}
        if len(cells) not in widths or not is_blank(cells[len(header) :]):
            raise InputError(
                f"{name}, line {line}: expected {len(header)} cells as in the header, found {len(cells)}. "
                f"Give every column a cell, and put double quotes around text that contains {delimiter!r} "
                "or a line break."
            )
        yield f"{name}, line {line}", cells
