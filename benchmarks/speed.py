"""Prediction against the transformers pipeline, and training against a stock Trainer, on the same weights.

python -m benchmarks.speed --models runs/minilm default [--data gdtb] [--train_share 0.2]
"""

import argparse
import multiprocessing
import os
import platform
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

SYSTEMS = {"pipeline": "Pipeline, batch size 32", "float32": "idrr", "int8": "idrr `--int8`"}


def in_new_process(task: Callable[..., Any], *arguments: Any) -> Any:
    """So that no system inherits another's imports, caches, threads or memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(task, *arguments).result()


def print_header(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def report_prediction(model: str, corpus: Any, arguments: argparse.Namespace, peaks: dict[str, float]) -> None:
    from benchmarks.speed_prediction import measure
    from idrr.scoring import score

    examples = corpus.split(arguments.split)[: arguments.pairs]
    pairs = [(example.relation.arg1, example.relation.arg2) for example in examples]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["IDRR_CACHE"] = cache
        cold = in_new_process(measure, "int8", model, pairs, 0, time.time())
        runs = {name: in_new_process(measure, name, model, pairs, arguments.repeats, time.time()) for name in SYSTEMS}

    print(f"\n### {model}: {len(pairs):,} pairs of {arguments.split}")
    columns = ("Pairs a second", "Times the pipeline", "Same label", "Macro-F1", "Share of peak")
    print_header("", *columns, "Start-up", "One pair", "Peak memory")
    pipeline, gold = runs["pipeline"], [example.labels for example in examples]
    for name, run in runs.items():
        same = sum(ours == theirs for ours, theirs in zip(run.labels, pipeline.labels, strict=True))
        print_row(
            SYSTEMS[name],
            f"{len(pairs) / run.seconds:.1f}",
            f"{pipeline.seconds / run.seconds:.2f}",
            f"{same / len(pairs):.1%}",
            f"{100 * score(gold, run.labels, corpus.task.labels, resamples=0)['macro_f1']:.1f}",
            f"{runs['float32'].operations / run.seconds / peaks.get(name, peaks['float32']):.0%}",
            f"{run.start_up:.1f} s",
            f"{1000 * run.latency:.0f} ms",
            f"{run.megabytes:,.0f} MB",
        )
    print(f"\nThe first start with `--int8`, which exports, takes {cold.start_up:.1f} s and {cold.megabytes:,.0f} MB.")


def report_training(models: Sequence[str], corpus: Any, share: float) -> None:
    from benchmarks.speed_training import BATCH_SIZE, time_epoch
    from train_scripts.model_inputs import labelled_share

    examples = labelled_share(corpus.split("train"), share, seed=0)
    print(f"\n### One training epoch: {len(examples):,} pairs, batch size {BATCH_SIZE}")
    print_header("", "Stock `Trainer`", "`RelationTrainer`", "Times as fast")
    for model in models:
        stock, ours = (in_new_process(time_epoch, model, examples, is_stock) for is_stock in (True, False))
        print_row(model, f"{stock:.1f} s", f"{ours:.1f} s", f"{stock / ours:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=["default"], help="IPAL runs; default is the shipped model.")
    parser.add_argument("--data", default="gdtb")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--pairs", type=int, help="Predict only the first so many pairs.")
    parser.add_argument("--repeats", type=int, default=1, help="Passes over the pairs, of which the fastest counts.")
    parser.add_argument("--train_share", type=float, default=1.0, help="The share of training pairs; 0 skips training.")
    arguments = parser.parse_args()

    # Here and not above, since every new process imports this file, and its start-up is measured.
    import torch

    from benchmarks.speed_peak import peak_rates
    from dataset_scripts.corpus import read_corpus
    from dataset_scripts.options import CorpusOptions

    corpus, peaks = read_corpus(arguments.data, CorpusOptions()), in_new_process(peak_rates)
    processor = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    rates = " and ".join(f"{rate / 1e9:.0f} in {name}" for name, rate in peaks.items())
    print(f"{Path(arguments.data).name} on {processor}, threads: {torch.get_num_threads()}.")
    print(f"Peak of matrix multiplication, in billions of operations a second: {rates}.")
    for model in arguments.models:
        report_prediction(model, corpus, arguments, peaks)
    if arguments.train_share:
        report_training(arguments.models, corpus, arguments.train_share)


if __name__ == "__main__":
    main()
