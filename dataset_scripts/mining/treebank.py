"""Both BLLIP releases: bracketed trees (LDC2000T43), and records of ranked parses (LDC2008T13)."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dataset_scripts.limits import MAX_ARGUMENT_CHARACTERS
from dataset_scripts.readers.text import malformed, quoted

_RECORD = re.compile(r"\s*(\d{1,6})\s+(\S+)_(\d{1,12})\s*")
_TREE_START = re.compile(r"(?=\(S1[\s(])")
_LEAF = re.compile(r"\(([^\s()]+)\s+([^\s()]+)\s*\)")
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPES |= {"*COMMA*": ",", "*COLON*": ":", "*SEMICOLON*": ";", "\\/": "/", "\\*": "*"}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)))
_SPACE_OF_TOKENISER = re.compile(
    r" (?=(?:[,;:.?!%)\]}]|''?|n't|'(?:s|re|ve|ll|d|m))(?: |$))|(?<=[(\[{$#`]) |(?<=\bcan) (?=not\b)", re.IGNORECASE
)


class Tree(NamedTuple):
    text: str
    line: int
    follows: bool
    """It is the next sentence of the same article."""
    article: str = ""

    def sentence(self) -> str:
        """The words in natural spelling."""
        words = " ".join(word for tag, word in _LEAF.findall(self.text) if tag != "-NONE-")
        text = _SPACE_OF_TOKENISER.sub("", _ESCAPE.sub(lambda escape: _ESCAPES[escape[0]], words))
        return text.replace("``", '"').replace("''", '"').replace("`", "'")


def holds_trees(opening: Sequence[str]) -> bool:
    """From a file's first lines."""
    lines = [line.lstrip() for line in opening if line.strip()]
    return any(map(_TREE_START.match, lines if lines and _RECORD.fullmatch(lines[0]) else lines[:1]))


def read_trees(opening: Sequence[str], rest: Iterable[str], path: Path) -> Iterator[Tree]:
    ranked = _RECORD.fullmatch(next(line for line in opening if line.strip()))
    lines = enumerate((line for part in (opening, rest) for line in part), start=1)
    for tree in _best_parses(lines, path) if ranked else _bracketed(lines, path):
        if not _TREE_START.match(tree.text) or tree.text.count("(") != tree.text.count(")"):
            raise malformed(f"{path}, line {tree.line}", "a whole tree that opens with (S1", quoted(tree.text))
        yield tree


def _best_parses(lines: Iterator[tuple[int, str]], path: Path) -> Iterator[Tree]:
    filled = ((number, line) for number, line in lines if line.strip())
    expected = None
    for number, line in filled:
        if not (record := _RECORD.fullmatch(line)):
            raise malformed(f"{path}, line {number}", "COUNT ARTICLE_SENTENCE", quoted(line.strip()))
        count, article, sentence = int(record[1]), record[2], int(record[3])
        parses = list(islice(filled, 2 * count))
        if len(parses) < 2 * count:
            raise malformed(f"{path}, line {number}", f"{count} parses", "the end of the file")
        # A sentence with no parse leaves a gap, which no pair may cross.
        if parses:
            yield Tree(parses[1][1].strip(), number, (article, sentence) == expected, article)
            expected = article, sentence + 1


def _bracketed(lines: Iterator[tuple[int, str]], path: Path) -> Iterator[Tree]:
    text, first_line = "", 1
    for number, line in lines:
        text += line
        # The last characters of the line before may be the start of "(S1", where a long line came in pieces.
        if "(S1" in text[-len(line) - 3 :]:
            *whole, text = _TREE_START.split(text)
            for brackets in whole:
                if brackets.strip():
                    yield Tree(brackets.strip(), first_line, follows=True)
                first_line = number
        if len(text) > MAX_ARGUMENT_CHARACTERS:
            raise malformed(f"{path}, line {first_line}", "the tree of one sentence", "one that does not end")
    yield Tree(text.strip(), first_line, follows=True)
