"""Listing the files of a corpus, within bounds."""

import os
from collections import deque
from collections.abc import Collection
from pathlib import Path

from dataset_scripts.readers.text import malformed

MAX_FOLDER_DEPTH = 6
MAX_FOLDER_ENTRIES = 200_000


def list_files(path: Path, max_depth: int = MAX_FOLDER_DEPTH) -> list[Path]:
    """The file itself, or the files below a folder, in a fixed order."""
    if path.is_file():
        return [path.parent.resolve() / path.name]
    files = []
    entries_seen = 0
    waiting = deque([(path.resolve(), 0)] if path.is_dir() else [])
    visited = {path.resolve()}
    while waiting:
        folder, depth = waiting.popleft()
        entries = _visible_entries(folder)
        entries_seen += len(entries)
        if entries_seen > MAX_FOLDER_ENTRIES:
            expected = f"a corpus of at most {MAX_FOLDER_ENTRIES:,} files"
            raise malformed(path, expected, "more", "Give the folder of the corpus itself.")
        for entry in entries:
            child = folder / entry.name
            if child.is_file():
                files.append(child)
            elif child.is_dir() and depth < max_depth and (target := child.resolve()) not in visited:
                visited.add(target)
                waiting.append((child, depth + 1))
    return sorted(files, key=lambda file: file.parts)


def require_one_corpus(names: Collection[str], folder: Path) -> None:
    if len(names) > 1:
        found = f"{len(names)} ({', '.join(sorted(names))})"
        raise malformed(folder, "one corpus", found, "Give one file, or a folder that holds only one corpus.")


def _visible_entries(folder: Path) -> list[os.DirEntry[str]]:
    """Leave out what tools put beside a corpus: `.git`, `._name`, `__MACOSX`, GUM's `_build`, editors' backups."""
    try:
        with os.scandir(folder) as entries:
            visible = [entry for entry in entries if entry.name[0] not in "._" and entry.name[-1] != "~"]
    except OSError as error:
        raise malformed(folder, "a readable folder", repr(error.strerror), "Check its rights.") from error
    return sorted(visible, key=lambda entry: entry.name)
