"""The splits that corpora give themselves: GUM's `splits.md`, and names such as `x_dev.rels`."""

import re
from pathlib import Path

from dataset_scripts.readers.folders import MAX_FOLDER_DEPTH
from dataset_scripts.readers.text import read_lines

_SPLITS = ("train", "dev", "test", "test2")
_SPLIT_AT_END = re.compile(r"(?:^|[-_. ])(?:(blind(?:[-_. ]?test)?)|(train|dev|test2?))$", re.IGNORECASE)


def split_name(name: str) -> tuple[str, str | None]:
    """Take `eng.pdtb.gum_dev` apart into the corpus and the split. CoNLL's blind test is `test2`."""
    match = _SPLIT_AT_END.search(name)
    if not match:
        return name, None
    return name[: match.start()], "test2" if match[1] else match[2].lower()


class ListedSplits:
    """Looks documents up in the nearest `splits.md` above their files."""

    def __init__(self) -> None:
        self._by_folder: dict[Path, dict[str, str]] = {}

    def of(self, file: Path) -> str | None:
        if file.parent not in self._by_folder:
            listings = (folder / "splits.md" for folder in file.parents[: MAX_FOLDER_DEPTH + 1])
            listing = next((listing for listing in listings if listing.is_file()), None)
            self._by_folder[file.parent] = _read_listing(listing) if listing else {}
        return self._by_folder[file.parent].get(file.stem)


def _read_listing(path: Path) -> dict[str, str]:
    splits = {}
    heading = ""
    for _, line in read_lines(path):
        marker, _, name = line.strip().partition(" ")
        if marker.startswith("#"):
            heading = name.strip().lower()
        elif marker in ("*", "-") and heading in _SPLITS:
            splits[name.strip()] = heading
    return splits
