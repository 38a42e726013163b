"""The work so far, in SQLite: it finds duplicates without holding them in memory, and survives a kill."""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dataset_scripts.errors import InputError
from dataset_scripts.mining.miner import Findings
from dataset_scripts.records import DUPLICATE

SECONDS_BETWEEN_SAVES = 1.0


@dataclass
class Progress:
    fingerprint: str
    """Of all that decides the rows."""
    files: int = 0
    sentences: int = 0
    pairs: int = 0
    dropped: dict[str, int] = field(default_factory=dict)
    skipped_files: list[str] = field(default_factory=list)
    # The open file is counted apart, since damage at its end takes all of it back.
    file_passages: int = 0
    file_sentences: int = 0
    file_pairs: int = 0
    file_dropped: dict[str, int] = field(default_factory=dict)

    def close_file(self, damage: str | None) -> None:
        if damage:
            self.skipped_files.append(damage)
        else:
            self.sentences += self.file_sentences
            self.pairs += self.file_pairs
            self.dropped = Counter(self.dropped) + Counter(self.file_dropped)
        self.files += 1
        self.file_passages, self.file_sentences, self.file_pairs, self.file_dropped = 0, 0, 0, {}


class Journal:
    def __init__(self, path: Path, fingerprint: str) -> None:
        self._database = sqlite3.connect(path, timeout=0)
        self._database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
            "CREATE TABLE IF NOT EXISTS pairs (number INTEGER PRIMARY KEY, digest BLOB UNIQUE, row TEXT);"
            "CREATE TABLE IF NOT EXISTS progress (id INTEGER PRIMARY KEY, state TEXT); COMMIT;"
        )
        saved = self._database.execute("SELECT state FROM progress").fetchone()
        self.progress = Progress(**json.loads(saved[0])) if saved else Progress(fingerprint)
        if self.progress.fingerprint != fingerprint:
            self.close()
            raise InputError(
                f"{path.parent}: expected the text, corpus and labeller that this unfinished pool was started with, "
                "found that one has changed. Restore it, or delete the folder to start again."
            )
        self._saved_at = time.monotonic()

    def add(self, findings: Findings) -> None:
        """Take the next passage's findings."""
        progress, dropped = self.progress, Counter(findings.dropped)
        rows = [(digest, json.dumps(row, ensure_ascii=False)) for digest, row in findings.rows]
        added = self._database.executemany("INSERT OR IGNORE INTO pairs (digest, row) VALUES (?, ?)", rows).rowcount
        dropped[DUPLICATE] += len(rows) - added
        progress.file_passages += 1
        progress.file_sentences += findings.sentences
        progress.file_pairs += added
        progress.file_dropped = Counter(progress.file_dropped) + dropped
        if findings.damage:
            self._database.execute("DELETE FROM pairs WHERE number > ?", (progress.pairs,))
        if findings.ends_file:
            progress.close_file(findings.damage)
        if time.monotonic() - self._saved_at >= SECONDS_BETWEEN_SAVES:
            self.save()

    def save(self) -> None:
        """Rows and progress go in one transaction, so they always agree."""
        self._database.execute("REPLACE INTO progress VALUES (1, ?)", (json.dumps(vars(self.progress)),))
        self._database.commit()
        self._saved_at = time.monotonic()

    def rows(self) -> Iterator[dict[str, Any]]:
        for number, row in self._database.execute("SELECT number, row FROM pairs ORDER BY number"):
            yield {"id": f"mined-{number}", **json.loads(row)}

    def close(self) -> None:
        self._database.close()
