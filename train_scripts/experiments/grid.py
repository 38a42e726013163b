"""Training the runs of an experiment one after another, and keeping a small record of each."""

import logging
import shutil
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from dataset_scripts.corpus import Corpus, build_corpus
from dataset_scripts.errors import InputError
from dataset_scripts.options import CorpusOptions, pick
from dataset_scripts.pool import read_pool
from dataset_scripts.predictions import read_predictions
from dataset_scripts.sources import read_source
from dataset_scripts.storage import read_json, write_json
from idrr.runs import predictions_file, read_results
from train_scripts.arguments import RunArguments
from train_scripts.command_line import parse
from train_scripts.run import pool_digest, train

logger = logging.getLogger("idrr")


@dataclass(frozen=True)
class Cell:
    task: str
    variant: str
    seed: int
    flags: tuple[str, ...] = ()
    """What makes the variant."""
    pool: str | None = None

    @property
    def name(self) -> str:
        return f"{self.task}-{self.variant}-{self.seed}"


class Grid:
    """Runs go to `runs/` and records to `records/`.

    A record holds a run's settings and predicted labels, but no text, path or weights. It can be shared, and it is
    all that the tables need, so an experiment can go on elsewhere from its records alone.
    """

    def __init__(self, arguments_class: type[RunArguments], folder: Path, flags: Sequence[str], task: str) -> None:
        self.folder, self.flags = folder, list(flags)
        self.arguments, _ = parse(arguments_class, [*self.flags, "--output_dir", str(folder)])
        self._options = pick(CorpusOptions, asdict(self.arguments))
        self._source = read_source(self.arguments.data, self._options)
        self._corpora: dict[str, Corpus] = {}
        self._pool_digests: dict[tuple[str, str], str] = {}
        self.splits = ["dev"] if self.arguments.dev_only or "test" not in self.corpus(task).splits else ["dev", "test"]

    def corpus(self, task: str) -> Corpus:
        if task not in self._corpora:
            self._corpora[task] = build_corpus(self._source, replace(self._options, task=task)).check()
        return self._corpora[task]

    def run_folder(self, cell: Cell) -> Path:
        return self.folder / "runs" / cell.name

    def discard_run(self, cell: Cell) -> None:
        shutil.rmtree(self.run_folder(cell))

    def check_pool(self, pool: str, task: str) -> bool:
        """Whether it has usable rows. From now on records are checked against it, and a bad one costs no training."""
        rows = read_pool(pool, self.corpus(task))
        self._pool_digests[pool, task] = pool_digest(rows)
        return not all(row.dropped for row in rows)

    def _identity(self, cell: Cell) -> dict[str, Any]:
        # A file is known by its name alone, so that records hold no local path.
        vectors = [flag for flag in cell.flags if flag.startswith("--word_vectors")]
        parts = [part for flag in self.flags + vectors for part in flag.split("=", 1)]
        flags = [Path(part).name if Path(part).exists() else part for part in parts]
        if "--data" in flags:
            del flags[flags.index("--data") : flags.index("--data") + 2]
        identity = {"flags": flags, "data_digest": self.corpus(cell.task).digest}
        digest = self._pool_digests.get((cell.pool or "", cell.task))
        return identity | ({"pool_digest": digest} if digest else {})

    def record(self, cell: Cell) -> dict[str, Any] | None:
        """The cell's record, provided that it belongs to this experiment."""
        path = self._record_path(cell)
        if not path.exists():
            return None
        record = read_json(path)
        for name, value in self._identity(cell).items():
            if record.get(name, value) != value:
                raise InputError(
                    f"{path} was made with {name} {record[name]}, not {value}. "
                    "Give the same data and flags, or choose another --output_dir."
                )
        return record

    def _record_path(self, cell: Cell) -> Path:
        return self.folder / "records" / f"{cell.name}.json"

    def predicted(self, cell: Cell, split: str) -> list[str] | None:
        record = self.record(cell)
        return [record["labels"][int(index)] for index in record["predicted"][split].split()] if record else None

    def complete(self, cell: Cell, keep_model: bool = False) -> None:
        """Train the cell unless it has a record and, if `keep_model`, still has its model."""
        folder = self.run_folder(cell)
        if self.record(cell) and (read_results(folder) or not keep_model):
            return
        if not read_results(folder):
            logger.info("Training %s.", cell.name)
            flags = [*self.flags, *cell.flags, f"--task={cell.task}", f"--seed={cell.seed}", f"--output_dir={folder}"]
            flags += [f"--pool={cell.pool}"] if cell.pool else []
            with redirect_stdout(sys.stderr):
                train(type(self.arguments), [*flags, "--resume_from_checkpoint=last"])
        self._write_record(cell)

    def _write_record(self, cell: Cell) -> None:
        folder, corpus = self.run_folder(cell), self.corpus(cell.task)
        results = read_results(folder) or {}
        labels = corpus.task.labels
        predicted = {
            split: " ".join(
                str(labels.index(label)) for label in read_predictions(folder / predictions_file(split), corpus, split)
            )
            for split in results["scores"]
        }
        kept = {name: results[name] for name in ("best_epoch", "seconds", "versions")}
        if results["selection"]:
            kept["share_selected"] = results["selection"][-1]["selector_share"]
        write_json(self._record_path(cell), {**self._identity(cell), **kept, "labels": labels, "predicted": predicted})
