"""What delimited text and workbooks share: a header somewhere near the top, and rows of cells under it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from dataset_scripts.tables.cells import Record, as_text
from dataset_scripts.tables.columns import Columns, check_distinct

HEADER_SEARCH_ROWS = 30


def header_rank(cells: Sequence[str], columns: Columns) -> tuple[int, bool]:
    """The first row of the highest rank is the header or, where columns are missing, the row to complain of."""
    names = [cell.strip() for cell in cells if cell.strip()]
    return columns.count_found(names), len(names) > 1


def is_blank(cells: Iterable[Any]) -> bool:
    return not any(map(as_text, cells))


def records_under(
    header: Sequence[str], header_origin: str, rows: Iterable[tuple[str, Sequence[Any]]], columns: Columns
) -> Iterator[Record]:
    """Name the cells of rows that are not blank."""
    named = {position: name.strip() for position, name in enumerate(header) if name.strip()}
    names = tuple(named.values())
    check_distinct(names, header_origin)
    columns.roles(names, header_origin)
    for origin, cells in rows:
        record = {}
        for position in range(max(len(cells), len(header))):
            cell = cells[position] if position < len(cells) else ""
            if position in named:
                record[named[position]] = cell
            elif as_text(cell):
                record[_name_for_unnamed(position, names)] = cell
        # Files joined end to end repeat their header.
        if any(as_text(cell) != name for name, cell in record.items()):
            yield origin, record


def _name_for_unnamed(position: int, taken: Sequence[str]) -> str:
    name = f"column {position + 1}"
    while name in taken:
        name += "_"
    return name
