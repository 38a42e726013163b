"""Table II of the SDE paper, with our controls: does selecting from a pool help?"""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from dataset_scripts.errors import InputError
from train_scripts.experiments.grid import Cell, Grid
from train_scripts.experiments.markdown import markdown_table, plain_name
from train_scripts.experiments.scores import PAPER_NOTE, difference, heading, is_papers_setting, score_text

# Four-way test macro-F1 on PDTB-2 with its BLLIP pool: Zhou et al. (2020), Table III. Our copy has lost Table II.
_PAPER = 51.16


def _cell(pool: str, fraction: float, selector: str, task: str, seed: int) -> Cell:
    flags = (f"--selector={selector}", f"--train_fraction={fraction}")
    if selector == "none":  # It serves every pool.
        return Cell(task, f"{fraction:g}-none", seed, flags)
    return Cell(task, f"{fraction:g}-{plain_name(Path(pool).name)}-{selector}", seed, flags, pool)


def selection_cells(
    pools: Sequence[str],
    fractions: Sequence[float],
    selectors: Sequence[str],
    tasks: Sequence[str],
    seeds: Sequence[int],
) -> list[Cell]:
    if len({plain_name(Path(pool).name) for pool in pools}) < len(pools):
        raise InputError(f"Expected --pools with different last names, which name the runs; found {', '.join(pools)}.")
    cells = (
        _cell(pool, fraction, selector, task, seed)
        for seed in seeds
        for task in tasks
        for fraction in fractions
        for pool in pools
        for selector in selectors
    )
    return list(dict.fromkeys(cells))


def selection_report(
    grid: Grid,
    pools: Sequence[str],
    fractions: Sequence[float],
    selectors: Sequence[str],
    tasks: Sequence[str],
    seeds: Sequence[int],
) -> str:
    parts = [
        heading(grid, tasks[0], seeds)
        + " A difference has its 95% paired bootstrap interval over relations, which leaves out the seeds' spread."
        + " `selected` is the share of the pool in each seed's last selection."
    ]
    for task in tasks:
        for pool in pools:
            for fraction in fractions:
                cells = {name: [_cell(pool, fraction, name, task, seed) for seed in seeds] for name in selectors}
                parts += [
                    f"## {task}: pool {plain_name(Path(pool).name)}, {100 * fraction:g}% of the labelled pairs",
                    *_section(grid, cells),
                ]
                if task == "4way" and fraction == 1 and is_papers_setting(grid, task, grid.splits[-1]):
                    parts.append(f"With its selector and its BLLIP pool, the paper reports {_PAPER}. {PAPER_NOTE}")
    return "\n\n".join(parts) + "\n"


def _section(grid: Grid, cells: dict[str, list[Cell]]) -> list[str]:
    split = grid.splits[-1]
    gains = {
        name: difference(grid, split, runs, cells.get("none", [])) for name, runs in cells.items() if name != "none"
    }
    rows = []
    for name, runs in cells.items():
        shares = [record.get("share_selected", 0) for run in runs if (record := grid.record(run))]
        gain = gains.get(name)
        rows.append(
            [
                name,
                *(score_text(grid, each, runs) for each in grid.splits),
                "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * x for x in (gain.difference, *gain.interval)))
                if gain
                else "",
                ", ".join(f"{share:.0%}" for share in shares) if len(set(shares)) > 1 else f"{mean(shares or [0]):.0%}",
            ]
        )
    table = markdown_table(["selector", *grid.splits, f"minus none, {split}", "selected"], rows)
    if not any(gains.values()):
        return [table]
    better = [name for name, gain in gains.items() if gain and gain.interval[0] > 0]
    worse = [name for name, gain in gains.items() if gain and gain.interval[1] < 0]
    finding = f"Clearly above `none`: {', '.join(better)}." if better else "No selector is clearly above `none`."
    return [table, finding + (f" Clearly below: {', '.join(worse)}." if worse else "")]
