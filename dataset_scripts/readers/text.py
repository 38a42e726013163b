"""Decoding corpus files."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

from dataset_scripts.errors import InputError
from dataset_scripts.limits import MAX_LINE_CHARACTERS

BOM = "\ufeff"
RESTORE = "The file may be damaged or cut short: restore it from the corpus."


def malformed(origin: str | Path, expected: str, found: str, fix: str = RESTORE) -> InputError:
    return InputError(f"{origin}: expected {expected}, found {found}. {fix}")


def quoted(value: object) -> str:
    """Enough of a value to recognise it in a message."""
    shown = repr(value)
    return shown if len(shown) <= 60 else f"{shown[:57]}..."


def read_lines(path: Path, *, latin1: bool = False) -> Iterator[tuple[str, str]]:
    """Give each line that is not blank, with its line break, after its place in the words of a message."""
    name = f"{path}, line "
    with _opened(path) as stream:
        for number, line in enumerate(iter(partial(stream.readline, MAX_LINE_CHARACTERS + 1), ""), start=1):
            origin = f"{name}{number}"
            if len(line) > MAX_LINE_CHARACTERS:
                raise _too_long("a line", origin)
            if not line.isascii():
                line = _decoded(line, origin, latin1).lstrip(BOM)
            if line and not line.isspace():
                yield origin, line


def read_document(path: Path, *, latin1: bool = False) -> str:
    """The text that offsets count in, with its byte order mark and its line breaks as they are."""
    with _opened(path, newline="") as stream:
        text = stream.read(MAX_LINE_CHARACTERS + 1)
    if len(text) > MAX_LINE_CHARACTERS:
        raise _too_long("a document", path)
    return _decoded(text, str(path), latin1)


def read_opening(path: Path) -> str:
    """The start of a file, to recognise its format by; empty if it cannot be read."""
    try:
        with _opened(path) as stream:
            return stream.read(8192).lstrip(BOM).lstrip()
    except InputError:
        return ""


@contextmanager
def _opened(path: Path, newline: str | None = None) -> Iterator[TextIO]:
    try:
        with path.open("rb") as probe:
            encoding = "utf-16" if probe.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8"
        # Bytes that are not UTF-8 pass through as surrogates, for `_decoded` to settle.
        with path.open(encoding=encoding, errors="surrogateescape", newline=newline) as stream:
            yield stream
    except OSError as error:
        raise malformed(path, "a readable file", quoted(error.strerror), "Check the path and its rights.") from error
    except UnicodeError as error:
        raise malformed(path, "UTF-16 text after its byte order mark", "other bytes") from error


def _decoded(text: str, origin: str, latin1: bool) -> str:
    try:
        text.encode("utf-8")
    except UnicodeEncodeError:
        content = text.encode("utf-8", errors="surrogateescape")
    else:
        return text
    if latin1:
        return content.decode("latin-1")
    # Valid UTF-8 characters beside invalid bytes mean damage, not another encoding.
    if not content.decode("utf-8", errors="ignore").isascii():
        raise malformed(origin, "UTF-8 text", "a broken character")
    return content.decode("cp1252", errors="replace")


def _too_long(what: str, origin: str | Path) -> InputError:
    expected = f"{what} of at most {MAX_LINE_CHARACTERS:,} characters"
    return malformed(origin, expected, "more", "Check that this is the right file.")
