"""The systems of the baselines table: which flags each takes, and a grid that trains them on the same data."""

import argparse
import logging
from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import product
from pathlib import Path
from typing import Any

from dataset_scripts.errors import InputError
from dataset_scripts.options import CorpusOptions
from idrr.predictor import Predictor
from idrr.runs import read_results
from train_scripts.arguments import IpalArguments, RunArguments, SdeArguments, check_range
from train_scripts.command_line import parse
from train_scripts.experiments.grid import Cell, Grid
from train_scripts.experiments.settings import first_difference, run_difference, settings_of

logger = logging.getLogger("idrr")


@dataclass(frozen=True)
class System:
    title: str
    arguments_class: type[RunArguments]
    flags: tuple[str, ...] = ()


SYSTEMS = {
    "plain": System("Plain fine-tuning", IpalArguments, ("--config=plain",)),
    "plain_weighted": System("Plain, class-weighted", IpalArguments, ("--config=plain", "--class_weight_power=0.75")),
    "sde": System("SDE", SdeArguments),
    "ipal": System("IPAL", IpalArguments),
    "best": System("Best recipe", IpalArguments, ("--config=ipal_best",)),
}
# Given to every system, these would make one row another's.
_DEFINING = ("config", "readout", "class_weight_power")
_ONLY_FOR = {"selector": "sde"}
_ONLY_FOR |= dict.fromkeys(("attention", "evidence_scale", "self_attention_size", "num_heads"), "ipal")
# Rows can be compared only if they agree in these.
_SHARED = [item.name for item in fields(CorpusOptions)]
_SHARED += ["data", "encoder", "encoder_revision", "multi_sense", "dev_only"]


def add_system_flags(parser: argparse.ArgumentParser, encoder: str) -> None:
    parser.add_argument("--encoder", default=encoder, help="Of every system; by default %(default)s.")
    parser.add_argument(
        "--set",
        nargs="+",
        action="extend",
        default=[],
        metavar="SYSTEM.FLAG=VALUE",
        help="A flag for one system, such as plain.learning_rate=1e-4.",
    )


def _takes(system: str, flag: str) -> bool:
    takers = [name for name, each in SYSTEMS.items() if flag in {item.name for item in fields(each.arguments_class)}]
    return _ONLY_FOR.get(flag, system) == system and (system in takers or not takers)


def route_flags(flags: Sequence[str], systems: Sequence[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The flags that all of `SYSTEMS` take, and each system's share of the others."""
    shared: list[str] = []
    own: dict[str, list[str]] = {system: [] for system in systems}
    targets = [shared]
    for word in flags:
        if word.startswith("--"):
            name = word[2:].partition("=")[0].replace("-", "_").removeprefix("no_")
            if name in _DEFINING:
                raise InputError(f"--{name} tells the systems apart. Give it to one, with --set SYSTEM.{name}=VALUE.")
            if name == "word_vectors":
                raise InputError("The systems of this table share an --encoder. Leave out --word_vectors.")
            takers = [system for system in SYSTEMS if _takes(system, name)]
            targets = [shared] if len(takers) == len(SYSTEMS) else [own[each] for each in takers if each in own]
            if not targets:
                raise InputError(f"--{name} is for {', '.join(takers)}, which this table does not run. Leave it out.")
        for target in targets:
            target.append(word)
    return shared, own


def _override(text: str) -> tuple[str, str]:
    """`plain.learning_rate=1e-4` as a system and a flag."""
    system, _, setting = text.partition(".")
    name, _, value = setting.partition("=")
    if system not in SYSTEMS or not name or not value:
        raise InputError(f"Expected --set SYSTEM.FLAG=VALUE, with SYSTEM among {', '.join(SYSTEMS)}; found {text!r}.")
    if name in ("seed", "output_dir"):
        raise InputError(f"The table sets --{name} for each of its runs. Leave out --set {text}.")
    return system, f"--{setting}"


class SystemGrid(Grid):
    """A cell for each seed, task, fold and system. `folds` is empty outside cross-validation.

    A record holds the settings that the flags and the recipe come to, so it notices a change in either.
    """

    def __init__(
        self,
        folder: Path,
        systems: Sequence[str],
        tasks: Sequence[str],
        seeds: Sequence[int],
        folds: Sequence[int],
        flags: Sequence[str],
        overrides: Sequence[str] = (),
    ) -> None:
        for seed in seeds:
            check_range("seeds", seed, 0, 2**32 - 1)
        shared, self.own_flags = route_flags(flags, systems)
        for system, flag in map(_override, overrides):
            if system not in systems:
                raise InputError(f"--set names {system}, which this table does not run. Leave it out.")
            self.own_flags[system].append(flag)
        self.systems, self.tasks, self.seeds = systems, tasks, seeds
        self.folds: Sequence[int | None] = folds or [None]
        # Level 2 comes last, so that what fails for it alone is known to be about it.
        super().__init__(IpalArguments, folder, shared, min(tasks, key="level2".__eq__), self.folds[0])
        for task, fold in product(sorted(tasks, key="level2".__eq__), self.folds):
            self._check_data(task, fold)
        self._arguments: dict[str, RunArguments] = {}
        self._settings: dict[str, dict[str, Any]] = {}
        for system in systems:
            self._read_flags(system)

    def _check_data(self, task: str, fold: int | None) -> None:
        try:
            for split in ("train", *self.splits):
                self.corpus(task, fold).split(split)
        except InputError as error:
            if task != "level2" or len(self.tasks) == 1:
                raise
            others = " ".join(name for name in self.tasks if name != task)
            raise InputError(f"This data cannot give level 2, so use --tasks {others}. The cause: {error}") from error

    def _flags(self, system: str) -> list[str]:
        return [*SYSTEMS[system].flags, *self.flags, *self.own_flags[system]]

    def _read_flags(self, system: str) -> None:
        try:
            flags = [*self._flags(system), f"--output_dir={self.folder}"]
            arguments, training = parse(SYSTEMS[system].arguments_class, flags)
        except InputError as error:
            raise InputError(f"The system {system}: {error}") from error
        for name in _SHARED:
            if getattr(arguments, name) != getattr(self.arguments, name):
                raise InputError(f"The system {system} sets {name}, which all must share. Give --{name} to the table.")
        self._arguments[system], self._settings[system] = arguments, settings_of(arguments, training)

    def cell(self, task: str, system: str, seed: int, fold: int | None = None) -> Cell:
        arguments = self._arguments[system]
        return Cell(task, system, seed, pool=None if arguments.selector == "none" else arguments.pool, fold=fold)

    def fill(self, train: bool = True, keep_runs: bool = False) -> None:
        """Record the finished runs, then train the rest seed by seed. Whatever is refused costs no training."""
        axes = product(self.seeds, self.tasks, self.folds, self.systems)
        cells = [self.cell(task, system, seed, fold) for seed, task, fold, system in axes]
        pools = [(cell.pool, cell.task, cell.fold) for cell in cells if cell.pool]
        for pool in dict.fromkeys(pools) if train else ():
            self.check_pool(*pool)
        untrained = []
        for cell in cells:
            if all(self.predicted(cell, split) for split in self.splits):
                continue
            if results := read_results(self.run_folder(cell)):
                self._adopt(cell, results)
            else:
                untrained.append(cell)
        for cell in untrained if train else ():
            self._train(cell, SYSTEMS[cell.variant].arguments_class, self._flags(cell.variant))
            self._write_record(cell)
            if not keep_runs:
                self.discard_run(cell)

    def _adopt(self, cell: Cell, results: dict[str, Any]) -> None:
        """The run may be the user's own, so it is checked, and never deleted."""
        run, corpus = self.run_folder(cell), self.corpus(cell.task, cell.fold)
        arguments, settings = self._arguments[cell.variant], self._settings[cell.variant]
        if difference := run_difference(run, results, arguments, settings, corpus, cell.seed):
            raise InputError(
                f"{run} was trained with {difference}. Give the table the same data and flags, or move the run away."
            )
        logger.info("Recording the finished run %s.", cell.name)
        self._write_record(cell)

    def _training_identity(self, cell: Cell) -> dict[str, Any]:
        return {"settings": self._settings[cell.variant]}

    def _mismatch(self, cell: Cell, record: dict[str, Any]) -> str | None:
        expected, arguments_class = self._settings[cell.variant], SYSTEMS[cell.variant].arguments_class
        if difference := first_difference(record["settings"], expected, arguments_class):
            return f"with {difference}. Restore the flags and the recipe, delete the records of {cell.variant}"
        return super()._mismatch(cell, record | {"settings": expected})

    def _predictions(self, cell: Cell, results: dict[str, Any]) -> dict[str, list[str]]:
        """The saved model labels what its run did not, such as test after `--dev_only`."""
        predicted = super()._predictions(cell, results)
        if missing := [split for split in self.splits if split not in predicted]:
            predictor = Predictor.from_pretrained(self.run_folder(cell))
            for split in missing:
                pairs = [(example.relation.arg1, example.relation.arg2) for example in self.examples(cell, split)]
                predicted[split] = [prediction.label for prediction in predictor.predict(pairs)]
        return predicted
