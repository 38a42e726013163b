"""One row of a user's table."""

import json
import re
import reprlib
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from dataset_scripts.errors import InputError
from dataset_scripts.limits import check_argument_length
from dataset_scripts.tables.cells import SURROGATE, Unusable, as_text
from dataset_scripts.tables.columns import matching

PDTB_SENSE = re.compile(r"(comparison|contingency|expansion|temporal|entrel|norel|hypophora)\b", re.IGNORECASE)
# How pandas writes a list, or a NumPy array, into a CSV cell.
PYTHON_LIST = re.compile(r"\[('[^'\\]*'[\s,]*)+\]")
# How spreadsheets and pandas write a whole number in a column that has gaps.
WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0")


@dataclass
class Row:
    """A data row. Texts are stripped, and "" where the column is absent or the cell is empty."""

    origin: str
    """The file and line, for messages."""
    number: int
    """The position among data rows, from 1."""
    arg1: str
    arg2: str
    label: str
    id: str
    labels: tuple[str, ...]
    """Every label of the row, `label` first."""
    columns: dict[str, Any]
    """Every cell under its own header, as a value that JSON can hold."""
    roles: Mapping[str, str]
    """The header that serves as "arg1", "arg2", "label" and "id", for those that exist."""

    def get(self, *names: str) -> str:
        """The first filled cell among these columns, whatever the case and spacing of their headers."""
        for name in names:
            for header in matching(list(self.columns), name):
                cell = self.columns[header]
                if not isinstance(cell, dict | list) and (text := as_text(cell)):
                    return text
        return ""


def make_row(origin: str, number: int, cells: dict[str, Any], roles: Mapping[str, str]) -> Row:
    arg1, arg2, row_id = (
        _single_text(cells[roles[role]], role, origin) if role in roles else "" for role in ("arg1", "arg2", "id")
    )
    check_argument_length(arg1, origin)
    check_argument_length(arg2, origin)
    labels = _labels(cells[roles["label"]], origin) if "label" in roles else []
    for header in matching(list(cells), "gold_labels") if labels else ():
        gold = _labels(cells[header], origin)
        if gold[:1] == labels[:1]:
            labels += gold
    label = labels[0] if labels else ""
    return Row(origin, number, arg1, arg2, label, _without_point(row_id), tuple(dict.fromkeys(labels)), cells, roles)


def _single_text(cell: Any, role: str, origin: str) -> str:
    if isinstance(cell, Unusable):
        found = "a spreadsheet error, a formula with no saved result, or binary data"
    elif isinstance(cell, dict | list):
        found = "a list" if isinstance(cell, list) else "an object"
    else:
        return as_text(cell)
    raise InputError(
        f"{origin}: expected text for {role}, found {found}: {reprlib.repr(cell)}. "
        f"Put plain text there, or choose another column with --{role}_column."
    )


def _labels(cell: Any, origin: str) -> list[str]:
    texts = (_single_text(item, "label", origin) for item in _as_list(cell))
    labels = (label for text in texts for label in _split_senses(text) if label)
    return [unicodedata.normalize("NFC", _without_point(label)) for label in labels]


def _without_point(text: str) -> str:
    whole = WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def _as_list(cell: Any) -> list[Any]:
    if isinstance(cell, str) and cell.startswith("["):
        if PYTHON_LIST.fullmatch(cell):
            return re.findall(r"'([^']*)'", cell)
        with suppress(ValueError, RecursionError):  # "[other]" is a label like any other.
            items = json.loads(cell, parse_constant=lambda _: None)
            if not any(SURROGATE.search(item) for item in items if isinstance(item, str)):
                return items
    return cell if isinstance(cell, list) else [cell]


def _split_senses(text: str) -> list[str]:
    """Only senses are split: a user's own label may well contain ";" or "|"."""
    parts = [part.strip() for part in re.split("[;|]", text)]
    return parts if all(PDTB_SENSE.match(part) for part in parts if part) and any(parts) else [text]
