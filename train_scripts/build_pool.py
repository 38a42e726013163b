"""Mine a pool of pseudo-labelled pairs from BLLIP or plain text. The same command continues an interrupted run."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm
from transformers import HfArgumentParser

# Nothing from train_scripts, whose import would load torch into every mining process.
from dataset_scripts.corpus import read_corpus
from dataset_scripts.errors import InputError, run_command
from dataset_scripts.mining.building import build_pool
from dataset_scripts.mining.files import as_paths, walk
from dataset_scripts.mining.journal import Progress
from dataset_scripts.mining.labeller import Labeller, class_of, train_labeller
from dataset_scripts.mining.miner import Miner
from dataset_scripts.mining.overlap import HeldOutText
from dataset_scripts.options import CorpusOptions, option
from dataset_scripts.text_table import text_table

# One process reads the files, and it cannot feed more.
_MOST_PROCESSES = 8


@dataclass(kw_only=True)
class PoolArguments(CorpusOptions):
    data: str = option("sample", "The corpus. It trains the labeller, and its dev and test text is kept out.")
    text: list[str] | None = option(None, "Files or folders of BLLIP or plain text, as is or in gzip, bzip2 or xz.")
    output_dir: str | None = option(None, "A new folder for the pool, or that of an interrupted run.")
    labeller: str | None = option(None, "Another pool or its labeller.json, to use instead of training on --data.")
    num_proc: int | None = option(None, f"Mining processes. By default one for each core, up to {_MOST_PROCESSES}.")


def main(argv: Sequence[str] | None = None) -> None:
    usage = "%(prog)s --data DATA --text PATH... --output_dir POOL [flags]"
    parser = HfArgumentParser(PoolArguments, description=__doc__, usage=usage, allow_abbrev=False)
    arguments = PoolArguments(**vars(parser.parse_args(argv)))
    # The first process of a launch starts its own workers, so the others have nothing to do.
    if int(os.environ.get("RANK", "0")):
        return
    if not arguments.text or not arguments.output_dir:
        raise InputError("Expected --text, the files or folders to mine, and --output_dir, a new folder for the pool.")
    if arguments.num_proc is not None and arguments.num_proc < 1:
        raise InputError(f"Expected --num_proc to be at least 1; found {arguments.num_proc}.")
    text, folder = as_paths(arguments.text), Path(arguments.output_dir).expanduser()
    files = sum(1 for _ in walk(text, folder))
    corpus = read_corpus(arguments.data, arguments)
    labeller = Labeller.load(arguments.labeller) if arguments.labeller else train_labeller(corpus)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    processes = arguments.num_proc or min(cores, _MOST_PROCESSES)

    interval = 0.1 if sys.stderr.isatty() else 10
    with tqdm(total=files, desc="Mining", unit=" files", mininterval=interval, miniters=0, delay=interval) as bar:

        def report(progress: Progress) -> None:
            bar.set_postfix_str(f"{progress.pairs + progress.file_pairs:,} pairs", refresh=False)
            bar.update(progress.files - bar.n)

        summary = build_pool(Miner(labeller, HeldOutText(corpus)), text, folder, processes, report)
    print(describe(summary))


def describe(summary: dict[str, Any]) -> str:
    classes: Counter[str] = Counter()
    for sense, count in summary["labels"].items():
        classes[class_of(sense)] += count
    rows = [("Files", summary["files"]), ("  damaged, and skipped", len(summary["skipped_files"]))]
    rows += [("Sentences", summary["sentences"]), ("Connectives dropped", sum(summary["dropped"].values()))]
    rows += [(f"  {reason}", count) for reason, count in summary["dropped"].items()]
    rows += [("Pairs", summary["pairs"]), *((f"  {name}", count) for name, count in sorted(classes.items()))]
    return text_table(rows)


if __name__ == "__main__":
    sys.exit(run_command(main))
