"""Paragraphs from a stream of lines, whether they are hard-wrapped or one to a line."""

import re
from collections.abc import Iterable, Iterator

from dataset_scripts.mining.sentences import Text, count_line_ends, sentence_starts

MAX_PARAGRAPH_CHARACTERS = 20_000
_WIDEST_WRAP = 130
_OPENS_SENTENCE = re.compile(r"""\s*["“‘'`(\[]*[A-Z]""")
_LIST_ITEM = re.compile(r"\s*(?:[*•]|#{1,6}|\d{1,2}[.)]|-)\s+[A-Z]")


def split_paragraphs(lines: Iterable[str]) -> Iterator[Text]:
    """A longer paragraph than `MAX_PARAGRAPH_CHARACTERS` comes in parts, cut between sentences."""
    return (part for part, _ in paragraph_parts(lines) if part.text.strip())


def paragraph_parts(lines: Iterable[str]) -> Iterator[tuple[Text, bool]]:
    """As `split_paragraphs`, with the blank stretches too, and each with whether it was cut short."""
    text, start, number, previous = "", 0, 1, ""
    for line in lines:
        if previous.endswith(("\n", "\r")) and _breaks(previous, line):
            yield Text(text, start, number), False
            text, start, number = "", start + len(text), number + count_line_ends(text)
        text, previous = text + line, line
        while len(text) > MAX_PARAGRAPH_CHARACTERS:
            part = text[: _last_boundary(text[:MAX_PARAGRAPH_CHARACTERS])]
            yield Text(part, start, number), True
            text, start, number = text[len(part) :], start + len(part), number + count_line_ends(part)
    yield Text(text, start, number), False


def _breaks(line: str, following: str) -> bool:
    """Whether the writer ended this line, where a wrap would have been the margin's doing."""
    if line.isspace() or following.isspace() or _LIST_ITEM.match(following) or line.startswith("#"):
        return True
    if not _OPENS_SENTENCE.match(following):
        return False
    if _indent(following) > _indent(line):
        return True
    if _ends_sentence(line) and _ends_sentence(following):
        # Lines of one sentence each run on; a long line of several is a paragraph.
        return any(len(each) > _WIDEST_WRAP and len(sentence_starts(each)) > 1 for each in (line, following))
    width, next_width = len(line.rstrip()), len(following.rstrip())
    next_word_fitted = width + len(following.split(maxsplit=1)[0]) < 0.75 * next_width
    return next_word_fitted or max(width, next_width) > _WIDEST_WRAP


def _ends_sentence(line: str) -> bool:
    return line.rstrip().rstrip("\"”’')").endswith((".", "!", "?"))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _last_boundary(text: str) -> int:
    half = len(text) // 2
    if len(starts := sentence_starts(text[half:])) > 1:
        return half + starts[-1]
    return text.rfind(" ", half) + 1 or len(text)
