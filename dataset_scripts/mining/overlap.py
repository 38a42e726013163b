"""Finding dev and test text in mined pairs, which are cut and tokenised in their own way."""

import re

from dataset_scripts.corpus import Corpus
from dataset_scripts.mining.connectives import CONNECTIVES
from dataset_scripts.splits import splitter

SHORTEST_RUN, TELLING_RUN = 5, 8
"""In words. An argument overlaps if it shares a telling run, or is at least the shortest and shared whole."""
SEAM_WORDS = 3

_WORD = re.compile(r"[^\W_]+")
_JOINED_BY_WRITERS = re.compile(r" (?=n['’]t\b|na\b|ta\b|not\b(?<=\bcan not))")
# One side may have dropped a connective that the other kept.
_IGNORED = frozenset({"and", "lrb", "rrb", "lcb", "rcb", *" ".join(CONNECTIVES).split()})

Words = tuple[str, ...]


def _words(text: str) -> Words:
    return tuple([word for word in _WORD.findall(_JOINED_BY_WRITERS.sub("", text.casefold())) if word not in _IGNORED])


def _runs(words: Words) -> list[Words]:
    return list(zip(*[words[shift:] for shift in range(SHORTEST_RUN)], strict=False))


def _seam(first: Words, second: Words) -> Words:
    return (*first[-SEAM_WORDS:], "", *second[:SEAM_WORDS])


class HeldOutText:
    """The text of every relation outside the training split, of any type."""

    def __init__(self, corpus: Corpus) -> None:
        split_of = splitter(corpus.source.relations, corpus.protocol, corpus.options)
        placed = [(split, example.relation) for split, examples in corpus.splits.items() for example in examples]
        placed += [(split_of(relation) or "train", relation) for relation, _ in corpus.skipped]
        self.pairs = [(split, relation.arg1, relation.arg2) for split, relation in placed if split != "train"]
        self._split_of: dict[Words, str] = {}
        for split, arg1, arg2 in self.pairs:
            first, second = _words(arg1), _words(arg2)
            # Two short arguments are still known by the words where they meet, whichever came first.
            seams = [_seam(first, second), _seam(second, first)] if first and second else []
            self._split_of |= dict.fromkeys([*_runs(first), *_runs(second), *seams], split)

    def reason_to_drop(self, arg1: str, arg2: str) -> str | None:
        first, second = _words(arg1), _words(arg2)
        split = self._split_of.get(_seam(first, second)) or self._sharing(first) or self._sharing(second)
        return split and f"overlaps the {split} split"

    def _sharing(self, words: Words) -> str | None:
        runs = _runs(words)
        if self._split_of.keys().isdisjoint(runs):
            return None
        needed, streak = min(len(runs), TELLING_RUN - SHORTEST_RUN + 1), 0
        for split in map(self._split_of.get, runs):
            streak = streak + 1 if split else 0
            if streak == needed:
                return split
        return None
