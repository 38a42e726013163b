"""The adjacent sentences of a document's paragraphs.

Mining can drop a doubtful sentence. Here every boundary shows, so the splitter's commonest slips are mended.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from dataset_scripts.mining.paragraphs import MAX_PARAGRAPH_CHARACTERS, paragraph_parts
from dataset_scripts.mining.sentences import Text, sentence_starts

_OPENER = (
    "A|After|Also|And|As|At|But|Can|Did|Do|For|He|Her|His|How|However|If|In|It|My|Now|Our|She|So|Some|That|The|Their|"
    "Then|There|These|They|This|Those|We|Well|What|When|Why|Yet|You"
)
_MISSED = re.compile(
    # Words that the splitter always takes for abbreviations.
    r"""\b(?:arc|art|con|ill|[Mm]ay|me|miss|[Nn]o|ore)\.["”’']?\s+(?=["“‘']?[A-Z])"""
    # After a true abbreviation, a bracket or broken-off speech, only a common word's capital shows a new sentence.
    r"|(?:\b(?:etc|[ap]\.m|Inc|Ltd|Corp|Co|Jr|U\.S|U\.K|D\.C|Ave|Blvd)\.|[.!?][)\]'’]|[….]\]|…|\w\s(?:--|[—–]))\s+"
    rf"""(?=["“‘']?(?:{_OPENER})\b[^.])"""
)
# What closes a sentence after its full stop: quotation marks, brackets and references to notes.
_TRAILING = re.compile(r"""(?:[.,;:!?)\]”’](?!\w)|["'](?=[\s.,;:]|$)|\[(?:[\d,\s–-]+|[a-z ]+ needed)\]|\s)*""")
_UNFINISHED = re.compile(
    r"(?:\b(?:Ms|Mx|approx|ca|cf|vs|e\.g|i\.e|P\.S)|^\W*(?:(?:Figure|Table)\s+)?\d{1,3}(?:\.\d+)*)\.\s*$"
)
_QUOTED_CRY = re.compile(r"""[!?]["”’']\s*$""")
_SPEECH_TAG = re.compile(
    r"(?:I|(?:[A-Z][\w.]*\s+)?[A-Z]\w+)\s+"
    r"(?:said|says?|ask(?:ed|s)?|cried|called|shouted|yelled|whispered|replied|exclaimed)(?:\s+\w+)?[.,]"
)
_LETTER = re.compile(r"[^\W\d_]")


def adjacent_sentences(lines: Iterable[str]) -> Iterator[tuple[Text, Text]]:
    previous, carried = None, ""
    for part, cut_short in paragraph_parts(lines):
        text, offset = carried + part.text, part.start - len(carried)
        starts, end = _starts(text), len(text)
        # The last sentence of a part is read again with the next, unless it has no end in sight.
        if cut_short and starts and end - starts[-1] <= MAX_PARAGRAPH_CHARACTERS:
            end = starts.pop()
        carried = text[end:]
        for start, stop in pairwise([*starts, end]):
            sentence = Text(text[start:stop].rstrip(), offset + start)
            if previous:
                yield previous, sentence
            previous = sentence
        previous = previous if cut_short else None


def _starts(text: str) -> list[int]:
    if not text.strip():
        return []
    first, *found = sentence_starts(text)
    found += [match.end() for match in _MISSED.finditer(text)]
    moved = {trailing.end() for start in found if (trailing := _TRAILING.match(text, start))}
    starts = [first]
    for start, end in pairwise([*sorted(moved - {len(text)}), len(text)]):
        before = text[starts[-1] : start]
        runs_on = _UNFINISHED.search(before[-24:]) or (
            _QUOTED_CRY.search(before[-8:]) and _SPEECH_TAG.match(text, start)
        )
        if not runs_on and _LETTER.search(before) and _LETTER.search(text, start, end):
            starts.append(start)
    return starts
