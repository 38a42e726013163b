"""Where we cache, and how we write so that a failure loses nothing."""

import json
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dataset_scripts.errors import InputError

FORMAT_VERSION = 1


def cache_folder() -> Path:
    if chosen := os.environ.get("IDRR_CACHE"):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "idrr"


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Give a scratch path that becomes `path` only if the block succeeds."""
    if path.exists() and not path.is_file() and not path.is_dir():
        yield path  # A device or a pipe must be written to, never replaced.
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    write_text(path, json.dumps({"format_version": FORMAT_VERSION, **content}, indent=2, ensure_ascii=False) + "\n")


def write_json_lines(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8") as stream:
        for row in rows:
            stream.write(json.dumps({**row, "format_version": FORMAT_VERSION}, ensure_ascii=False) + "\n")


def read_json(path: Path) -> dict[str, Any]:
    """Read what `write_json` wrote."""
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
        version = int(content["format_version"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: expected a JSON file that idrr wrote, but it cannot be read ({error}).") from error
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}; this idrr reads up to {FORMAT_VERSION}. Upgrade idrr.")
    return content
