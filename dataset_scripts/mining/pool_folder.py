"""The files of a mined pool, and reading them back."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from dataset_scripts.errors import InputError
from dataset_scripts.readers.text import malformed, quoted, read_lines
from dataset_scripts.records import Relation
from dataset_scripts.senses import canonical_sense
from dataset_scripts.storage import read_json

PAIRS, LABELLER, JOURNAL = "pairs.jsonl", "labeller.json", "unfinished.sqlite"
SUMMARY = "pool.json"
"""Written last, so it marks a finished pool."""

_FIELDS = ("id", "doc", "arg1", "arg2", "label", "connective", "position")
_FIX = "Copy the pool again, or rebuild it. To use pairs that you have edited, give their file as --pool."


def is_pool_folder(folder: Path) -> bool:
    return any((folder / name).is_file() for name in (SUMMARY, JOURNAL, LABELLER))


def read_mined(folder: Path) -> Iterator[Relation]:
    if not (folder / SUMMARY).exists():
        raise InputError(
            f"{folder}: expected a finished pool, found no {SUMMARY}. Run the same build_pool.py command again."
        )
    expected, found = read_json(folder / SUMMARY).get("pairs"), 0
    senses: dict[str, tuple[str]] = {}
    for origin, line in read_lines(folder / PAIRS):
        try:
            row = json.loads(line)
            id, arg1, arg2 = row["id"].strip(), row["arg1"].strip(), row["arg2"].strip()
            # These repeat, so a quarter of a million rows can share them.
            doc, label, connective = (sys.intern(row[name]) for name in ("doc", "label", "connective"))
            scope = "between" if row["position"] == "between" else "within"
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise malformed(origin, f"a JSON object with {', '.join(_FIELDS)}", quoted(line), _FIX) from error
        labels = senses.setdefault(label, (canonical_sense(label),))
        found += 1
        yield Relation(
            id=id, doc=doc, type="Explicit", arg1=arg1, arg2=arg2, senses=labels, connective=connective, scope=scope
        )
    if found != expected:
        raise malformed(folder / PAIRS, f"the {expected} pairs that {SUMMARY} counts", str(found), _FIX)
