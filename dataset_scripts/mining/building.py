"""Mining text into a pool folder, continuing where an earlier run stopped."""

import logging
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from importlib.metadata import version
from itertools import chain, islice
from pathlib import Path
from typing import Any

from dataset_scripts.errors import InputError
from dataset_scripts.mining.files import walk
from dataset_scripts.mining.journal import Journal, Progress
from dataset_scripts.mining.miner import Miner
from dataset_scripts.mining.passages import Passage, read_passages
from dataset_scripts.mining.pool_folder import JOURNAL, LABELLER, PAIRS, SUMMARY
from dataset_scripts.mining.workers import mine_in_order
from dataset_scripts.sources import digest_of
from dataset_scripts.storage import read_json, write_json, write_json_lines

RULES_VERSION = 1
"""Raise it when the same text would give other rows, so that no pool or cache mixes old rules with new."""

logger = logging.getLogger("idrr")


def fingerprint(miner: Miner, text: Sequence[Path], folder: Path | None = None) -> str:
    """Changes with anything that decides the rows. Files count by size and time, as reading them all can take hours."""
    stats = ((name, path.stat() if path.exists() else None) for path, name in walk(text, folder))
    files = ((name, stat and (stat.st_size, stat.st_mtime_ns)) for name, stat in stats)
    rules = [RULES_VERSION, version("sentencex"), vars(miner.labeller)]
    return digest_of(chain(rules, miner.held_out.pairs if miner.held_out else (), files))


def build_pool(
    miner: Miner,
    text: Sequence[Path],
    folder: Path,
    processes: int = 1,
    report: Callable[[Progress], object] = lambda progress: None,
) -> dict[str, Any]:
    """Give the finished pool's summary."""
    digest = fingerprint(miner, text, folder)
    if (folder / SUMMARY).exists() and read_json(folder / SUMMARY).get("fingerprint") == digest:
        logger.info("%s is already finished.", folder)
    else:
        _check_folder(folder)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with closing(Journal(folder / JOURNAL, digest)) as journal:
                _mine(miner, text, folder, journal, processes, report)
                if journal.progress.pairs:
                    _finish(miner, folder, journal)
        except sqlite3.Error as error:
            raise InputError(
                f"{folder / JOURNAL} cannot be used ({error}). If another run is mining into this folder, wait for it; "
                "if the disk is full, make room and run again; otherwise delete the folder."
            ) from error
        if not journal.progress.pairs:
            (folder / JOURNAL).unlink()
            raise _nothing_found(text, journal.progress)
    (folder / JOURNAL).unlink(missing_ok=True)
    return read_json(folder / SUMMARY)


def _check_folder(folder: Path) -> None:
    resumable = (folder / JOURNAL).exists() and not (folder / SUMMARY).exists()
    if folder.exists() and not resumable and (not folder.is_dir() or any(folder.iterdir())):
        found = "a pool of other text or another corpus" if (folder / SUMMARY).exists() else "that it is in use"
        raise InputError(f"{folder}: expected a new or empty folder, found {found}. Name another --output_dir.")


def _mine(
    miner: Miner,
    text: Sequence[Path],
    folder: Path,
    journal: Journal,
    processes: int,
    report: Callable[[Progress], object],
) -> None:
    files_done, passages_done = journal.progress.files, journal.progress.file_passages
    if files_done or passages_done:
        logger.info("Continuing after %s pairs.", f"{journal.progress.pairs + journal.progress.file_pairs:,}")

    def remaining() -> Iterator[Passage]:
        for number, (path, name) in enumerate(islice(walk(text, folder), files_done, None)):
            passages = enumerate(read_passages(path, name), start=0 if number else -passages_done)
            yield from (passage for place, passage in passages if place >= 0 or passage.ends_file)

    for findings in mine_in_order(miner, remaining(), processes):
        journal.add(findings)
        if findings.damage:
            logger.warning("warning: skipped %s", findings.damage)
        report(journal.progress)
    journal.save()


def _finish(miner: Miner, folder: Path, journal: Journal) -> None:
    for scratch in folder.glob(".*.partial"):  # Left by a run that was killed at this step.
        scratch.unlink()
    labels: Counter[str] = Counter()
    connectives: Counter[str] = Counter()

    def counted() -> Iterator[dict[str, Any]]:
        for row in journal.rows():
            labels[row["label"]] += 1
            connectives[row["connective"]] += 1
            yield row

    write_json_lines(folder / PAIRS, counted())
    miner.labeller.save(folder / LABELLER)
    progress = journal.progress
    summary = {
        name: getattr(progress, name) for name in ("fingerprint", "files", "sentences", "pairs", "skipped_files")
    }
    for name, counts in {"dropped": progress.dropped, "labels": labels, "connectives": connectives}.items():
        summary[name] = dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
    write_json(folder / SUMMARY, summary)


def _nothing_found(text: Sequence[Path], progress: Progress) -> InputError:
    reasons = "".join(f"; dropped {count:,} ({reason})" for reason, count in Counter(progress.dropped).most_common())
    return InputError(
        f"{', '.join(map(str, text))}: expected English text with connectives, found no pair (files: "
        f"{progress.files:,}, of which {len(progress.skipped_files):,} damaged; sentences: {progress.sentences:,}"
        f"{reasons}). Give other or more text."
    )
