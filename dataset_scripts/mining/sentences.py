"""Sentences, with their places in the text."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import sentencex

# The splitter keeps a quotation whole however many sentences it holds, and takes some line breaks for ends.
_HIDDEN = re.compile(r"""["“”`‘\r\n]|''|(?<![^\s"“])'""")


class Text(NamedTuple):
    """A stretch of a file, exactly as it is written there."""

    text: str
    start: int = 0
    """In characters from the start of the file."""
    line: int = 1


def split_sentences(paragraph: Text) -> Iterator[Text]:
    text, line, counted = paragraph.text, paragraph.line, 0
    for start, end in pairwise([*sentence_starts(text), len(text)]):
        line += count_line_ends(text[counted:start])
        counted = start
        yield Text(text[start:end].rstrip(), paragraph.start + start, line)


def sentence_starts(text: str) -> list[int]:
    if not text.strip():
        return []
    starts = [len(text) - len(text.lstrip())]
    shown = _HIDDEN.sub(lambda hidden: " " * len(hidden[0]), text)
    has_capitals = not text.islower()
    for boundary in sentencex.get_sentence_boundaries("en", shown)[1:]:
        opening = boundary["text"].lstrip()
        # Lower case follows an abbreviation that the splitter does not know, or a quoted question.
        if not opening or (has_capitals and opening[0].islower()):
            continue
        start = boundary["end_index"] - len(opening)
        while start > starts[-1] and text[start - 1] in "\"“`‘'":
            start -= 1
        if start > starts[-1]:
            starts.append(start)
    return starts


def count_line_ends(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")
