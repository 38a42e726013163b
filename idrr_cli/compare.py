"""Test whether one system's saved predictions differ significantly from another's."""

import argparse
import json
from dataclasses import asdict
from typing import Any

from dataset_scripts.options import CorpusOptions, pick
from idrr_cli import shared

_TESTS = ("p_bootstrap", "p_randomisation")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    runs: dict[str, Any] = {"nargs": "+", "required": True, "metavar": "RUN"}
    parser.add_argument("--a", action="extend", help="One system: a run or prediction file for each seed.", **runs)
    parser.add_argument("--b", action="append", help="Another system. Repeat --b to compare --a with several.", **runs)
    parser.add_argument("--data", help="The corpus, for prediction files that hold only `id` and `label`.")
    parser.add_argument("--split", default="test", help="By default test.")
    parser.add_argument(
        "--metric", choices=("macro_f1", "accuracy", "f1"), help="By default macro_f1; f1 for one-vs-rest."
    )
    shared.add_scoring(parser)
    parser.add_argument("--resamples", type=int, default=10_000, help="For each test; 10,000 by default.")
    parser.add_argument("--seed", type=int, default=0, help="Of the resampling.")
    parser.add_argument("--json", action="store_true", help="Print JSON, with scores from 0 to 1.")
    shared.add_options(parser, CorpusOptions)


def run(arguments: argparse.Namespace) -> None:
    from dataset_scripts.corpus import read_corpus
    from idrr.saved_predictions import align
    from idrr.significance import choose_metric, compare, holm

    corpus = read_corpus(arguments.data, pick(CorpusOptions, vars(arguments))) if arguments.data else None
    aligned = align([source for system in (arguments.a, *arguments.b) for source in system], arguments.split, corpus)
    task = aligned.task
    name = arguments.metric or ("f1" if task.positive else "macro_f1")
    metric = choose_metric(name, task.labels, task.positive, arguments.macro_over)

    rows = []
    for system in arguments.b:
        a, b = ([aligned.predicted[source] for source in sources] for sources in (arguments.a, system))
        outcome = compare(
            aligned.gold, a, b, task.labels, metric, arguments.multi_sense, arguments.resamples, arguments.seed
        )
        rows.append({"a_runs": arguments.a, "b_runs": system, **asdict(outcome)})
    for test in _TESTS:
        for row, corrected in zip(rows, holm([row[test] for row in rows]), strict=True):
            row[f"{test}_corrected"] = corrected
    report = {"split": arguments.split, "n": len(aligned.gold), "metric": name, "multi_sense": arguments.multi_sense}
    report["comparisons"] = rows
    print(json.dumps(report, indent=2, ensure_ascii=False) if arguments.json else _format(report))


def _format(report: dict[str, Any]) -> str:
    from dataset_scripts.text_table import text_table
    from idrr.significance import mean_and_spread

    rows = report["comparisons"]
    table: list[list[Any]] = [["b", "runs", "score", "a - b", "95% interval", "p (bootstrap)", "p (randomisation)"]]
    for row in rows:
        interval = " to ".join(f"{100 * end:+.1f}" for end in row["interval"])
        cells = [
            row["b_runs"][0],
            len(row["b"]),
            mean_and_spread(row["b"]),
            f"{100 * row['difference']:+.1f}",
            interval,
        ]
        table.append(cells + [f"{row[f'{test}_corrected']:.4f}" for test in _TESTS])
    correction = f", with Holm's correction for {len(rows)} comparisons" if len(rows) > 1 else ""
    return (
        f"{report['metric']} on {report['n']:,} relations, convention {report['multi_sense']}\n"
        f"a: {mean_and_spread(rows[0]['a'])} over {len(rows[0]['a'])} run(s)\n\n{text_table(table)}\n\n"
        f"Two-sided p-values{correction}. They allow for the choice of relations, not of seeds."
    )
