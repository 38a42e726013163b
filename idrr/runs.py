"""The files of a finished run."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from dataset_scripts.corpus import Corpus, build_corpus
from dataset_scripts.errors import InputError
from dataset_scripts.options import CorpusOptions
from dataset_scripts.sources import Source
from dataset_scripts.storage import read_json
from dataset_scripts.tasks import Task

RESULTS_FILE = "results.json"


def predictions_file(split: str) -> str:
    return f"predictions_{split}.jsonl"


def read_results(run: str | Path) -> dict[str, Any] | None:
    """`None` for a model that came without its results, as from the Hub."""
    path = Path(run) / RESULTS_FILE
    return read_json(path) if path.is_file() else None


def corpus_for_model(run: str | Path, task: Task, source: Source, options: CorpusOptions) -> Corpus:
    """Label `source` with a model's task. On the data that it was trained on, also split it as training did.

    Under another protocol, the test split could hold relations that the model was trained on.
    """
    if options.task and options.task.strip().lower() != task.name:
        raise InputError(f"This model was trained for the {task.name} task, not {options.task}. Leave out --task.")
    results = read_results(run)
    if results and results["source_digest"] == source.digest:
        trained = results["arguments"]
        inherited = ["relation_types", "entrel_as_expansion", "exclude_genres", "skip_bad_rows"]
        inherited += [] if options.protocol else ["protocol", "fold", "split_seed"]
        unset = [name for name in inherited if getattr(options, name) is None or getattr(options, name) is False]
        # A run of an earlier release lacks the newer options.
        options = replace(options, **{name: trained[name] for name in unset if name in trained})
    return build_corpus(source, options, task).check()
