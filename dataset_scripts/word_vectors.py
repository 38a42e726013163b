"""Word vectors as GloVe or word2vec text, from a file or by name."""

import gzip
import logging
import re
import zipfile
import zlib
from collections.abc import Container, Iterator
from contextlib import ExitStack
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from dataset_scripts.errors import InputError
from dataset_scripts.limits import MAX_LINE_CHARACTERS

logger = logging.getLogger("idrr")

GLOVE_REPOSITORY = "stanfordnlp/glove"
_ARCHIVES = {
    **{f"glove.6B.{size}d": "glove.6B.zip" for size in (50, 100, 200, 300)},
    **{f"glove.twitter.27B.{size}d": "glove.twitter.27B.zip" for size in (25, 50, 100, 200)},
    "glove.42B.300d": "glove.42B.300d.zip",
    "glove.840B.300d": "glove.840B.300d.zip",
}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def read_word_vectors(
    source: str | Path, wanted: Container[str] = (), first: int | None = None
) -> dict[str, np.ndarray]:
    """The file's `first` tokens (by default all) and those in `wanted`. A repeated token keeps its first row."""
    vectors: dict[str, np.ndarray] = {}
    size = promised = None
    rows = repeats = 0
    for number, line in _lines(source):
        origin = f"{source}, line {number}"
        if size is None:
            if header := re.fullmatch(r"(\d{1,12}) ([1-9]\d{0,5})", line):
                promised, size = int(header[1]), int(header[2])
                continue
            size = len(list(takewhile(_NUMBER.fullmatch, reversed(line.split(" ")[1:]))))
        token, values = _split(line, size, origin)
        rows += 1
        if token in vectors:
            repeats += 1
        elif first is None or rows <= first or token in wanted:
            vectors[token] = _parse(values, origin)
    if not rows:
        raise InputError(f"{source}: expected rows of a token and its numbers, found none.")
    if promised not in (None, rows):
        raise InputError(f"{source}, line 1: the header promises {promised:,} rows, found {rows:,}. Is the file whole?")
    if repeats:
        logger.warning("warning: %s repeats a token on %d rows; the first row of each counts.", source, repeats)
    return vectors


def _split(line: str, size: int, origin: str) -> tuple[str, list[str]]:
    # From the right, since a token may hold spaces. One that ends in a number is a row with a number too many.
    token, *values = line.rsplit(" ", size)
    too_many = " " in token and _NUMBER.fullmatch(token.rpartition(" ")[2])
    if " " in token and "\r" in token:
        raise InputError(f"{origin}: expected a line for each token, found lone carriage returns. Convert them to LF.")
    if not size or len(values) < size or too_many or not _NUMBER.fullmatch(values[0]):
        expected = f"{size} numbers, as the file starts with" if size else "its numbers"
        raise InputError(
            f"{origin}: expected a token and {expected}; found {line.count(' ') + 1} fields in {line[:40]!r}. "
            "Give GloVe or word2vec vectors as text, with rows of one length."
        )
    return token, values


def _parse(values: list[str], origin: str) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            vector = np.array(values, dtype=np.float32)
    except ValueError as error:
        raise InputError(f"{origin}: expected numbers after the token, but {error}.") from error
    if not np.isfinite(vector).all():
        raise InputError(f"{origin}: expected finite numbers, found {values[np.isfinite(vector).argmin()]}.")
    return vector


def _lines(source: str | Path) -> Iterator[tuple[int, str]]:
    try:
        with ExitStack() as stack:
            stream = _open(source, stack)
            for number, raw in enumerate(iter(lambda: stream.readline(MAX_LINE_CHARACTERS + 1), b""), 1):
                if len(raw) > MAX_LINE_CHARACTERS:
                    raise InputError(f"{source}, line {number}: expected at most {MAX_LINE_CHARACTERS:,} characters.")
                # Some published files hold garbled tokens, which no text will match anyway.
                text = raw.decode("utf-8-sig" if number == 1 else "utf-8", "replace")
                if line := text.replace("\t", " ").rstrip(" \r\n"):
                    yield number, line
    except (OSError, EOFError, KeyError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{source}: cannot be read ({error}).") from error


def _open(source: str | Path, stack: ExitStack) -> Any:
    path = Path(source).expanduser()
    if path.exists():
        return stack.enter_context(gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb"))
    if source not in _ARCHIVES:
        raise InputError(
            f"Expected --word_vectors to be a file or one of {', '.join(_ARCHIVES)}; found {str(source)!r}."
        )
    archive = stack.enter_context(zipfile.ZipFile(_download(_ARCHIVES[str(source)])))
    return stack.enter_context(archive.open(f"{source}.txt"))


def _download(archive: str) -> str:
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(GLOVE_REPOSITORY, archive)
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise InputError(
            f"Cannot fetch {archive} from {GLOVE_REPOSITORY} ({cause}). Give a vector file instead."
        ) from error
