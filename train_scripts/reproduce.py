"""Make baselines, or a paper's tables, on any data. Run it again to resume. Other flags go to the training runs."""

import argparse
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from dataset_scripts.errors import InputError
from dataset_scripts.options import PROTOCOLS
from dataset_scripts.sources import SAMPLE_FOLDER
from dataset_scripts.splits import FOLDS
from dataset_scripts.storage import write_text
from dataset_scripts.tasks import ONE_VS_REST, TASKS
from idrr.attention_analysis import read_marked_words
from modeling_ipal.configuration_ipal import ATTENTION_VARIANTS
from train_scripts.arguments import SELECTORS, IpalArguments, SdeArguments, check_range
from train_scripts.console import run_script
from train_scripts.experiments.baselines import baselines_report
from train_scripts.experiments.grid import Cell, Grid
from train_scripts.experiments.ipal_ablation import ablation_report, variant_cell
from train_scripts.experiments.ipal_attention import attention_report
from train_scripts.experiments.sde_selection import selection_cells, selection_report
from train_scripts.experiments.sde_tables import LEVELS, level_cell, levels_report, task_cell, tasks_report
from train_scripts.experiments.systems import SYSTEMS, SystemGrid, add_system_flags

# The flag of a single run, and the experiment's flag that takes its place.
_VARIED = {
    "--task": "tasks",
    "--seed": "seeds",
    "--attention": "variants",
    "--selector": "selectors",
    "--train_fraction": "fractions",
    "--representation": "representations",
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    tables = parser.add_subparsers(dest="table", required=True, metavar="TABLE")

    def add_table(name: str, help: str, tasks: Sequence[str] = ("4way",)) -> argparse.ArgumentParser:
        table = tables.add_parser(name, help=help, allow_abbrev=False)
        table.add_argument("--output_dir", type=Path, required=True)
        table.add_argument("--tasks", nargs="+", choices=TASKS, default=tasks)
        table.add_argument("--seeds", nargs="+", type=int, default=(42,))
        return table

    baselines = add_table("baselines", "Plain fine-tuning, SDE, IPAL and our best recipe.", ("4way", "level2"))
    add_system_flags(baselines, "FacebookAI/roberta-base")
    baselines.add_argument("--systems", nargs="+", choices=tuple(SYSTEMS), default=tuple(SYSTEMS))
    baselines.add_argument("--protocol", choices=PROTOCOLS, help="How to split; cv runs every fold.")
    baselines.add_argument("--folds", "--fold", nargs="+", type=int, choices=FOLDS, metavar="K", help="Of cv's 12.")
    baselines.set_defaults(report=_baselines, seeds=(1, 2, 3))

    ablation = add_table("ipal-ablation", "IPAL's Tables 2 and 3.", ONE_VS_REST)
    ablation.set_defaults(report=_ablation, variants=tuple(ATTENTION_VARIANTS), keep_runs=True)
    attention = add_table("ipal-attention", "IPAL's Figures 3 and 4.")
    attention.add_argument(
        "--marked_words", default=SAMPLE_FOLDER / "marked_words.jsonl", help="By default the sample's."
    )
    attention.add_argument("--runs", nargs="+", type=Path, help="Analyse these trained models instead of training.")
    attention.set_defaults(report=_attention, variants=("self", "interactive", "ipal"))
    for table in (ablation, attention):
        table.add_argument("--variants", nargs="+", choices=tuple(ATTENTION_VARIANTS))

    selection = add_table("sde-selection", "SDE's Table II, with our controls.")
    selection.add_argument("--pools", "--pool", nargs="+", default=("explicit",))
    selection.add_argument("--fractions", nargs="+", type=float, default=(1.0,), help="Shares of the labelled pairs.")
    selection.add_argument("--selectors", nargs="+", choices=SELECTORS, default=SELECTORS[::-1])
    selection.set_defaults(report=_selection)
    levels = add_table("sde-representations", "SDE's Table IV.")
    levels.add_argument("--representations", nargs="+", choices=LEVELS, default=LEVELS)
    levels.add_argument("--word_vectors", default="glove.6B.50d", help="For the first column; a file or a name.")
    levels.set_defaults(report=_levels)
    tasks = add_table("sde-tasks", "SDE's Table III.", (*ONE_VS_REST, "4way"))
    tasks.set_defaults(report=_tasks)
    for table in (baselines, selection, levels, tasks):
        table.add_argument(
            "--keep_runs", action="store_true", help="Keep each run's folder, with a copy of the encoder."
        )
    for table in (baselines, ablation, selection, levels, tasks):
        table.add_argument("--report_only", action="store_true", help="Train nothing; report the finished runs.")
    return parser


def _complete(grid: Grid, cells: Sequence[Cell], arguments: argparse.Namespace) -> None:
    """`cells` go seed by seed, so that an interrupted experiment has whole tables."""
    unfinished = [cell for cell in cells if not grid.record(cell)]
    for cell in () if arguments.report_only else unfinished:
        grid.complete(cell)
        if not arguments.keep_runs:
            grid.discard_run(cell)


def _baselines(arguments: argparse.Namespace, flags: list[str]) -> str:
    if arguments.folds and arguments.protocol != "cv":
        raise InputError("--folds belongs to --protocol cv, which was not given.")
    folds = sorted(arguments.folds or FOLDS) if arguments.protocol == "cv" else []
    flags = [*flags, f"--encoder={arguments.encoder}"]
    flags += [f"--protocol={arguments.protocol}"] if arguments.protocol else []
    grid = SystemGrid(
        arguments.output_dir, arguments.systems, arguments.tasks, arguments.seeds, folds, flags, arguments.set
    )
    grid.fill(not arguments.report_only, arguments.keep_runs)
    return baselines_report(grid)


def _variant_cells(arguments: argparse.Namespace) -> list[Cell]:
    return [
        variant_cell(task, variant, seed)
        for seed in arguments.seeds
        for task in arguments.tasks
        for variant in arguments.variants
    ]


def _ablation(arguments: argparse.Namespace, flags: list[str]) -> str:
    grid = Grid(IpalArguments, arguments.output_dir, flags, arguments.tasks[0])
    _complete(grid, _variant_cells(arguments), arguments)
    return ablation_report(grid, arguments.tasks, arguments.variants, arguments.seeds)


def _attention(arguments: argparse.Namespace, flags: list[str]) -> str:
    if "none" in arguments.variants:
        raise InputError("The variant none has no attention to analyse. Leave it out of --variants.")
    if arguments.runs and flags:
        raise InputError(f"--runs trains nothing, so {flags[0]} has no use. Leave it out.")
    pairs = read_marked_words(arguments.marked_words)
    systems: dict[str, list[Path]] = {
        f"{number}-{run.name}": [run] for number, run in enumerate(arguments.runs or (), 1)
    }
    if not systems:
        grid = Grid(IpalArguments, arguments.output_dir, flags, arguments.tasks[0])
        for cell in _variant_cells(arguments):
            grid.complete(cell, keep_model=True)
            systems.setdefault(cell.variant, []).append(grid.run_folder(cell))
    return attention_report(systems, pairs, arguments.output_dir)


def _selection(arguments: argparse.Namespace, flags: list[str]) -> str:
    for fraction in arguments.fractions:
        check_range("fractions", fraction, 0.0001, 1)
    grid = Grid(SdeArguments, arguments.output_dir, flags, arguments.tasks[0])
    axes = (arguments.pools, arguments.fractions, arguments.selectors, arguments.tasks, arguments.seeds)
    for pool, task in () if arguments.report_only else product(arguments.pools, arguments.tasks):
        if not grid.check_pool(pool, task):
            raise InputError(
                f"Expected pairs to select from in the pool {pool}, found none. Give another with --pools."
            )
    _complete(grid, selection_cells(*axes), arguments)
    return selection_report(grid, *axes)


def _levels(arguments: argparse.Namespace, flags: list[str]) -> str:
    grid = Grid(SdeArguments, arguments.output_dir, flags, arguments.tasks[0])
    levels, vectors = arguments.representations, arguments.word_vectors
    cells = [
        level_cell(level, task, seed, vectors)
        for seed in arguments.seeds
        for task in arguments.tasks
        for level in levels
    ]
    _complete(grid, cells, arguments)
    return levels_report(grid, levels, arguments.tasks, arguments.seeds, vectors)


def _tasks(arguments: argparse.Namespace, flags: list[str]) -> str:
    grid = Grid(SdeArguments, arguments.output_dir, flags, arguments.tasks[0])
    for task in () if arguments.report_only else arguments.tasks:
        grid.check_pool(grid.arguments.pool, task)
    _complete(grid, [task_cell(grid, task, seed) for seed in arguments.seeds for task in arguments.tasks], arguments)
    return tasks_report(grid, arguments.tasks, arguments.seeds)


def main(argv: Sequence[str] | None = None) -> None:
    arguments, flags = _parser().parse_known_args(argv)
    for flag in flags:
        if hasattr(arguments, plural := _VARIED.get(flag.partition("=")[0], "")):
            raise InputError(f"An experiment sets {flag} for each of its runs. Use --{plural}.")
    for name, values in vars(arguments).items():
        if isinstance(values, list) and name not in ("runs", "set"):
            setattr(arguments, name, list(dict.fromkeys(values)))
    report = arguments.report(arguments, flags)
    write_text(arguments.output_dir / f"{arguments.table}.md", report)
    print(report, end="")


if __name__ == "__main__":
    run_script(main)
