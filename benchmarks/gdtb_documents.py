"""GDTB's documents in natural spelling, aligned with their gold relations."""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from dataset_scripts.options import CorpusOptions
from dataset_scripts.readers.assembly import parse_spans
from dataset_scripts.records import Relation
from dataset_scripts.sources import read_source

TYPES = {"Explicit": "explicit", "Implicit": "implicit", "EntRel": "none", "NoRel": "none"}
Tokens = frozenset[int]


class Sentence(NamedTuple):
    start: int
    end: int
    paragraph: int


class Document:
    """A document as its author wrote it, with the gold token that each character belongs to."""

    def __init__(self, raw: str, gold: str, sentences: list[dict]) -> None:
        self.raw_tokens = {at: n for n, token in enumerate(re.finditer(r"\S+", raw)) for at in range(*token.span())}
        self.text, self.tokens = "", {}
        self.sentences: list[Sentence] = []
        self.sentence_of: dict[int, int] = {}
        self._gold_lines = gold.split("\n")
        for before, row in pairwise([None, *sentences]):
            if before:
                self.text += " " if before["paragraph"] == row["paragraph"] else "\n\n"
            ours = [len(self.text) + at for at, character in enumerate(row["text"]) if not character.isspace()]
            theirs = [at for at in range(row["start"], row["end"]) if at in self.raw_tokens]
            self.sentence_of |= {self.raw_tokens[at]: len(self.sentences) for at in theirs}
            self.sentences.append(Sentence(len(self.text), len(self.text) + len(row["text"]), row["paragraph"]))
            self.text += row["text"]
            spelled = "".join(self.text[at] for at in ours), "".join(raw[at] for at in theirs)
            same = spelled[0] == spelled[1]
            blocks = [(0, 0, len(ours))] if same else SequenceMatcher(None, *spelled, False).get_matching_blocks()
            self.tokens |= {ours[i + k]: self.raw_tokens[theirs[j + k]] for i, j, size in blocks for k in range(size)}

    def tokens_of(self, relation: Relation) -> list[Tokens]:
        """Those of its connective, Arg1 and Arg2."""
        fields = self._gold_lines[int(relation.origin.rpartition(" ")[2]) - 1].split("|")
        return [tokens_at(self.raw_tokens, parse_spans(fields[n], relation.origin)) for n in (1, 14, 20)]


class GoldPair(NamedTuple):
    """Adjacent sentences of a paragraph, with the relations that have one argument in each."""

    first: Sentence
    second: Sentence
    relations: list[Relation]


def model_parser(description: str) -> argparse.ArgumentParser:
    """The flags of a benchmark that runs a model on these documents."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gdtb", type=Path)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--model", help="By default the shipped model.")
    return parser


def tokens_at(token_of: dict[int, int], spans: Iterable[tuple[int, int]]) -> Tokens:
    return frozenset(token_of[at] for span in spans for at in range(*span) if at in token_of)


def read_documents(gdtb: Path, sentences_file: Path, names: Iterable[str]) -> Iterator[tuple[str, Document]]:
    sentences = defaultdict(list)
    for line in sentences_file.read_text(encoding="utf-8").split("\n"):
        if line:
            row = json.loads(line)
            sentences[row["doc"]].append(row)
    files = {(path.parts[-3], path.stem): path for path in gdtb.glob("**/pdtb/*/*/*")}
    for name in sorted(names):
        raw, gold = (files[kind, name].read_text(encoding="utf-8") for kind in ("raw", "gold"))
        yield name, Document(raw, gold, sentences[name])


def read_relations(gdtb: Path, split: str) -> dict[str, list[Relation]]:
    """By document, those of the four types."""
    relations = defaultdict(list)
    for relation in read_source(gdtb, CorpusOptions()).relations:
        if relation.split == split and relation.type in TYPES and not relation.skip:
            relations[relation.doc].append(relation)
    return relations


def gold_pairs(document: Document, relations: Iterable[Relation]) -> list[GoldPair]:
    by_second = defaultdict(list)
    for relation in relations:
        arguments = document.tokens_of(relation)[1:]
        first, second = sorted(sorted({document.sentence_of[token] for token in tokens}) for tokens in arguments)
        if len(first) == 1 and second == [first[0] + 1]:
            by_second[second[0]].append(relation)
    pairs = (GoldPair(*document.sentences[at - 1 : at + 1], held) for at, held in sorted(by_second.items()))
    return [pair for pair in pairs if pair.first.paragraph == pair.second.paragraph]
