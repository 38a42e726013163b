"""Reproduce a paper's tables or figures on any data. Run it again to resume. Other flags go to every training run."""

import argparse
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from dataset_scripts.errors import InputError
from dataset_scripts.sources import SAMPLE_FOLDER
from dataset_scripts.storage import write_text
from dataset_scripts.tasks import ONE_VS_REST, TASKS
from idrr.attention_analysis import read_marked_words
from modeling_ipal.configuration_ipal import ATTENTION_VARIANTS
from train_scripts.console import run_script
from train_scripts.experiments.grid import Cell, Grid
from train_scripts.experiments.ipal_ablation import ablation_report
from train_scripts.experiments.ipal_attention import attention_report

# The flag of a single run, and the experiment's flag that takes its place.
_VARIED = {"--task": "--tasks", "--attention": "--variants", "--seed": "--seeds"}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    tables = parser.add_subparsers(dest="table", required=True, metavar="TABLE")
    ablation = tables.add_parser("ipal-ablation", help="IPAL's Tables 2 and 3.", allow_abbrev=False)
    ablation.add_argument("--report_only", action="store_true", help="Train nothing; report the finished runs.")
    ablation.set_defaults(report=_ablation, tasks=ONE_VS_REST, variants=tuple(ATTENTION_VARIANTS))
    attention = tables.add_parser("ipal-attention", help="IPAL's Figures 3 and 4.", allow_abbrev=False)
    attention.add_argument(
        "--marked_words", default=SAMPLE_FOLDER / "marked_words.jsonl", help="By default the sample's."
    )
    attention.add_argument("--runs", nargs="+", type=Path, help="Analyse these trained models instead of training.")
    attention.set_defaults(report=_attention, tasks=("4way",), variants=("self", "interactive", "ipal"))
    for table in (ablation, attention):
        table.add_argument("--output_dir", type=Path, required=True)
        table.add_argument("--tasks", nargs="+", choices=TASKS)
        table.add_argument("--variants", nargs="+", choices=tuple(ATTENTION_VARIANTS))
        table.add_argument("--seeds", nargs="+", type=int, default=(42,))
    return parser


def _cells(arguments: argparse.Namespace) -> list[Cell]:
    """Seed by seed, so that an interrupted experiment has whole tables."""
    return [
        Cell(task, variant, seed)
        for seed in arguments.seeds
        for task in arguments.tasks
        for variant in arguments.variants
    ]


def _ablation(arguments: argparse.Namespace, flags: list[str]) -> str:
    grid = Grid(arguments.output_dir, flags)
    unfinished = [cell for cell in _cells(arguments) if not grid.record(cell)]
    for cell in () if arguments.report_only else unfinished:
        grid.complete(cell)
    return ablation_report(grid, arguments.tasks, arguments.variants, arguments.seeds)


def _attention(arguments: argparse.Namespace, flags: list[str]) -> str:
    if not find_spec("matplotlib"):
        raise InputError("The figures need matplotlib. Install it, or idrr's `plots` extra.")
    if "none" in arguments.variants:
        raise InputError("The variant none has no attention to analyse. Leave it out of --variants.")
    if arguments.runs and flags:
        raise InputError(f"--runs trains nothing, so {flags[0]} has no use. Leave it out.")
    pairs = read_marked_words(arguments.marked_words)
    systems: dict[str, list[Path]] = {
        f"{number}-{run.name}": [run] for number, run in enumerate(arguments.runs or (), 1)
    }
    if not systems:
        grid = Grid(arguments.output_dir, flags)
        for cell in _cells(arguments):
            grid.complete(cell, keep_model=True)
            systems.setdefault(cell.attention, []).append(grid.run_folder(cell))
    return attention_report(systems, pairs, arguments.output_dir)


def main(argv: Sequence[str] | None = None) -> None:
    arguments, flags = _parser().parse_known_args(argv)
    for flag in flags:
        if plural := _VARIED.get(flag.partition("=")[0]):
            raise InputError(f"An experiment sets {flag} for each of its runs. Use {plural}.")
    for name in ("tasks", "variants", "seeds"):
        setattr(arguments, name, list(dict.fromkeys(getattr(arguments, name))))
    report = arguments.report(arguments, flags)
    write_text(arguments.output_dir / f"{arguments.table}.md", report)
    print(report, end="")


if __name__ == "__main__":
    run_script(main)
