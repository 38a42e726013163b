"""The table of baselines for a paper, as Markdown, CSV and LaTeX."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import mean, stdev
from typing import Any

from dataset_scripts.splits import FOLDS
from dataset_scripts.storage import atomic_path, write_text
from dataset_scripts.tables.writing import write_rows
from dataset_scripts.tasks import ONE_VS_REST
from idrr.significance import mean_and_spread
from train_scripts.experiments.latex import latex_table
from train_scripts.experiments.markdown import markdown_table, markdown_text
from train_scripts.experiments.scores import reports_of
from train_scripts.experiments.settings import without_path
from train_scripts.experiments.systems import SYSTEMS, SystemGrid

_TASKS = {"4way": "Level 1", "level2": "Level 2", "labels": "Own labels"}
_TASKS |= {task: f"{task.capitalize()} vs. rest" for task in ONE_VS_REST}
_METRICS = {"macro_f1": "macro-F1", "f1": "F1", "accuracy": "accuracy"}
_CONVENTIONS = {"any": "any gold sense counts", "first": "only the first gold sense counts"}
# The caption gives these in words, or they change no score.
_UNSTATED = ("data", "encoder", "protocol", "multi_sense", "dev_only", "disable_tqdm", "cpu_threads")


@dataclass(frozen=True)
class Entry:
    """One system on one task and split."""

    by_seed: dict[str, list[float]]
    """For each metric, the mean over folds of each seed that has finished them all."""
    seeds: int
    finished_runs: int
    runs: int

    def text(self, metric: str) -> str:
        if not (scores := self.by_seed[metric]):
            return f"unfinished ({self.finished_runs} of {self.runs} runs)" if self.finished_runs else "not run"
        return mean_and_spread(scores) + (f" ({len(scores)} of {self.seeds} seeds)" if len(scores) < self.seeds else "")


def _metrics(task: str) -> tuple[str, str]:
    return "f1" if task in ONE_VS_REST else "macro_f1", "accuracy"


def _entry(grid: SystemGrid, split: str, task: str, system: str) -> Entry:
    seeds = [
        [report for fold in grid.folds for report in reports_of(grid, split, [grid.cell(task, system, seed, fold)])]
        for seed in grid.seeds
    ]
    whole = [reports for reports in seeds if len(reports) == len(grid.folds)]
    by_seed = {name: [mean(report[name] for report in reports) for reports in whole] for name in _metrics(task)}
    return Entry(by_seed, len(seeds), sum(map(len, seeds)), len(seeds) * len(grid.folds))


def _protocol(grid: SystemGrid) -> str:
    if grid.folds == [None]:
        return grid.corpus(grid.tasks[0]).protocol_name
    if len(grid.folds) == len(FOLDS):
        return f"cv (all {len(FOLDS)} folds)"
    return f"cv (only fold{'s' * (len(grid.folds) > 1)} {', '.join(map(str, grid.folds))} of {len(FOLDS)})"


def _stated(flags: Sequence[str]) -> str:
    words, is_stated = [], True
    for flag in flags:
        name, equals, value = flag.partition("=")
        if flag.startswith("--"):
            key = name[2:].replace("-", "_")
            is_stated = key not in _UNSTATED and not key.startswith(("hub_", "logging_"))
        if is_stated:
            words.append(name + equals + without_path(value) if flag.startswith("--") else without_path(flag))
    return " ".join(words)


def _facts(grid: SystemGrid) -> dict[str, str]:
    flags = {"all": _stated(grid.flags)} | {system: _stated(own) for system, own in grid.own_flags.items()}
    return {
        "corpus": without_path(grid.arguments.data),
        "protocol": _protocol(grid),
        "convention": grid.arguments.multi_sense,
        "encoder": without_path(grid.arguments.encoder),
        "seeds": ", ".join(map(str, grid.seeds)),
        "flags": "; ".join(f"for {name}: {text}" for name, text in flags.items() if text),
    }


def _caption(grid: SystemGrid, facts: dict[str, str], split: str) -> str:
    parts = [
        f"Scores in percent on the {split} split of {facts['corpus']}, protocol {facts['protocol']}.",
        f"Convention {facts['convention']}: {_CONVENTIONS[facts['convention']]}.",
        "Macro-F1 averages the classes that have gold relations.",
        f"Encoder {facts['encoder']}.",
    ]
    if len(grid.folds) > 1:
        parts.append("A seed's score is the unweighted mean of its folds' scores, and counts only when it has all.")
    if len(grid.seeds) > 1:
        parts.append(f"Mean ± sample standard deviation over seeds {facts['seeds']}.")
    else:
        parts.append(f"One seed ({facts['seeds']}), so no deviation is given.")
    if "sde" in grid.systems:
        cells = [grid.cell(*key) for key in product(grid.tasks, ["sde"], grid.seeds, grid.folds)]
        records = [record for cell in cells if (record := grid.record(cell))]
        if records and not any("share_selected" in record for record in records):
            parts.append("SDE was trained without selecting from a pool.")
    return " ".join([*parts, f"Flags {facts['flags']}."] if facts["flags"] else parts)


def _csv_rows(entries: dict[tuple[str, str, str], Entry]) -> Iterator[dict[str, Any]]:
    for (split, task, system), entry in entries.items():
        for metric, scores in entry.by_seed.items():
            yield {
                "split": split,
                "task": task,
                "system": system,
                "metric": metric,
                "mean": round(100 * mean(scores), 2) if scores else None,
                "deviation": round(100 * stdev(scores), 2) if len(scores) > 1 else None,
                "finished_seeds": len(scores),
                "finished_runs": entry.finished_runs,
                "runs": entry.runs,
            }


def baselines_report(grid: SystemGrid) -> str:
    """Writes the CSV and LaTeX files, and returns the Markdown."""
    entries = {key: _entry(grid, *key) for key in product(grid.splits, grid.tasks, grid.systems)}
    facts = _facts(grid)
    captions = {split: _caption(grid, facts, split) for split in grid.splits}
    groups = [(_TASKS[task], [_METRICS[metric] for metric in _metrics(task)]) for task in grid.tasks]
    header = ["System", *(f"{heading} {name}" for heading, names in groups for name in names)]
    markdown, latex = [], [r"% Needs \usepackage{booktabs}."]
    for split, caption in captions.items():
        rows = [
            [
                SYSTEMS[system].title,
                *(entries[split, task, system].text(metric) for task in grid.tasks for metric in _metrics(task)),
            ]
            for system in grid.systems
        ]
        markdown += [f"## Scores on {split}", markdown_table(header, rows), markdown_text(caption)]
        latex.append(latex_table(caption, groups, rows))
    write_text(grid.folder / "baselines.tex", "\n\n".join(latex) + "\n")
    # Spreadsheets need the byte-order mark to read UTF-8.
    with atomic_path(grid.folder / "baselines.csv") as path, path.open("w", encoding="utf-8-sig", newline="") as stream:
        write_rows((row | facts | {"caption": captions[row["split"]]} for row in _csv_rows(entries)), stream, "csv")
    return "\n\n".join(markdown) + "\n"
