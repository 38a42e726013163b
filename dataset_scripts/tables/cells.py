"""Bring the cells of every format to values that JSON can hold."""

import datetime
import math
import re
from collections.abc import Mapping
from typing import Any

from dataset_scripts.errors import InputError
from dataset_scripts.limits import MAX_NESTING
from dataset_scripts.tables.columns import check_distinct

Record = tuple[str, Mapping[str, Any]]
"""What the reader of a format gives: a row's origin, and its cells by header."""

SURROGATE = re.compile("[\ud800-\udfff]")


class Unusable(str):
    """Stands for a cell that has no true value, such as `#REF!`. It may pass through, but never be read as data."""


def plain_cells(cells: Mapping[str, Any], origin: str) -> dict[str, Any]:
    headers = [_plain(header, origin, 1).strip() for header in cells]
    check_distinct(headers, origin)
    values = (_plain(cell.strip() if type(cell) is str else cell, origin, 1) for cell in cells.values())
    return dict(zip(headers, values, strict=True))


def as_text(value: Any) -> str:
    """The text of a cell that holds a single value."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()


def too_deep(origin: str) -> InputError:
    return InputError(f"{origin}: expected at most {MAX_NESTING} levels of nesting, found more. Flatten the record.")


def _plain(value: Any, origin: str, depth: int) -> Any:
    if isinstance(value, str):
        if not value.isascii() and (half := SURROGATE.search(value)):
            raise InputError(
                f"{origin}: expected text, found half of a character (the lone surrogate {half[0]!a}). Remove it."
            )
        return value
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if not isinstance(value, dict | list | tuple):
        return _typed_cell_as_text(value)
    if depth >= MAX_NESTING:
        raise too_deep(origin)
    if isinstance(value, dict):
        return {_plain(key, origin, depth): _plain(item, origin, depth + 1) for key, item in value.items()}
    return [_plain(item, origin, depth + 1) for item in value]


def _typed_cell_as_text(value: Any) -> str:
    if isinstance(value, bytes):
        try:
            return value.decode("utf-8")
        except UnicodeDecodeError:
            return Unusable(value.hex())
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00")  # Spreadsheets store a date as its midnight.
    return str(value)
