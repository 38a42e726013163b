"""Any system's predictions, matched to a split by id."""

import logging
from pathlib import Path

from dataset_scripts.corpus import Corpus
from dataset_scripts.errors import InputError
from dataset_scripts.options import TableOptions
from dataset_scripts.tables import read_table

logger = logging.getLogger("idrr")


def read_predictions(file: str | Path, corpus: Corpus, split: str, options: TableOptions | None = None) -> list[str]:
    """A label for each relation of the split, in its order. A finer sense counts as the task's label above it."""
    ids = [example.relation.id for example in corpus.split(split)]
    wanted = set(ids)
    labels: dict[str, str] = {}
    others = 0
    for row in read_table(file, ("id", "label"), options):
        if row.id not in wanted:
            others += 1
            continue
        if row.id in labels:
            raise InputError(f"{row.origin}: expected one prediction for {row.id!r}, found a second. Keep one.")
        label = corpus.task.label_for(row.label)
        if label is None:
            raise InputError(
                f"{row.origin}: expected a label among {', '.join(corpus.task.labels)}; found {row.label!r}. "
                "Mend it, or choose another --task."
            )
        labels[row.id] = label
    if missing := [name for name in ids if name not in labels]:
        raise InputError(
            f"{file}: expected a prediction for each of the {len(ids):,} relations of {split}; "
            f"{len(missing):,} lack one, such as {missing[0]!r}. "
            "Use the ids of `idrr export`, with the same --split, --protocol and --task."
        )
    if others:
        logger.warning("warning: ignored %s predictions whose ids are not in %s.", f"{others:,}", split)
    return [labels[name] for name in ids]
