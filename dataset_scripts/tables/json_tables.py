"""Read JSON Lines, and the shapes that a table takes in JSON."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from dataset_scripts.errors import InputError
from dataset_scripts.limits import MAX_LINE_CHARACTERS
from dataset_scripts.tables.cells import Record
from dataset_scripts.tables.columns import Columns, check_distinct, listed
from dataset_scripts.tables.grid import HEADER_SEARCH_ROWS
from dataset_scripts.tables.json_scanner import JsonScanner

# One object around the whole table has to be held in memory.
MAX_DOCUMENT_CHARACTERS = 100_000_000


def read_json(pieces: Iterator[str], name: str, columns: Columns) -> Iterator[Record]:
    records = _records(JsonScanner(pieces, name), name, columns)
    # JSON has no header, and some writers leave out a key that has no value. The first full record stands in.
    opening = []
    for origin, cells in islice(records, HEADER_SEARCH_ROWS):
        opening.append((origin, cells))
        if columns.all_found(list(cells)):
            columns.roles(tuple(map(str.strip, cells)), origin)
            break
    yield from chain(opening, records)


def _records(scanner: JsonScanner, name: str, columns: Columns) -> Iterator[Record]:
    if scanner.skip("["):
        yield from _array_records(scanner)
        return
    origin, first = scanner.origin, scanner.read_object(MAX_DOCUMENT_CHARACTERS)
    if not scanner.peek() and (rows := _rows_within(first, name, columns)) is not None:
        for number, row in enumerate(rows, 1):
            if not isinstance(row, dict):
                raise InputError(f"{name}, record {number}: expected an object, found another value. Remove it.")
            yield f"{name}, record {number}", row
        return
    yield origin, first
    while scanner.peek():
        yield scanner.origin, scanner.read_object(MAX_LINE_CHARACTERS)


def _array_records(scanner: JsonScanner) -> Iterator[Record]:
    number, previous_line = 0, 0
    while not scanner.skip("]"):
        number += 1
        origin = f"{scanner.origin}, record {number}" if scanner.line == previous_line else scanner.origin
        previous_line = scanner.line
        yield origin, scanner.read_object(MAX_LINE_CHARACTERS)
        if not scanner.skip(",") and scanner.peek() != "]":
            raise scanner.unexpected("',' or ']'")
    if scanner.peek():
        raise scanner.unexpected("nothing after the array")


def _rows_within(document: dict[str, Any], name: str, columns: Columns) -> list[Any] | None:
    """The rows of a file's only object, or None where that object is itself the only row."""
    values = list(document.values())
    all_objects = bool(values) and all(isinstance(value, dict) for value in values)
    if columns.all_found(list(document)):
        if all(isinstance(value, list) for value in values):
            return _transposed({key: dict(enumerate(cells)) for key, cells in document.items()}, name)
        return _transposed(document, name) if all_objects and _has_index(values[0]) else None
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return _under_names(document["columns"], document["data"], name)
    arrays = [key for key, value in document.items() if _is_array_of_objects(value)]
    tables = [key for key in arrays if columns.all_found(list(document[key][0]))] or arrays
    if len(tables) > 1:
        raise InputError(f"{name}: expected one array of rows, found {listed(tables)}. Save each in its own file.")
    if tables:
        return document[tables[0]]
    if all_objects and columns.all_found(list(values[0])):
        return [{"key": key, **row} for key, row in document.items()]
    return None


def _is_array_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _has_index(column: dict[str, Any]) -> bool:
    """An index counts or names rows with digits; {"arg1": {"text": ...}} is one row with objects for cells."""
    return all(any(map(str.isdigit, key)) for key in column)


def _transposed(by_column: dict[str, dict[Any, Any]], name: str) -> list[dict[str, Any]]:
    (first_header, first), *others = by_column.items()
    for header, cells in others:
        if cells.keys() != first.keys():
            raise InputError(
                f"{name}: expected the same rows in every column, but {header!r} ({len(cells)} cells) differs from "
                f"{first_header!r} ({len(first)} cells). Fill the gaps with null."
            )
    return [{header: cells[index] for header, cells in by_column.items()} for index in first]


def _under_names(names: list[Any], rows: list[Any], name: str) -> list[dict[str, Any]]:
    """The `split` layout of pandas."""
    headers = list(map(str, names))
    check_distinct(headers, name)
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict) and (not isinstance(row, list) or len(row) != len(headers)):
            raise InputError(f"{name}, record {number}: expected a list of {len(headers)} cells, one for each column.")
    return [row if isinstance(row, dict) else dict(zip(headers, row, strict=True)) for row in rows]
