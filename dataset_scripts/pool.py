"""The pool of extra labelled pairs that a selector picks from."""

import re
from dataclasses import dataclass, fields
from pathlib import Path

from dataset_scripts.corpus import Corpus
from dataset_scripts.errors import InputError
from dataset_scripts.mining.overlap import HeldOutText
from dataset_scripts.mining.pool_folder import is_pool_folder, read_mined
from dataset_scripts.options import CorpusOptions, TableOptions
from dataset_scripts.records import DUPLICATE, OUT_OF_INVENTORY, Relation
from dataset_scripts.sources import read_source

EQUAL_ARGUMENTS = "equal arguments"
_NOT_A_WORD = re.compile(r"\W+")


@dataclass(frozen=True, slots=True)
class PoolRow:
    relation: Relation
    label: str | None
    dropped: str | None
    """Why no selector may pick this row."""


def text_key(text: str) -> str:
    """Equal for texts that differ only in case, spacing or punctuation."""
    return _NOT_A_WORD.sub("", text.casefold()) or text


def pair_key(relation: Relation) -> tuple[str, str]:
    return text_key(relation.arg1), text_key(relation.arg2)


def read_pool(pool: str, corpus: Corpus) -> list[PoolRow]:
    """A row for each input row, in order. `pool` is `explicit`, a mined pool's folder, or a file of labelled pairs."""
    held_out = None
    if pool == "explicit":
        relations = [example.relation for example in corpus.explicit.get("train", [])]
    elif is_pool_folder(folder := Path(pool).expanduser()):
        # Checked again, since it may have been mined against another corpus or split.
        relations, held_out = list(read_mined(folder)), HeldOutText(corpus)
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
            or (EQUAL_ARGUMENTS if key[0] == key[1] else None)
            or taken.get(key)
            or (held_out.reason_to_drop(relation.arg1, relation.arg2) if held_out else None)
        )
        if not dropped:
            taken[key] = DUPLICATE
        rows.append(PoolRow(relation, labels[0] if labels else None, dropped))
    if pool != "explicit" and all(row.label is None for row in rows):
        raise InputError(f"{pool}: expected labels among {', '.join(corpus.task.labels)}; found none of them.")
    return rows
