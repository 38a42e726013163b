"""Tables 2 and 3 of the IPAL paper: the attention variants, and whether their differences are significant."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dataset_scripts.tasks import ONE_VS_REST, is_pdtb2
from idrr.scoring import score
from idrr.significance import choose_metric, compare, holm, mean_and_spread
from train_scripts.experiments.grid import Cell, Grid
from train_scripts.experiments.markdown import markdown_table

PROPOSED = ("ipal", "ipal_multihead")
# Test F1 on PDTB-2 under the Ji split, in the order of ONE_VS_REST: Ruan et al. (2020), Tables 2 and 4.
_PAPER = {
    "GloVe": {
        "none": (33.33, 50.75, 67.84, 29.81),
        "self": (35.43, 52.26, 68.47, 35.99),
        "multihead": (33.40, 53.19, 70.68, 31.42),
        "interactive": (36.67, 52.25, 69.22, 33.69),
        "ipal": (37.09, 54.21, 70.86, 37.56),
        "ipal_multihead": (31.85, 52.37, 71.46, 27.00),
    },
    # Our copy of the paper has lost the rows of `interactive` and `ipal`.
    "BERT": {
        "none": (41.14, 55.67, 73.39, 35.34),
        "self": (45.45, 57.58, 74.94, 34.51),
        "multihead": (45.00, 57.95, 75.08, 37.16),
        "ipal_multihead": (46.75, 59.56, 75.83, 39.35),
    },
}


def ablation_report(grid: Grid, tasks: Sequence[str], variants: Sequence[str], seeds: Sequence[int]) -> str:
    corpus = grid.corpus(tasks[0])
    splits = ["dev"] if grid.arguments.dev_only or "test" not in corpus.splits else ["dev", "test"]
    runs = {
        (split, task, variant): [run for seed in seeds if (run := grid.predicted(Cell(task, variant, seed), split))]
        for split in splits
        for task in tasks
        for variant in variants
    }
    parts = [
        f"F1 of the class for one-vs-rest tasks, otherwise macro-F1. Protocol {corpus.protocol_name}, convention "
        f"{grid.arguments.multi_sense}; mean ± standard deviation over {len(seeds)} seed(s)."
    ]
    for split in splits:
        rows = [
            [variant, *(_cell(grid, split, task, variant, runs[split, task, variant], len(seeds)) for task in tasks)]
            for variant in variants
        ]
        parts += [f"## Scores on {split}", markdown_table(["attention", *tasks], rows)]

    pairs = [(a, b) for a in variants if a in PROPOSED for b in variants if b not in PROPOSED]
    tested = {
        (a, b, task): _test(grid, splits[-1], task, runs[splits[-1], task, a], runs[splits[-1], task, b])
        for a, b in pairs
        for task in tasks
        if runs[splits[-1], task, a] and runs[splits[-1], task, b]
    }
    if tested:
        corrected = holm([p for _, p in tested.values()])
        text = {
            key: f"{100 * difference:+.1f} (p {p:.3f}, {after:.2f})"
            for (key, (difference, p)), after in zip(tested.items(), corrected, strict=True)
        }
        rows = [[f"{a} − {b}", *(text.get((a, b, task), "") for task in tasks)] for a, b in pairs]
        parts += [
            f"## Differences on {splits[-1]}",
            "In brackets, the two-sided p-value by approximate randomisation, and the same after Holm's correction "
            f"for all {len(tested)}. Significant at 0.05 after correction: {int(np.less(corrected, 0.05).sum())}.",
            markdown_table(["comparison", *tasks], rows),
        ]
    return "\n\n".join(parts) + "\n"


def _cell(grid: Grid, split: str, task: str, variant: str, runs: list[list[str]], planned: int) -> str:
    if not runs:
        return "not run"
    corpus = grid.corpus(task)
    gold = [example.labels for example in corpus.splits[split]]
    settings: dict[str, Any] = {"multi_sense": grid.arguments.multi_sense, "positive": corpus.task.positive}
    reports = [score(gold, run, corpus.task.labels, resamples=0, **settings) for run in runs]
    text = mean_and_spread([report.get("f1", report["macro_f1"]) for report in reports])
    if len(runs) < planned:
        text += f" ({len(runs)} of {planned} seeds)"
    source = corpus.source
    if (
        split == "test"
        and task in ONE_VS_REST
        and corpus.protocol == "ji"
        and is_pdtb2(source.relations, source.format)
    ):
        encoder = "GloVe" if getattr(grid.arguments, "word_vectors", None) else "BERT"
        if figures := _PAPER[encoder].get(variant):
            text += f" (paper, {encoder}: {figures[ONE_VS_REST.index(task)]:.2f})"
    return text


def _test(grid: Grid, split: str, task: str, a: list[list[str]], b: list[list[str]]) -> tuple[float, float]:
    corpus = grid.corpus(task)
    labels, positive = corpus.task.labels, corpus.task.positive
    metric = choose_metric("f1" if positive else "macro_f1", labels, positive)
    outcome = compare(
        [example.labels for example in corpus.splits[split]], a, b, labels, metric, grid.arguments.multi_sense
    )
    return outcome.difference, outcome.p_randomisation
