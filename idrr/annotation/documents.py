"""Documents from strings, text files and tables. A bad file or row is named and passed over."""

import io
import logging
import os
import reprlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from dataset_scripts.errors import InputError
from dataset_scripts.mining.files import as_paths, reporting_damage, unpacked, walk
from dataset_scripts.tables.cells import SURROGATE, Record, Unusable, as_text
from dataset_scripts.tables.decoding import PIECE_CHARACTERS
from dataset_scripts.tables.delimited import checked_delimiter
from dataset_scripts.tables.source import Source
from idrr.annotation.page import SIGNATURE
from idrr.annotation.tables import DocumentColumns, DocumentOptions, is_table, lines_of, table_records

logger = logging.getLogger(__name__)

STDIN = Path("-")
_HEAD_BYTES = 4096
_LINES_HELD = 200
_REFUSED = {b"%PDF-": "a PDF", b"{\\rtf": "an RTF document", SIGNATURE.encode(): "a page that idrr wrote"}

Paths = str | Path | Iterable[str | Path]
Texts = str | Iterable[str] | Iterable[tuple[Any, str]] | Mapping[Any, str]


class Document(NamedTuple):
    id: str
    lines: Iterable[str]
    """With their line ends; a very long line comes in pieces."""


def documents_of(texts: Texts) -> Iterator[Document]:
    """A text that comes without an id gets its position, from 0."""
    if isinstance(texts, Path | bytes) or hasattr(texts, "columns"):
        raise InputError(
            f"Expected texts, or pairs of an id and a text; found a {type(texts).__name__}. "
            "Give strings, or use annotate_files for a path."
        )
    # A pandas Series has `items` too.
    items = [texts] if isinstance(texts, str) else texts.items() if hasattr(texts, "items") else texts
    for position, item in enumerate(items):
        name, text = item if isinstance(item, tuple | list) and len(item) == 2 else (position, item)
        try:
            yield _document(str(name), text, f"Document {name!r}")
        except InputError as error:
            logger.warning("Skipped: %s", error)


def _document(name: str, text: Any, origin: str) -> Document:
    if not isinstance(text, str) or isinstance(text, Unusable):
        raise InputError(f"{origin}: expected a text, found {reprlib.repr(text)}. Put plain text there.")
    if half := SURROGATE.search(name) or SURROGATE.search(text):
        raise InputError(f"{origin}: expected text, found half of a character ({half[0]!a}). Remove it.")
    return Document(name, iter(partial(io.StringIO(text, newline="").readline, PIECE_CHARACTERS), ""))


@dataclass
class Inputs:
    """The files to annotate. Iterating gives their documents, and keeps the counts."""

    paths: list[Path]
    options: DocumentOptions
    output: Path | None = None
    total_files: int = field(init=False)
    files_read: int = 0
    documents: int = 0
    skipped: int = 0

    @classmethod
    def of(cls, paths: Paths, output: Path | None = None, **options: Any) -> "Inputs":
        if unknown := options.keys() - {"text_column", "id_column", "file_encoding", "delimiter", "sheet"}:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        return cls(as_paths(paths), DocumentOptions(**options), output)

    def __post_init__(self) -> None:
        """Whatever would fail for every file is refused before any work."""
        try:
            " ".encode(self.options.file_encoding or "utf-8")
        except LookupError as error:
            found = self.options.file_encoding
            raise InputError(f"--file_encoding: expected a name such as utf-8 or cp1252, found {found!r}.") from error
        if self.options.delimiter:
            checked_delimiter(self.options.delimiter)
        if self.output and any(_identity(path) == _identity(self.output) for path in self.paths if path.is_file()):
            raise InputError(f"{self.output} is both an input and the output. Choose another --output.")
        self.total_files = sum(1 for _ in self.files())
        if not self.total_files:
            where = ", ".join(map(str, self.paths)) or "an empty list"
            raise InputError(f"Expected text files or tables in {where}, found none. Check the path.")

    def files(self) -> Iterator[Path]:
        # The shell may have sent our output or log into a folder that we read.
        ours = {_identity(self.output), _identity(1), _identity(2)} - {None}
        for given in self.paths:
            if given == STDIN:
                yield given
            else:
                yield from (path for path, _ in walk([given], go_on=True) if _identity(path) not in ours)

    def __iter__(self) -> Iterator[Document]:
        for path in self.files():
            before = self.documents
            try:
                for found in _read(path, self.options):
                    if isinstance(found, InputError):
                        self._skip("Skipped", found)
                    else:
                        self.documents += 1
                        yield found
            except InputError as error:
                if self.total_files == 1 and not self.documents:
                    raise
                self._skip("Skipped" if self.documents == before else "Skipped the rest of the file", error)
            self.files_read += 1
        if not self.documents and self.skipped:
            raise InputError("Expected documents, but every file or row was skipped. The lines above say why.")

    def _skip(self, what: str, error: InputError) -> None:
        self.skipped += 1
        logger.warning("%s: %s", what, error)


def _identity(file: Path | int | None) -> tuple[int, int] | None:
    with suppress(OSError, TypeError):
        status = os.stat(file)  # type: ignore[arg-type]  # noqa: PTH116 - it may be a descriptor
        return status.st_dev, status.st_ino
    return None


def _name(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")


@contextmanager
def _opened(path: Path) -> Iterator[Source]:
    name = "standard input" if path == STDIN else _name(path)
    if path == STDIN and sys.stdin is None:
        raise InputError("Expected text on standard input, but it is closed. Name a file.")
    with reporting_damage(name), nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as file:
        stream = file if isinstance(file, io.BufferedReader) else io.BufferedReader(Source(name, file))
        yield Source(name, unpacked(stream), _HEAD_BYTES)


def _read(path: Path, options: DocumentOptions) -> Iterator[Document | InputError]:
    with _opened(path) as source:
        for signature, kind in _REFUSED.items():
            if source.head.startswith(signature):
                raise InputError(f"{source.name}: expected plain text or a table, found {kind}. Save its text alone.")
        if is_table(source, options):
            columns = DocumentColumns(options)
            for number, record in enumerate(table_records(source, columns, options), 1):
                yield record if isinstance(record, InputError) else _row(record, columns, f"{_name(path)}:{number}")
            return
        lines = lines_of(source, options)
        held = list(islice(lines, _LINES_HELD))
        if path == STDIN:
            yield Document("-", (line for part in (held, lines) for line in part))
        else:
            # Reading to the end first means that a damaged file gives no rows at all.
            longer = sum(1 for _ in lines)
            yield Document(_name(path), _read_again(path, options) if longer else held)


def _read_again(path: Path, options: DocumentOptions) -> Iterator[str]:
    with _opened(path) as source:
        yield from lines_of(source, options)


def _row(record: Record, columns: DocumentColumns, position: str) -> Document | InputError:
    origin, cells = record
    try:
        roles = columns.roles(tuple(cells), origin)
        name, text = (_decoded(cells[roles[role]]) if role in roles else None for role in ("id", "text"))
        return _document(as_text(name) or position, text, origin)
    except InputError as error:
        if not columns.found:
            raise  # The whole table is of another kind, which is said once.
        return error


def _decoded(cell: Any) -> Any:
    """Some programs write Parquet's strings as bytes."""
    with suppress(UnicodeDecodeError):
        return cell.decode() if isinstance(cell, bytes) else cell
    return cell
