"""Scores and paired differences from an experiment's records. `cells` are the seeds of one configuration."""

from collections.abc import Sequence
from typing import Any

from dataset_scripts.tasks import is_pdtb2
from idrr.scoring import score
from idrr.significance import Comparison, choose_metric, compare, mean_and_spread
from train_scripts.experiments.grid import Cell, Grid

PAPER_NOTE = "The paper's figures are over BERT-base, on PDTB-2 under the Ji split."


def heading(grid: Grid, task: str, seeds: Sequence[int]) -> str:
    return (
        f"F1 of the class for one-vs-rest tasks, otherwise macro-F1. Protocol {grid.corpus(task).protocol_name}, "
        f"convention {grid.arguments.multi_sense}; mean ± standard deviation over {len(seeds)} seed(s)."
    )


def is_papers_setting(grid: Grid, task: str, split: str) -> bool:
    corpus = grid.corpus(task)
    return split == "test" and corpus.protocol == "ji" and is_pdtb2(corpus.source.relations, corpus.source.format)


def _finished(grid: Grid, split: str, cells: Sequence[Cell]) -> list[list[str]]:
    return [run for cell in cells if (run := grid.predicted(cell, split))]


def reports_of(grid: Grid, split: str, cells: Sequence[Cell]) -> list[dict[str, Any]]:
    gold = [example.labels for example in grid.examples(cells[0], split)]
    task = grid.corpus(cells[0].task, cells[0].fold).task
    return [
        score(gold, run, task.labels, resamples=0, multi_sense=grid.arguments.multi_sense, positive=task.positive)
        for run in _finished(grid, split, cells)
    ]


def score_text(grid: Grid, split: str, cells: Sequence[Cell]) -> str:
    if not (reports := reports_of(grid, split, cells)):
        return "not run"
    text = mean_and_spread([report.get("f1", report["macro_f1"]) for report in reports])
    return text + (f" ({len(reports)} of {len(cells)} seeds)" if len(reports) < len(cells) else "")


def difference(grid: Grid, split: str, a: Sequence[Cell], b: Sequence[Cell]) -> Comparison | None:
    """Over the seeds that both sides have finished."""
    pairs = [pair for pair in zip(a, b, strict=False) if all(map(grid.record, pair))]
    if not pairs:
        return None
    corpus = grid.corpus(a[0].task, a[0].fold)
    labels, positive = corpus.task.labels, corpus.task.positive
    metric = choose_metric("f1" if positive else "macro_f1", labels, positive)
    first, second = (_finished(grid, split, side) for side in zip(*pairs, strict=True))
    gold = [example.labels for example in grid.examples(a[0], split)]
    return compare(gold, first, second, labels, metric, grid.arguments.multi_sense)
