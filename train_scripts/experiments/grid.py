"""Training the runs of an experiment one after another, and keeping a small record of each."""

import logging
import shutil
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from dataset_scripts.corpus import Corpus, Example, build_corpus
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
    fold: int | None = None

    @property
    def name(self) -> str:
        fold = f"-fold{self.fold}" if self.fold else ""
        return f"{self.task}-{self.variant}{fold}-{self.seed}"


class Grid:
    """Runs go to `runs/` and records to `records/`.

    A record holds a run's settings and predicted labels, but no text, path or weights. It can be shared, and it is
    all that the tables need, so an experiment can go on elsewhere from its records alone.
    """

    def __init__(
        self,
        arguments_class: type[RunArguments],
        folder: Path,
        flags: Sequence[str],
        task: str,
        fold: int | None = None,
    ) -> None:
        self.folder, self.flags = folder, list(flags)
        self.arguments, _ = parse(arguments_class, [*self.flags, "--output_dir", str(folder)])
        self._options = pick(CorpusOptions, asdict(self.arguments))
        self._source = read_source(self.arguments.data, self._options)
        self._corpora: dict[tuple[str, int | None], Corpus] = {}
        self._pool_digests: dict[tuple[str, str, int | None], str] = {}
        has_test = "test" in self.corpus(task, fold).splits
        self.splits = ["dev", "test"] if has_test and not self.arguments.dev_only else ["dev"]

    def corpus(self, task: str, fold: int | None = None) -> Corpus:
        if (task, fold) not in self._corpora:
            options = replace(self._options, task=task, fold=self._options.fold if fold is None else fold)
            self._corpora[task, fold] = build_corpus(self._source, options).check()
        return self._corpora[task, fold]

    def examples(self, cell: Cell, split: str) -> list[Example]:
        return self.corpus(cell.task, cell.fold).split(split)

    def run_folder(self, cell: Cell) -> Path:
        return self.folder / "runs" / cell.name

    def discard_run(self, cell: Cell) -> None:
        shutil.rmtree(self.run_folder(cell))

    def check_pool(self, pool: str, task: str, fold: int | None = None) -> bool:
        """Whether it has usable rows. From now on records are checked against it, and a bad one costs no training."""
        rows = read_pool(pool, self.corpus(task, fold))
        self._pool_digests[pool, task, fold] = pool_digest(rows)
        return not all(row.dropped for row in rows)

    def _training_identity(self, cell: Cell) -> dict[str, Any]:
        # A file is known by its name alone, so that records hold no local path.
        vectors = [flag for flag in cell.flags if flag.startswith("--word_vectors")]
        parts = [part for flag in self.flags + vectors for part in flag.split("=", 1)]
        flags = [Path(part).name if Path(part).exists() else part for part in parts]
        if "--data" in flags:
            del flags[flags.index("--data") : flags.index("--data") + 2]
        return {"flags": flags}

    def _identity(self, cell: Cell) -> dict[str, Any]:
        identity = self._training_identity(cell) | {"data_digest": self.corpus(cell.task, cell.fold).digest}
        digest = self._pool_digests.get((cell.pool or "", cell.task, cell.fold))
        return identity | ({"pool_digest": digest} if digest else {})

    def _mismatch(self, cell: Cell, record: dict[str, Any]) -> str | None:
        for name, value in self._identity(cell).items():
            if record.get(name, value) != value:
                return f"with {name} {record[name]}, not {value}. Give the same data and flags"
        return None

    def record(self, cell: Cell) -> dict[str, Any] | None:
        """The cell's record, provided that it belongs to this experiment."""
        path = self._record_path(cell)
        if not path.exists():
            return None
        record = read_json(path)
        if not self._training_identity(cell).keys() <= record.keys():
            raise InputError(f"{path} belongs to another kind of table. Choose another --output_dir.")
        if mismatch := self._mismatch(cell, record):
            raise InputError(f"{path} was made {mismatch}, or choose another --output_dir.")
        return record

    def _record_path(self, cell: Cell) -> Path:
        return self.folder / "records" / f"{cell.name}.json"

    def predicted(self, cell: Cell, split: str) -> list[str] | None:
        record = self.record(cell)
        if not record or split not in record["predicted"]:
            return None
        return [record["labels"][int(index)] for index in record["predicted"][split].split()]

    def complete(self, cell: Cell, keep_model: bool = False) -> None:
        """Train the cell unless it has a record and, if `keep_model`, still has its model."""
        folder = self.run_folder(cell)
        if self.record(cell) and (read_results(folder) or not keep_model):
            return
        if not read_results(folder):
            self._train(cell, type(self.arguments), [*self.flags, *cell.flags])
        self._write_record(cell)

    def _train(self, cell: Cell, arguments_class: type[RunArguments], flags: Sequence[str]) -> None:
        logger.info("Training %s.", cell.name)
        own = [f"--task={cell.task}", f"--seed={cell.seed}", f"--output_dir={self.run_folder(cell)}"]
        own += [f"--pool={cell.pool}"] if cell.pool else []
        own += [f"--fold={cell.fold}"] if cell.fold else []
        with redirect_stdout(sys.stderr):
            train(arguments_class, [*flags, *own, "--resume_from_checkpoint=last"])

    def _predictions(self, cell: Cell, results: dict[str, Any]) -> dict[str, list[str]]:
        folder, corpus = self.run_folder(cell), self.corpus(cell.task, cell.fold)
        return {split: read_predictions(folder / predictions_file(split), corpus, split) for split in results["scores"]}

    def _write_record(self, cell: Cell) -> None:
        results = read_results(self.run_folder(cell)) or {}
        labels = self.corpus(cell.task, cell.fold).task.labels
        predicted = {
            split: " ".join(str(labels.index(label)) for label in run)
            for split, run in self._predictions(cell, results).items()
        }
        kept = {name: results[name] for name in ("best_epoch", "seconds", "versions")}
        if results["selection"]:
            kept["share_selected"] = results["selection"][-1]["selector_share"]
        write_json(self._record_path(cell), {**self._identity(cell), **kept, "labels": labels, "predicted": predicted})
