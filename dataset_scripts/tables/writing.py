"""Write rows as JSON Lines, or as CSV and TSV that a spreadsheet opens without running a cell."""

import csv
import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TextIO

from dataset_scripts.errors import InputError

DELIMITERS = {"csv": ",", "tsv": "\t"}
# Asian editions of Excel take the full-width signs too.
FORMULA_OPENING = re.compile(r"[\s\ufeff]*[=+\-@＝＋－＠\t\r]")
NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")


def write_rows(rows: Iterable[Mapping[str, Any]], stream: TextIO, format: str) -> None:
    """Write "jsonl", "csv" or "tsv" in flat memory. The caller opens the stream and adds any byte-order mark."""
    if format == "jsonl":
        for row in rows:
            stream.write(_json_text(dict(row)) + "\n")
    elif format in DELIMITERS:
        _write_delimited(rows, stream, DELIMITERS[format])
    else:
        raise InputError(f"Expected the output format jsonl, csv or tsv, found {format!r}.")


def _write_delimited(rows: Iterable[Mapping[str, Any]], stream: TextIO, delimiter: str) -> None:
    headers: dict[str, None] = {}
    # The header must name every key, and the last row may bring a new one, so rows wait on disk.
    with tempfile.TemporaryFile("w+", encoding="utf-8") as spool:
        for row in rows:
            cells = _flat_cells(row)
            headers.update(dict.fromkeys(cells))
            spool.write(json.dumps(cells) + "\n")
        spool.seek(0)
        writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
        if headers:
            writer.writerow(map(_inert, headers))
        for cells in map(json.loads, spool):
            writer.writerow(cells.get(header, "") for header in headers)


def _flat_cells(row: Mapping[str, Any]) -> dict[str, str]:
    cells: dict[str, str] = {}
    for header, value in _leaves(row, ""):
        while header in cells:  # A row may hold both `scores.Temporal` and `scores`.
            header += "_"
        if isinstance(value, str):
            cells[header] = _inert(value)
        else:
            cells[header] = "" if value is None else _json_text(value)
    return cells


def _leaves(content: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in content.items():
        if isinstance(value, Mapping) and value:
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _inert(text: str) -> str:
    if FORMULA_OPENING.match(text) and not NEGATIVE_NUMBER.fullmatch(text):
        text = "'" + text
    # Some Python versions leave a lone carriage return unquoted, and what follows it would start a new row.
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _json_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
