"""The connectives that can link a sentence to the one before, and what around them tells whether they do."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dataset_scripts.mining.connectives import is_other_use, word_set

_BY_TYPICAL_SENSE = {
    "Comparison.Concession": "although, but, even so, however, nevertheless, nonetheless, regardless, still, "
    "then again, though, yet",
    "Comparison.Contrast": "by comparison, by contrast, conversely, in comparison, in contrast, on the contrary, "
    "on the other hand, whereas",
    "Comparison.Similarity": "likewise, similarly",
    "Contingency.Cause": "accordingly, as a consequence, as a result, because, cause, consequently, hence, so, "
    "therefore, thus",
    "Contingency.Condition": "as long as",
    "Expansion.Conjunction": "additionally, also, and, as well, besides, further, furthermore, in addition, in fact, "
    "indeed, moreover, nor, plus",
    "Expansion.Disjunction": "alternatively, or, otherwise",
    "Expansion.Equivalence": "in other words",
    "Expansion.Instantiation": "as an example, for example, for instance",
    "Expansion.Level-of-detail": "in brief, in particular, in short, in sum, specifically",
    "Expansion.Substitution": "instead, rather",
    "Temporal.Asynchronous": "afterward, afterwards, earlier, eventually, finally, in the end, later, next, "
    "previously, subsequently, then, thereafter, ultimately",
    "Temporal.Synchronous": "at the same time, in the meantime, meanwhile, simultaneously",
}
TYPICAL_SENSES = {name: sense for sense, names in _BY_TYPICAL_SENSE.items() for name in names.split(", ")}


_COORDINATORS = word_set("and but nor or plus so yet")
_SUBORDINATORS = word_set("although because cause whereas") | {"as long as"}
# Adverbs that more often say something else than link sentences.
_AMBIGUOUS = word_set("besides earlier eventually finally further later next previously rather regardless specifically")
_AMBIGUOUS |= word_set("still ultimately") | {"as well"}
_ALSO_MODIFIERS = word_set("cause earlier further next")
_OPEN_PHRASES = word_set("although because besides though whereas") | {"as long as"}
_NOT_BEFORE = {
    **dict.fromkeys(("by comparison", "in comparison", "in contrast", "next"), ("to", "with")),
    **dict.fromkeys(("as well", "at the same time"), ("as", "that")),
    "in short": ("order", "supply"),
    "yet": ("another", "again"),
}
_OPENING = ("first", "after fillers")
_FILLERS = word_set("ah alright anyway hm hmm i know like mean mhm no now oh ok okay right uh um well yeah yes you")
_CLAUSE_MARKS = word_set("although and because but if or since so that though unless when where which while who ; : —")
# Only the kind of a neighbouring word is learned, so no text of the corpus reaches the fitted file.
_NEIGHBOURS = {
    word: kind
    for kind, words in {
        "pronoun": "he i it she there they we you this these those",
        "determiner": "a an her his its my our the their your",
        "auxiliary": "'d 'll 'm 're 's 've am are be been can could did do does had has have is may might must should "
        "was were will would",
        "preposition": "about at by for from in on with",
        "degree": "far few little long many more much often",
        "question": "how what when where who why",
        **{word: word for word in word_set("and but if not of or so than that then to , ; : — (")},
        "end": ". ! ?",
    }.items()
    for word in words.split()
}
_TOKEN = re.compile(r"\w+(?:-\w+)*|'(?:s|d|m|re|ve|ll|t)\b|[,;:.!?(—]")
_LONGEST_FIRST = sorted((name.split() for name in TYPICAL_SENSES), key=len, reverse=True)
_BY_FIRST_WORD = {first: [words for words in _LONGEST_FIRST if words[0] == first] for first, *_ in _LONGEST_FIRST}


class Candidate(NamedTuple):
    connective: str
    start: int
    """In characters from the start of the sentence."""
    features: list[str]
    """The fitted weights depend on these names."""


def candidates(sentence: str) -> Iterator[Candidate]:
    # Each replacement keeps the length.
    tokens = list(_TOKEN.finditer(sentence.replace("’", "'").replace("–", "—").replace("--", "— ")))
    words, end = [token[0].lower() for token in tokens], 0
    for start, word in enumerate(words):
        for phrase in _BY_FIRST_WORD.get(word, ()):
            if start >= end and words[start : start + len(phrase)] == phrase:
                connective, end = " ".join(phrase), start + len(phrase)
                if not _is_other_use(connective, words[max(start - 40, 0) : start], words[end : end + 40]):
                    yield Candidate(connective, tokens[start].start(), _features(connective, words, start, end))


def _is_other_use(connective: str, before: list[str], after: list[str]) -> bool:
    """Uses that are clear, but too rare in the corpus to be learned: "Instead of", "Next week", "However hard"."""
    following = after[0] if after else ""
    if following in _NOT_BEFORE.get(connective, ()):
        return True
    if connective in _COORDINATORS - {"so"} or following == ",":
        return False
    if following in ("of", "than") or (connective == "also" and "but" in before and "only" in before):
        return True
    if connective in _ALSO_MODIFIERS and not before and _NEIGHBOURS.get(following, "word") == "word":
        return following not in ("came", "comes")
    if connective in _OPEN_PHRASES and following.isalnum():
        return "," in after or _place(before) not in _OPENING  # Else its main clause is the sentence before.
    if connective in ("so", "later") and following in ("that", "in", "on"):
        return False  # "So that is why", "Later that day"
    return (connective == "otherwise" and _place(before) != "first") or is_other_use(connective, before[-1:], after)


def _features(connective: str, words: list[str], start: int, end: int) -> list[str]:
    before = words[max(start - 40, 0) : start]
    kinds = {"coordinator": _COORDINATORS, "subordinator": _SUBORDINATORS, "ambiguous": _AMBIGUOUS}
    kind = next((name for name, members in kinds.items() if connective in members), "adverbial")
    place = _place(before)
    previous = _NEIGHBOURS.get(before[-1], "word") if before else "start"
    following = _NEIGHBOURS.get(words[end], "word") if end < len(words) else "end"
    context = [f"<{previous}", f">{following}", f"depth {min(len(before).bit_length(), 5)}"]
    context += [f"after {word}" for word in ("if", "when", "only", ",") if word in before]
    context += ["comma follows"] * ("," in words[end + 1 : end + 40])
    features = [place, connective, kind, f"{connective}|{place}", f"{kind}|{place}"]
    opens = "opens" if place in _OPENING else "inside"
    return features + [f"{owner}|{opens}|{item}" for owner in ("any", kind, connective) for item in context]


def _place(before: list[str]) -> str:
    spoken = [word for word in before if word[0].isalpha()]
    if not spoken:
        return "first"
    if all(word in _FILLERS or word in _COORDINATORS for word in spoken) and spoken[-1] not in ("i", "you"):
        return "after fillers"
    opening = next((at for at, word in enumerate(before) if word not in _COORDINATORS), 0)
    return "later clause" if _CLAUSE_MARKS.intersection(before[opening + 1 :]) else "first clause"
