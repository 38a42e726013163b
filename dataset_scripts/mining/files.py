"""Finding text files, and reading them as streams of lines, compressed or not."""

import bz2
import gzip
import io
import lzma
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dataset_scripts.errors import InputError
from dataset_scripts.tables.decoding import BYTE_ORDER_MARKS, PIECE_CHARACTERS, UNDECODED

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


def as_paths(names: str | Path | Iterable[str | Path]) -> list[Path]:
    return [Path(name).expanduser() for name in ([names] if isinstance(names, str | Path) else names)]


def walk(paths: Iterable[Path], leave_out: Path | None = None, go_on: bool = False) -> Iterator[tuple[Path, str]]:
    """Each file at or below `paths` in a fixed order, with a name that does not tell where those paths lie.

    With `go_on`, a folder that may not be read is given like a file, so that its reader reports it.
    """
    visited = {leave_out.resolve()} if leave_out else set()
    for path in paths:
        if not (path.is_file() or path.is_dir()):
            found = "a pipe or a device" if path.exists() else "no such path"
            raise InputError(f"{path}: expected a text file or a folder of them, found {found}. Name one that is.")
        yield from _below(path, Path(os.path.abspath(path)).name, visited, go_on)  # noqa: PTH100 - a link keeps its name


def _below(path: Path, name: str, visited: set[Path], go_on: bool) -> Iterator[tuple[Path, str]]:
    if go_on and path.is_dir() and not os.access(path, os.R_OK | os.X_OK):
        yield path, name
    elif not path.is_dir():
        # A link to nothing is given too, so that its reader reports it.
        if path.is_file() or not path.exists():
            yield path, os.fsencode(name).decode(errors="replace")
    elif (target := path.resolve()) not in visited:
        visited.add(target)
        for child in sorted(os.listdir(path)):  # noqa: PTH208 - names take far less memory than paths
            if not child.startswith((".", "__MACOSX")) and not child.endswith("~"):
                yield from _below(path / child, f"{name}/{child}", visited, go_on)


def read_lines(path: Path) -> Iterator[str]:
    """Each line with its own line end, and a very long line in several pieces."""
    with reporting_damage(path), path.open("rb") as file, unpacked(file) as stream:
        head = stream.peek(8)
        encoding = next((name for mark, name in BYTE_ORDER_MARKS.items() if head.startswith(mark)), "utf-8")
        for line in decoded_lines(stream, encoding, path):
            yield line.replace("\ufeff", "")


def unpacked(stream: io.BufferedReader) -> io.BufferedReader:
    head = stream.peek(8)
    return next((decompress(stream) for magic, decompress in _DECOMPRESSORS.items() if head.startswith(magic)), stream)


def decoded_lines(stream: io.BufferedReader, encoding: str, name: str | Path, refuse_nul: bool = True) -> Iterator[str]:
    """As `read_lines`, with every character kept."""
    with reporting_damage(name), io.TextIOWrapper(stream, encoding, "surrogateescape", newline="") as text:
        while line := text.readline(PIECE_CHARACTERS):
            if refuse_nul and "\0" in line:
                raise InputError(
                    f"{name}: expected text, found binary data. Unpack it if it is an archive, or save it as UTF-8."
                )
            yield line if line.isascii() else _mended(line)


@contextmanager
def reporting_damage(name: str | Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name}: expected text, but it cannot be read ({cause}). Copy it again.") from error


def _mended(line: str) -> str:
    """Large collections mix encodings, and one stray byte should not cost a file: it is read as Windows-1252."""
    return UNDECODED.sub(lambda byte: byte[0].encode(errors="surrogateescape").decode("cp1252", "replace"), line)
