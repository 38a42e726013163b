"""Split lines into cells, telling quotes that wrap a cell from quotes that belong to its text."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from dataset_scripts.errors import InputError
from dataset_scripts.tables.decoding import take

logger = logging.getLogger(__name__)

NumberedCells = tuple[int, list[str]]

WINDOW_LINES = 1000
WRAPPED = re.compile(r'"(?:[^"]++|"")*+"')
LEFT_OPEN = re.compile(r'"(?:[^"]++|"")*+')


def quoted_rows(
    lines: Iterable[str], first_line: int, width: int, name: str, delimiter: str
) -> Iterator[NumberedCells]:
    """Read by the rules of CSV."""
    row_lines: list[str] = []

    def remembered_lines() -> Iterator[str]:
        for line in lines:
            # Strict reading would refuse spaces after the last closing quote.
            ends_row = (line.count('"') + bool(row_lines)) % 2 == 0
            trimmed = line.rstrip(" \n")
            row_lines.append(trimmed + "\n" if ends_row and trimmed.endswith('"') else line)
            yield row_lines[-1]

    number = first_line
    try:
        for cells in csv.reader(
            remembered_lines(), delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True
        ):
            if len(row_lines) > 1 and len(cells) == width and _look_like_rows(row_lines, delimiter, width):
                logger.warning(
                    "%s, lines %d to %d are read as one row, because a quoted cell spans them. "
                    "If they are separate rows, close the quote on the first.",
                    *(name, number, number + len(row_lines) - 1),
                )
            yield number, cells
            number += len(row_lines)
            row_lines.clear()
    except csv.Error as error:
        raise InputError(
            f"{name}, line {number}: a cell opens with a quote that does not close at its end ({error}). "
            'Close the quote, and write a quote inside a quoted cell twice ("").'
        ) from error


def tab_separated_rows(lines: Iterator[str], first_line: int, width: int, name: str) -> Iterator[NumberedCells]:
    """Spreadsheets quote TSV as CSV is quoted; GLUE and most scripts never quote. The first telling lines decide."""
    while window := _next_window(lines):
        rows = [_split(line) for line in window if line.strip()]
        quoted = _is_quoted(rows, width)
        deciding = window if quoted is None else chain(window, lines)
        if quoted or (quoted is None and _quoted_for_commas(rows)):
            yield from quoted_rows(deciding, first_line, width, name, "\t")
        else:
            yield from enumerate(map(_split, deciding), first_line)
        first_line += len(window)


def _split(line: str) -> list[str]:
    return line.removesuffix("\n").split("\t")


def _look_like_rows(lines: list[str], delimiter: str, width: int) -> bool:
    return all(line.count(delimiter) >= width - 1 for line in lines if line.strip())


def _next_window(lines: Iterator[str]) -> list[str]:
    window = take(lines, WINDOW_LINES)
    if window and _leaves_quote_open(_split(window[-1])):
        window += take(lines, 1)  # Only the next line shows whether the cell goes on.
    return window


def _leaves_quote_open(cells: list[str]) -> bool:
    return any(LEFT_OPEN.fullmatch(cell.strip(" ")) for cell in cells)


def _cells_with_quotes(rows: list[list[str]]) -> list[str]:
    return [cell.strip(" ") for cells in rows for cell in cells if '"' in cell]


def _is_quoted(rows: list[list[str]], width: int) -> bool | None:
    """Judge rows that were split at every tab. None where nothing in them tells."""
    for index, cells in enumerate(rows):
        if len(cells) < width or any(cell.strip() for cell in cells[width:]):
            # An uneven row just after an open quote is a quoted cell that holds a tab or a line break.
            if any(map(_leaves_quote_open, rows[max(index - 1, 0) : index + 1])):
                return True
            break
    with_quotes = _cells_with_quotes(rows)
    stray = sum(not WRAPPED.fullmatch(cell) for cell in with_quotes)
    doubled = sum('""' in cell for cell in with_quotes if WRAPPED.fullmatch(cell))
    # By majority, so that one broken quote in a spreadsheet's file is reported and does not change every other cell.
    return doubled > stray if doubled or stray else None


def _quoted_for_commas(rows: list[list[str]]) -> bool:
    """Excel also quotes a cell for a comma or a semicolon in it, but never for nothing."""
    return all("," in cell or ";" in cell for cell in _cells_with_quotes(rows))
