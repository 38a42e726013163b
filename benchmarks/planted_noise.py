"""Can a selector find the clean rows? Some training pairs stay labelled, and the rest form a pool with flipped labels.

    python -m benchmarks.planted_noise --data gdtb --output_dir DIR

Run it again to resume. Other flags go to every SDE run.
"""

import argparse
import json
import random
import sys
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from dataset_scripts.corpus import Corpus, Example, read_corpus
from dataset_scripts.errors import InputError
from dataset_scripts.storage import read_json, write_json, write_json_lines
from idrr.runs import RESULTS_FILE
from idrr.significance import mean_and_spread
from train_scripts.arguments import SELECTORS, SdeArguments
from train_scripts.console import run_script
from train_scripts.experiments.markdown import markdown_table
from train_scripts.run import train

_DEFAULT_FLAGS = ["--encoder=google-bert/bert-base-uncased", "--representation=pair", "--disable_tqdm=true"]


def _write(path: Path, examples: Sequence[Example], labels: Sequence[Sequence[str]] | None = None) -> None:
    rows = (
        {"id": example.relation.id, "arg1": example.relation.arg1, "arg2": example.relation.arg2, "label": list(label)}
        for example, label in zip(examples, labels or [example.labels for example in examples], strict=True)
    )
    write_json_lines(path, rows)


def plant(corpus: Corpus, folder: Path, clean: int, held_out: int, noise: float, seed: int) -> list[bool]:
    """Write `data/` and `pool.jsonl`, and tell which rows of the pool kept a gold label."""
    generator = random.Random(seed)
    examples = generator.sample(corpus.split("train"), len(corpus.split("train")))
    pool = examples[clean + held_out :]
    if not pool:
        raise InputError(f"Expected more than {clean + held_out} training pairs, found {len(examples)}.")
    flipped = set(generator.sample(range(len(pool)), round(noise * len(pool))))
    labels = [
        [generator.choice([label for label in corpus.task.labels if label not in example.labels])]
        if row in flipped
        else example.labels[:1]
        for row, example in enumerate(pool)
    ]
    _write(folder / "data/train.jsonl", examples[:clean])
    _write(folder / "data/dev.jsonl", corpus.split("dev"))
    _write(folder / "data/test.jsonl", examples[clean : clean + held_out] or corpus.split("test"))
    _write(folder / "pool.jsonl", pool, labels)
    return [row not in flipped for row in range(len(pool))]


def measure(folder: Path, is_clean: Sequence[bool], selector: str, seed: int, flags: Sequence[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as run, redirect_stdout(sys.stderr):
        pool = [] if selector == "none" else [f"--pool={folder / 'pool.jsonl'}"]
        own = [f"--data={folder / 'data'}", f"--selector={selector}", f"--seed={seed}", f"--output_dir={run}"]
        train(SdeArguments, [*_DEFAULT_FLAGS, *flags, *pool, *own])
        macro_f1 = read_json(Path(run, RESULTS_FILE))["scores"]["test"]["macro_f1"]
        rows = [json.loads(line) for line in Path(run, "selection.jsonl").read_text(encoding="utf-8").splitlines()]
    if selector == "none":
        return {"macro_f1": macro_f1}
    usable = [(row, clean) for row, clean in zip(rows, is_clean, strict=True) if "reason" not in row]
    return {
        "macro_f1": macro_f1,
        "auc": roc_auc_score([clean for _, clean in usable], [row["score"] for row, _ in usable]),
        "selected": sum(row["selected"] for row, _ in usable) / len(usable),
        "clean_selected": sum(row["selected"] and clean for row, clean in usable) / len(usable),
    }


def _row(selector: str, records: Sequence[dict[str, Any]]) -> list[str]:
    row = [selector, mean_and_spread([record["macro_f1"] for record in records])]
    if selector == "none":
        return [*row, "", "", ""]
    auc, selected, clean = (
        np.array([record[key] for record in records]) for key in ("auc", "selected", "clean_selected")
    )
    spread = f" ± {auc.std(ddof=1):.3f}" if len(auc) > 1 else ""
    purity = f"{clean.sum() / selected.sum():.0%}" if selected.any() else ""
    return [*row, f"{auc.mean():.3f}{spread}", f"{selected.mean():.0%}", purity]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--data", default="gdtb")
    parser.add_argument("--output_dir", type=Path, required=True)
    parser.add_argument("--clean", type=int, default=700, help="Training pairs that stay labelled.")
    parser.add_argument("--held_out", type=int, default=0, help="Score on this many training pairs instead of test.")
    parser.add_argument("--noise", type=float, default=0.4, help="The share of the pool's labels that are flipped.")
    parser.add_argument("--seeds", nargs="+", type=int, default=(1, 2, 3, 4, 5))
    parser.add_argument("--selectors", nargs="+", choices=SELECTORS, default=SELECTORS[::-1])
    arguments, flags = parser.parse_known_args(argv)

    corpus = read_corpus(arguments.data)
    setting = {"clean": arguments.clean, "held_out": arguments.held_out, "flags": flags, "data_digest": corpus.digest}
    records: dict[str, list[dict[str, Any]]] = {selector: [] for selector in arguments.selectors}
    for seed in arguments.seeds:
        with tempfile.TemporaryDirectory() as scratch:
            is_clean = plant(corpus, Path(scratch), arguments.clean, arguments.held_out, arguments.noise, seed)
            for selector, finished in records.items():
                path = arguments.output_dir / "records" / f"{arguments.noise:g}-{selector}-{seed}.json"
                if not path.exists():
                    write_json(path, {"setting": setting} | measure(Path(scratch), is_clean, selector, seed, flags))
                finished.append(read_json(path))
                if finished[-1]["setting"] != setting:
                    raise InputError(f"{path} was made with other data or flags. Choose another --output_dir.")
    header = ["selector", "macro-F1", "AUC", "selected", "clean among those"]
    print(markdown_table(header, [_row(selector, finished) for selector, finished in records.items()]))


if __name__ == "__main__":
    run_script(main)
