"""The pool of extra labelled pairs that a selector picks from."""

import re
from dataclasses import dataclass, fields

from dataset_scripts.corpus import Corpus
from dataset_scripts.errors import InputError
from dataset_scripts.options import CorpusOptions, TableOptions
from dataset_scripts.records import OUT_OF_INVENTORY, Relation
from dataset_scripts.sources import read_source


@dataclass(frozen=True, slots=True)
class PoolRow:
    relation: Relation
    label: str | None
    dropped: str | None
    """Why no selector may pick this row."""


def pair_key(relation: Relation) -> tuple[str, str]:
    """Equal for pairs that differ only in case, spacing or punctuation."""
    first, second = (re.sub(r"\W+", "", text.casefold()) or text for text in (relation.arg1, relation.arg2))
    return first, second


def read_pool(pool: str, corpus: Corpus) -> list[PoolRow]:
    """A row for each input row, in order. `pool` is `explicit`, or a file of labelled pairs."""
    if pool == "explicit":
        relations = [example.relation for example in corpus.explicit.get("train", [])]
    else:
        # One set of column flags serves both --data and --pool.
        named = {item.name: getattr(corpus.options, item.name) for item in fields(TableOptions)}
        relations = read_source(pool, CorpusOptions(**named)).relations

    taken = {
        pair_key(example.relation): f"in the {split} split"
        for split, examples in corpus.splits.items()
        for example in examples
    }
    rows = []
    for relation in relations:
        labels, key = corpus.task.gold_labels(relation), pair_key(relation)
        dropped = (
            relation.skip
            or (OUT_OF_INVENTORY if not labels else None)
            or ("connective left in the arguments" if relation.connective_in_arguments else None)
            or ("equal arguments" if key[0] == key[1] else None)
            or taken.get(key)
        )
        if not dropped:
            taken[key] = "duplicate"
        rows.append(PoolRow(relation, labels[0] if labels else None, dropped))
    if pool != "explicit" and all(row.label is None for row in rows):
        raise InputError(f"{pool}: expected labels among {', '.join(corpus.task.labels)}; found none of them.")
    return rows
