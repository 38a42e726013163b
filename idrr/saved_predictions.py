"""The predictions of several runs or files, lined up on the same relations."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dataset_scripts.corpus import Corpus
from dataset_scripts.errors import InputError
from dataset_scripts.predictions import read_predictions
from dataset_scripts.senses import TOP_LEVEL
from dataset_scripts.tables import read_table
from dataset_scripts.tasks import REST, Task
from idrr.runs import RESULTS_FILE, predictions_file, read_results


@dataclass
class Aligned:
    task: Task
    gold: list[tuple[str, ...]]
    predicted: dict[str, list[str]]
    """By run or file."""


def align(sources: Sequence[str], split: str, corpus: Corpus | None = None) -> Aligned:
    """Gold labels come from `corpus`, or else from the `gold_labels` that our predictions carry."""
    files, digests, task = {}, {}, None
    if corpus:
        corpus.split(split)
        digests[corpus.source.name] = corpus.split_digest(split)
    for source in sources:
        files[source] = Path(source)
        if Path(source).is_dir():
            results = read_results(source)
            if not results:
                raise InputError(f"Expected a finished run at {source}, but it has no {RESULTS_FILE}.")
            if split not in results["scores"]:
                scored = ", ".join(results["scores"])
                raise InputError(f"Expected {source} to have scored {split}; it has {scored}. Choose with --split.")
            report = results["scores"][split]
            files[source] /= predictions_file(split)
            digests[source], task = report["digest"], Task(report["task"], tuple(report["labels"]))
    _require_equal(digests, split)
    if corpus:
        predicted = {source: read_predictions(file, corpus, split) for source, file in files.items()}
        return Aligned(corpus.task, [example.labels for example in corpus.split(split)], predicted)

    tables = {source: _read_with_gold(file) for source, file in files.items()}
    _require_equal({source: {key: gold for key, (_, gold) in table.items()} for source, table in tables.items()}, split)
    first = tables[sources[0]]
    gold = [labels for _, labels in first.values()]
    predicted = {source: [table[key][0] for key in first] for source, table in tables.items()}
    return Aligned(
        task or _task_of({label for labels in (*gold, *predicted.values()) for label in labels}), gold, predicted
    )


def _require_equal(data: dict, split: str) -> None:
    names = list(data)
    for name in names[1:]:
        if data[name] != data[names[0]]:
            raise InputError(
                f"{names[0]} and {name} are on different data: the ids, texts or gold labels of {split} differ. "
                "A paired test needs the same corpus, protocol and task."
            )


def _read_with_gold(file: Path) -> dict[str, tuple[str, tuple[str, ...]]]:
    table = {}
    for row in read_table(file, ("id", "label")):
        gold = row.columns.get("gold_labels")
        if not (isinstance(gold, list) and gold):
            raise InputError(f"{row.origin}: expected a `gold_labels` list, found none. Name the corpus with --data.")
        if row.id in table or not row.label:
            raise InputError(f"{row.origin}: expected exactly one predicted label for {row.id!r}.")
        table[row.id] = row.label, tuple(map(str, gold))
    if not table:
        raise InputError(f"{file}: expected predictions, found none.")
    return table


def _task_of(labels: set[str]) -> Task:
    for name in TOP_LEVEL:
        if labels == {REST, name}:
            return Task(name.lower(), (REST, name))
    return Task("labels", tuple(sorted(labels)))
