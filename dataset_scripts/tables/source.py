"""Open a file, a pipe or standard input so that its first bytes can be looked at."""

import io
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from dataset_scripts.errors import InputError

HEAD_BYTES = 64


class Source(io.RawIOBase):
    """A stream that gives its `head` again, since a pipe cannot be rewound. Closing it leaves the stream open."""

    def __init__(self, name: str, stream: IO[bytes], head_bytes: int = HEAD_BYTES) -> None:
        self.name = name
        self.head = stream.read(head_bytes)
        self._stream = stream
        self._unread = io.BytesIO(self.head)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # `read1` returns what a pipe holds now, where `read` would wait for a full buffer.
        data = self._unread.read(len(buffer)) or getattr(self._stream, "read1", self._stream.read)(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    @contextmanager
    def random_access(self) -> Iterator[IO[bytes]]:
        """Parquet and xlsx keep their index at the end, so a pipe goes to a temporary file first."""
        if self._stream.seekable():
            yield self._stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self, copy)
            yield copy


@contextmanager
def open_source(location: str | Path) -> Iterator[Source]:
    name = "standard input" if str(location) == "-" else str(location)
    try:
        with _open(location) as stream:
            yield Source(name, stream)
    except FileNotFoundError as error:
        raise InputError(f"{name}: expected a file, but there is none. Check the path.") from error
    except OSError as error:
        raise InputError(
            f"{name} cannot be read ({error.strerror or error}). Check the path and its rights."
        ) from error


def _open(location: str | Path) -> AbstractContextManager[IO[bytes]]:
    if str(location) == "-":
        if sys.stdin is None:
            raise InputError("Expected a table on standard input, but it is closed. Name a file.")
        return nullcontext(sys.stdin.buffer)
    if Path(location).is_dir():
        raise InputError(f"{location}: expected a file, found a folder. Name one of the files in it.")
    return Path(location).open("rb")


@contextmanager
def refusing_damage(name: str, kind: str) -> Iterator[None]:
    """Libraries raise errors of almost any type on a damaged binary file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(
            f"{name}: expected {kind}, but the file is damaged, cut short or of another kind ({cause}). "
            "Copy or export it again."
        ) from error
