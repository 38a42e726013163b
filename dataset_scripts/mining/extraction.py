"""From a sentence and the one before it to pairs of arguments without their connective."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from dataset_scripts.mining.connectives import ANY_CONNECTIVE, find_connectives, word_set
from dataset_scripts.mining.context import reason_to_doubt
from dataset_scripts.mining.cuts import TOO_LONG, Cut, cut
from dataset_scripts.mining.sentences import Text
from dataset_scripts.mining.tidying import as_sentence

MIN_WORDS, MAX_WORDS = 3, 80
SECOND_CONNECTIVE = "second connective of a pair"
TOO_SHORT = "an argument is too short"

_MAX_SENTENCE_CHARACTERS = 1_500
_TOKEN = re.compile(r"&\w+;|(?<= )['’](?:s|re|ve|ll|d|m)\b|\w+(?:(?:[-'’./]|(?<=\d)[,:](?=\d))\w+)*|--+|\S")
_STRAY_OPENINGS = word_set("and but so or yet ,")

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Pair:
    """As in PDTB, Arg2 is the connective's own clause, so it came first in the text where `position` is `fronted`."""

    arg1: str
    arg2: str
    connective: str
    position: str
    connective_span: Span
    arg1_spans: tuple[Span, ...]
    arg2_spans: tuple[Span, ...]


def extract_pairs(sentence: Text, context: Sequence[Text]) -> Iterator[Pair | str]:
    """For each occurrence of a connective, its pair or the reason that it gives none."""
    folded = sentence.text.lower()
    if not ANY_CONNECTIVE.search(folded):
        return
    if len(folded) > _MAX_SENTENCE_CHARACTERS:
        yield from (TOO_LONG for _ in ANY_CONNECTIVE.finditer(folded))
        return
    tokens = list(_TOKEN.finditer(sentence.text))
    words = [token[0].lower().replace("’", "'") for token in tokens]
    # "But she also left" has one pair of arguments: the first connective labels it, and neither stays in it.
    by_arg1: dict[Sequence[int] | None, list[tuple[str, range, Cut]]] = {}
    for connective, start, end in find_connectives(words):
        found = cut(words, connective, start, end)
        if isinstance(found, str):
            yield found
        else:
            by_arg1.setdefault(found.arg1, []).append((connective, range(start, end), found))

    def spans(kept: Sequence[int]) -> tuple[Span, ...]:
        runs = ([at for _, at in run] for _, run in groupby(enumerate(kept), lambda item: item[1] - item[0]))
        return tuple((sentence.start + tokens[r[0]].start(), sentence.start + tokens[r[-1]].end()) for r in runs)

    for arg1, sharing in by_arg1.items():
        yield from [SECOND_CONNECTIVE] * (len(sharing) - 1)
        connective, place, found = sharing[0]
        if arg1 is not None:
            holder, arg1_spans = sentence, spans(arg1)
        elif doubt := reason_to_doubt(connective, sentence, context):
            yield doubt
            continue
        else:
            holder = context[-1]
            arg1_spans = ((holder.start, holder.start + len(holder.text)),)
        arg2_spans = spans([*found.subject, *_without_connectives(words, found.arg2, [at for _, at, _ in sharing])])
        texts = _text_at(holder, arg1_spans), _text_at(sentence, arg2_spans)
        lengths = [sum(any(map(str.isalnum, word)) for word in text.split()) for text in texts]
        if min(lengths) < MIN_WORDS:
            yield TOO_SHORT
        elif max(lengths) > MAX_WORDS or len(texts[0]) > _MAX_SENTENCE_CHARACTERS:
            yield TOO_LONG
        else:
            first, second = map(as_sentence, texts)
            yield Pair(first, second, connective, found.position, spans(place)[0], arg1_spans, arg2_spans)


def _without_connectives(words: list[str], argument: range, places: list[range]) -> list[int]:
    removed = {at for place in places for at in place}
    for place in places:
        if words[place.stop : place.stop + 1] == [","]:
            removed.add(place.stop)
            if place.start and words[place.start - 1] == ",":
                removed.add(place.start - 1)
    for at in argument:
        if words[at] in _STRAY_OPENINGS and (words[at] != "so" or words[at + 1 : at + 2] == [","]):
            removed.add(at)
        elif at not in removed and words[at][0].isalnum():
            break
    return [at for at in argument if at not in removed]


def _text_at(holder: Text, spans: tuple[Span, ...]) -> str:
    pieces = (holder.text[start - holder.start : end - holder.start] for start, end in spans)
    return re.sub(r"""(?<=^["“‘(]) """, "", " ".join(pieces))
