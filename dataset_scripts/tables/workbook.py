"""Read the one sheet of an xlsx workbook that holds the table."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any, NamedTuple

from dataset_scripts.errors import InputError
from dataset_scripts.tables.cells import Record, Unusable, as_text
from dataset_scripts.tables.columns import Columns, listed
from dataset_scripts.tables.grid import HEADER_SEARCH_ROWS, header_rank, is_blank, records_under
from dataset_scripts.tables.source import Source, refusing_damage

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_EXPANSION = 200
ALWAYS_ALLOWED_BYTES = 10_000_000
MAX_SHEET_ROWS = 1_048_576


class Header(NamedTuple):
    sheet: str
    row: int
    cells: list[str]


def read_workbook(source: Source, columns: Columns, chosen_sheet: str | None) -> Iterator[Record]:
    with source.random_access() as stream, refusing_damage(source.name, "an xlsx workbook"):
        _check_expansion(stream, source.name)
        book = _load(stream, saved_results=False)
        titles = _titles(book, chosen_sheet, source.name)
        header = _choose([_find_header(stream, book, title, columns) for title in titles], columns, source.name)
        place = f"{source.name}, sheet {header.sheet!r}" if len(book.worksheets) > 1 else source.name
        rows = (
            (f"{place}, row {number}", cells)
            for number, cells in _filled_rows(stream, book, header.sheet)
            if number > header.row
        )
        yield from records_under(header.cells, f"{place}, row {header.row}", rows, columns)


def _check_expansion(stream: IO[bytes], name: str) -> None:
    limit = min(max(stream.seek(0, io.SEEK_END) * MAX_EXPANSION, ALWAYS_ALLOWED_BYTES), MAX_UNPACKED_BYTES)
    with zipfile.ZipFile(stream) as archive:
        if "[Content_Types].xml" not in archive.namelist():
            raise InputError(f"{name}: expected xlsx, found another zip archive. Unpack it, or save it as xlsx or CSV.")
        unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > limit:
        raise InputError(
            f"{name}: expected a workbook that unpacks to at most {limit:,} bytes, found {unpacked:,}. "
            "Save the sheet as CSV."
        )


def _load(stream: IO[bytes], saved_results: bool) -> Any:
    from openpyxl import load_workbook

    # It warns of styles and extensions that would be lost on saving, which we never do.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    return load_workbook(stream, read_only=True, data_only=saved_results, keep_links=False)


def _titles(book: Any, chosen: str | None, name: str) -> list[str]:
    titles = [sheet.title for sheet in book.worksheets]
    if chosen is None:
        return [title for title in titles if book[title].sheet_state == "visible"] or titles
    found = [title for title in titles if title.strip().casefold() == chosen.strip().casefold()]
    if not found:
        raise InputError(f"{name}: expected a sheet {chosen!r}, found {listed(titles)}. Choose one with --sheet.")
    return [chosen] if chosen in found else found


def _find_header(stream: IO[bytes], book: Any, title: str, columns: Columns) -> Header:
    top = islice(_filled_rows(stream, book, title), HEADER_SEARCH_ROWS)
    candidates = (Header(title, number, list(map(as_text, cells))) for number, cells in top)
    return max(candidates, key=lambda header: header_rank(header.cells, columns), default=Header(title, 1, []))


def _choose(headers: list[Header], columns: Columns, name: str) -> Header:
    if not any(header.cells for header in headers):
        raise InputError(f"{name} is empty: expected a sheet with named columns. Check what wrote it.")
    qualified = [header.sheet for header in headers if columns.all_found(header.cells)]
    if len(qualified) > 1:
        raise InputError(f"{name}: expected one sheet of rows, found {listed(qualified)}. Choose one with --sheet.")
    return max(headers, key=lambda header: header_rank(header.cells, columns))


def _filled_rows(stream: IO[bytes], book: Any, title: str) -> Iterator[tuple[int, list[Any]]]:
    """openpyxl gives formulas or their saved results, never both, so a sheet with formulas is read twice over."""
    results = None
    for number, row in _numbered_rows(book, title):
        if any(cell.data_type == "f" for cell in row):
            results = results or _numbered_rows(_load(stream, saved_results=True), title)
            saved = next(cells for saved_number, cells in results if saved_number == number)
            values = [_saved_result(cell, result) for cell, result in zip(row, saved, strict=True)]
        else:
            values = list(map(_value, row))
        if not is_blank(values):
            yield number, values


def _numbered_rows(book: Any, title: str) -> Iterator[tuple[int, Any]]:
    sheet = book[title]
    sheet.reset_dimensions()  # Some programs declare too small a range, which would hide rows.
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > MAX_SHEET_ROWS:
            raise ValueError(f"a sheet has at most {MAX_SHEET_ROWS:,} rows")
        yield number, row


def _saved_result(cell: Any, result: Any) -> Any:
    # A formula whose result is empty text has no value either, but it has the type "str".
    if cell.data_type == "f" and result.value is None and result.data_type != "str":
        return Unusable(getattr(cell.value, "text", cell.value))
    return _value(result)


def _value(cell: Any) -> Any:
    if cell.value is None:
        return ""
    if cell.data_type == "e":
        return Unusable(cell.value)
    # Excel escapes the carriage return of a Windows line break, and openpyxl leaves it so.
    return cell.value.replace("_x000D_", "") if isinstance(cell.value, str) else cell.value
