"""Tables III and IV of the SDE paper: the tasks, and the levels of representation."""

from collections.abc import Sequence

from dataset_scripts.senses import TOP_LEVEL
from idrr.significance import mean_and_spread
from train_scripts.experiments.grid import Cell, Grid
from train_scripts.experiments.markdown import markdown_table, plain_name
from train_scripts.experiments.scores import PAPER_NOTE, heading, is_papers_setting, reports_of, score_text

LEVELS = ("word_vectors", "pair", "interaction", "multi_level")
# Test F1 on PDTB-2 under the Ji split: Zhou et al. (2020), Tables III and IV.
_PAPER_TASKS = {"comparison": 40.0, "contingency": 55.04, "expansion": 71.45, "temporal": 39.52, "4way": 51.16}
_PAPER_LEVELS = {
    "word_vectors": (61.75, 13.17, 13.53, 13.64, 25.52),
    "pair": (35.43, 40.77, 68.74, 23.76, 42.18),
    "interaction": (34.18, 43.42, 69.36, 21.16, 42.03),
    "multi_level": (39.86, 45.88, 67.20, 30.77, 45.92),
}


def task_cell(grid: Grid, task: str, seed: int) -> Cell:
    selector = grid.arguments.selector
    return Cell(task, "sde", seed, pool=None if selector == "none" else grid.arguments.pool)


def tasks_report(grid: Grid, tasks: Sequence[str], seeds: Sequence[int]) -> str:
    rows = [
        [split, *(score_text(grid, split, [task_cell(grid, task, seed) for seed in seeds]) for task in tasks)]
        for split in grid.splits
    ]
    parts = [f"{heading(grid, tasks[0], seeds)} Selector {grid.arguments.selector}."]
    if is_papers_setting(grid, tasks[0], grid.splits[-1]):
        rows.append(["paper, test", *(f"{_PAPER_TASKS[task]:.2f}" if task in _PAPER_TASKS else "" for task in tasks)])
        parts.append(PAPER_NOTE)
    return "\n\n".join([*parts, markdown_table(["", *tasks], rows)]) + "\n"


def level_cell(level: str, task: str, seed: int, word_vectors: str | None) -> Cell:
    """No pool takes part, so that the representation is all that differs."""
    flags = [f"--representation={level}"]
    if level == "word_vectors":
        flags = ["--representation=pair", "--encoder=", f"--word_vectors={word_vectors}"]
    return Cell(task, level, seed, ("--selector=none", *flags))


def levels_report(
    grid: Grid, levels: Sequence[str], tasks: Sequence[str], seeds: Sequence[int], word_vectors: str | None
) -> str:
    parts, split = [heading(grid, tasks[0], seeds)], grid.splits[-1]
    for task in tasks:
        cells = {level: [level_cell(level, task, seed, word_vectors) for seed in seeds] for level in levels}
        reports = [reports_of(grid, split, runs) for runs in cells.values()]
        rows = [
            [
                f"{plain_name(label)} {name}",
                *(mean_and_spread([run["per_class"][label][key] for run in runs]) if runs else "" for runs in reports),
            ]
            for label in grid.corpus(task).task.labels
            for name, key in (("P", "precision"), ("R", "recall"), ("F1", "f1"))
        ]
        rows += [[f"Score, {each}", *(score_text(grid, each, runs) for runs in cells.values())] for each in grid.splits]
        if task == "4way" and is_papers_setting(grid, task, split):
            rows += [
                [f"paper: {name}", *(f"{_PAPER_LEVELS[level][row]:.2f}" for level in levels)]
                for row, name in enumerate([*(f"{label} F1" for label in TOP_LEVEL), "macro-F1"])
            ]
            parts.append(f"{PAPER_NOTE} Its word-vector column, given as printed, seems to have classes swapped.")
        parts += [f"## {task}, with classes on {split}", markdown_table(["", *levels], rows)]
    return "\n\n".join(parts) + "\n"
