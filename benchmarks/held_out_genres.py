"""Does the best recipe's gain over class-weighted plain fine-tuning hold on genres that neither has seen?

    python -m benchmarks.held_out_genres --output_dir DIR

Run it again to resume. Other flags go to every run. The test split is not scored.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from dataset_scripts.corpus import EXCLUDED_GENRE, Example
from dataset_scripts.errors import InputError
from dataset_scripts.sources import digest_of
from train_scripts.arguments import DEFAULT_ENCODER
from train_scripts.command_line import RECIPES
from train_scripts.console import run_script
from train_scripts.experiments.grid import Cell
from train_scripts.experiments.markdown import markdown_table, markdown_text
from train_scripts.experiments.scores import difference, score_text
from train_scripts.experiments.settings import without_path
from train_scripts.experiments.systems import SystemGrid, add_system_flags

NON_COMMERCIAL = yaml.safe_load((RECIPES / "without_non_commercial.yaml").read_bytes())["exclude_genres"]
_BASELINE, _BEST = "plain_weighted", "best"
_HELD_OUT = "held_out"
_PARTS = {_HELD_OUT: "excluded genres, train and dev", "dev": "kept genres, dev"}


class _HeldOutGrid(SystemGrid):
    """Scores one more split: what `--exclude_genres` took out of train and dev."""

    def examples(self, cell: Cell, split: str) -> list[Example]:
        if split != _HELD_OUT:
            return super().examples(cell, split)
        corpus = self.corpus(cell.task)
        excluded = [relation for relation, why in corpus.skipped if why == EXCLUDED_GENRE]
        if not excluded:
            raise InputError(
                "Expected usable relations of the excluded genres in train or dev, found none. Name others."
            )
        return [Example(relation, corpus.task.gold_labels(relation)) for relation in excluded]

    def _identity(self, cell: Cell) -> dict[str, Any]:
        rows = ((each.relation.arg1, each.relation.arg2, each.labels) for each in self.examples(cell, _HELD_OUT))
        return super()._identity(cell) | {"held_out_digest": digest_of(rows)}


def _row(grid: SystemGrid, split: str) -> list[str]:
    baseline, best = ([grid.cell(grid.tasks[0], name, seed) for seed in grid.seeds] for name in (_BASELINE, _BEST))
    row = [_PARTS[split], f"{len(grid.examples(best[0], split)):,}"]
    row += [score_text(grid, split, cells) for cells in (baseline, best)]
    if not (gain := difference(grid, split, best, baseline)):
        return [*row, "", ""]
    points = "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * value for value in (gain.difference, *gain.interval)))
    return [*row, points, f"{gain.p_randomisation:.4f}"]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--data", default="gdtb")
    parser.add_argument("--output_dir", type=Path, required=True)
    parser.add_argument("--exclude_genres", nargs="+", default=NON_COMMERCIAL, metavar="NAME")
    parser.add_argument("--task", choices=("4way", "level2", "labels"), default="4way")
    parser.add_argument("--seeds", "--seed", nargs="+", type=int, default=(1, 2, 3))
    add_system_flags(parser, DEFAULT_ENCODER)
    parser.add_argument("--keep_runs", action="store_true", help="Keep each run's folder.")
    parser.add_argument("--report_only", action="store_true", help="Train nothing; report the finished runs.")
    arguments, flags = parser.parse_known_args(argv)

    overrides, seeds = arguments.set, list(dict.fromkeys(arguments.seeds))
    names = {flag.partition("=")[0].replace("-", "_") for flag in flags}
    if arguments.encoder == DEFAULT_ENCODER and "__learning_rate" not in names:
        # The plain recipe's rate suits a base-size encoder, and would make too weak a baseline of this one.
        overrides = [f"{_BASELINE}.learning_rate=1e-4", *overrides]
    flags += [f"--data={arguments.data}", f"--encoder={arguments.encoder}", "--dev_only"]
    flags += ["--exclude_genres", *arguments.exclude_genres]
    grid = _HeldOutGrid(arguments.output_dir, (_BASELINE, _BEST), [arguments.task], seeds, (), flags, overrides)
    grid.splits = list(_PARTS)
    grid.examples(grid.cell(arguments.task, _BEST, seeds[0]), _HELD_OUT)  # Refuses an empty one before any training.
    grid.fill(not arguments.report_only, arguments.keep_runs)

    header = ["scored on", "relations", _BASELINE, _BEST, "difference", "p"]
    print(markdown_table(header, [_row(grid, split) for split in _PARTS]), end="\n\n")
    print(
        markdown_text(
            f"Macro-F1 ({arguments.task}) on {without_path(arguments.data)} over {without_path(arguments.encoder)}, "
            f"trained without {', '.join(arguments.exclude_genres)}; seeds {', '.join(map(str, seeds))}. "
            "A difference has its 95% paired bootstrap interval over relations, which leaves out the seeds' spread; "
            "p is by approximate randomisation. The kept genres' dev also chose the epoch."
        )
    )


if __name__ == "__main__":
    run_script(main)
