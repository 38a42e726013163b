"""How well mined pairs match GDTB's gold explicit relations, from its documents in natural spelling.

python -m benchmarks.extraction GDTB SENTENCES [--splits dev test] [--show wrong]

SENTENCES is JSON Lines, a row for each sentence: `doc`, `paragraph`, `start` and `end` in the raw file, and `text`.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks.gdtb_documents import Document, Tokens, read_documents, tokens_at
from dataset_scripts.corpus import Example, read_corpus
from dataset_scripts.mining.connectives import CONNECTIVES
from dataset_scripts.mining.context import with_context
from dataset_scripts.mining.cuts import BETWEEN, FRONTED
from dataset_scripts.mining.extraction import Pair, extract_pairs
from dataset_scripts.mining.labeller import class_of, train_labeller
from dataset_scripts.mining.overlap import HeldOutText
from dataset_scripts.mining.paragraphs import split_paragraphs

MIN_F1 = 0.5


class Gold(NamedTuple):
    example: Example
    connective: Tokens
    arguments: list[Tokens]


def mined_pairs(document: Document) -> Iterator[Pair]:
    for before, paragraph in pairwise([None, *split_paragraphs(document.text.splitlines(keepends=True))]):
        for sentence, context in with_context(paragraph, before):
            yield from (pair for pair in extract_pairs(sentence, context) if isinstance(pair, Pair))


def read_gold(example: Example, document: Document) -> Gold:
    connective, *arguments = document.tokens_of(example.relation)
    return Gold(example, connective, sorted(arguments, key=min))


def match(pair: Pair, document: Document, golds: list[Gold]) -> Gold | None:
    """The gold relation whose connective the pair's overlaps, and whose arguments its own match by token F1."""
    connective = tokens_at(document.tokens, [pair.connective_span])
    both = [pair.arg1_spans, pair.arg2_spans]
    if pair.position == FRONTED:  # Elsewhere Arg2 comes second, even where it borrows Arg1's subject.
        both.sort()
    arguments = [tokens_at(document.tokens, spans) for spans in both]
    for gold in golds:
        scores = [2 * len(a & b) / (len(a) + len(b)) for a, b in zip(arguments, gold.arguments, strict=True)]
        if connective & gold.connective and min(scores) >= MIN_F1:
            return gold
    return None


def measure(gdtb: Path, sentences_file: Path, splits: list[str], show: str | None = None) -> dict[str, Counter]:
    """Counts for each connective, for each position, and under `all`."""
    corpus = read_corpus(gdtb)
    labeller, held_out = train_labeller(corpus), HeldOutText(corpus)
    explicit = defaultdict(list)
    for example in (example for split in splits for example in corpus.explicit[split]):
        explicit[example.relation.doc].append(example)
    names = {example.relation.doc for split in splits for example in corpus.splits[split]} | set(explicit)

    counts: dict[str, Counter] = defaultdict(Counter)
    for name, document in read_documents(gdtb, sentences_file, names):
        golds = [read_gold(example, document) for example in explicit[name]]
        found = set()
        for pair in (pair for pair in mined_pairs(document) if labeller.knows(pair.connective)):
            gold = match(pair, document, golds)
            sense, _ = labeller.label(pair.connective, pair.position != BETWEEN, pair.arg1, pair.arg2)
            caught = held_out.reason_to_drop(pair.arg1, pair.arg2) is not None
            right = gold is not None and class_of(sense) in gold.example.labels
            for group in ("all", pair.position, pair.connective):
                counts[group].update(pairs=1, real=gold is not None, right=right, caught=caught)
            if gold:
                found.add(gold.example.relation.id)
            elif show == "wrong":
                print(f"{name} {pair.position}: {pair.arg1} [{pair.connective}] {pair.arg2}")
        for relation in (gold.example.relation for gold in golds):
            if (connective := relation.connective.lower()) in CONNECTIVES:
                for group in ("all", connective):
                    counts[group].update(gold=1, found=relation.id in found)
                if show == "missed" and relation.id not in found:
                    print(f"{name}: {relation.arg1} [{connective}] {relation.arg2}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gdtb", type=Path)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--splits", nargs="+", default=["dev", "test"], choices=["train", "dev", "test"])
    parser.add_argument("--show", choices=["wrong", "missed"], help="Also print those pairs.")
    flags = parser.parse_args()
    counts = measure(flags.gdtb, flags.sentences, flags.splits, flags.show)
    print("| | Real pairs | Gold class, of those | Gold relations found | Caught as overlap |\n|---|---|---|---|---|")
    for group, count in sorted(counts.items(), key=lambda item: (item[0] in CONNECTIVES, -item[1]["pairs"])):
        shares = [("real", "pairs"), ("right", "real"), ("found", "gold"), ("caught", "pairs")]
        cells = [f"{count[a] / count[b]:.1%} ({count[a]:d}/{count[b]:d})" if count[b] else "" for a, b in shares]
        print(f"| {group} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
