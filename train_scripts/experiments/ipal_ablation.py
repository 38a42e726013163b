"""Tables 2 and 3 of the IPAL paper: the attention variants, and whether their differences are significant."""

from collections.abc import Sequence

from dataset_scripts.tasks import ONE_VS_REST
from idrr.significance import holm
from train_scripts.experiments.grid import Cell, Grid
from train_scripts.experiments.markdown import markdown_table
from train_scripts.experiments.scores import difference, heading, is_papers_setting, score_text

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


def variant_cell(task: str, variant: str, seed: int) -> Cell:
    return Cell(task, variant, seed, (f"--attention={variant}",))


def ablation_report(grid: Grid, tasks: Sequence[str], variants: Sequence[str], seeds: Sequence[int]) -> str:
    cells = {(task, name): [variant_cell(task, name, seed) for seed in seeds] for task in tasks for name in variants}
    parts = [heading(grid, tasks[0], seeds)]
    for split in grid.splits:
        rows = [[name, *(_score(grid, split, cells[task, name]) for task in tasks)] for name in variants]
        parts += [f"## Scores on {split}", markdown_table(["attention", *tasks], rows)]

    pairs = [(a, b) for a in variants if a in PROPOSED for b in variants if b not in PROPOSED]
    tested = {
        (a, b, task): outcome
        for a, b in pairs
        for task in tasks
        if (outcome := difference(grid, grid.splits[-1], cells[task, a], cells[task, b]))
    }
    if tested:
        corrected = holm([outcome.p_randomisation for outcome in tested.values()])
        text = {
            key: f"{100 * outcome.difference:+.1f} (p {outcome.p_randomisation:.3f}, {after:.2f})"
            for (key, outcome), after in zip(tested.items(), corrected, strict=True)
        }
        rows = [[f"{a} − {b}", *(text.get((a, b, task), "") for task in tasks)] for a, b in pairs]
        parts += [
            f"## Differences on {grid.splits[-1]}",
            "In brackets, the two-sided p-value by approximate randomisation, and the same after Holm's correction "
            f"for all {len(tested)}. Significant at 0.05 after correction: {sum(p < 0.05 for p in corrected)}.",
            markdown_table(["comparison", *tasks], rows),
        ]
    return "\n\n".join(parts) + "\n"


def _score(grid: Grid, split: str, cells: Sequence[Cell]) -> str:
    text, task = score_text(grid, split, cells), cells[0].task
    encoder = "GloVe" if grid.arguments.word_vectors else "BERT"
    if (
        task in ONE_VS_REST
        and is_papers_setting(grid, task, split)
        and (figures := _PAPER[encoder].get(cells[0].variant))
    ):
        text += f" (paper, {encoder}: {figures[ONE_VS_REST.index(task)]:.2f})"
    return text
