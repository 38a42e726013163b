"""The 26 connectives of Zhou et al. (2020), and the neighbours that show a use to be of another kind."""

import re
from collections.abc import Iterator, Sequence

COORDINATORS = ("but", "or", "so")
SUBORDINATORS = ("after", "although", "because", "before")
ADVERBIALS = (
    *("also", "as a result", "by contrast", "consequently", "earlier", "for example", "for instance", "furthermore"),
    *("however", "in addition", "in fact", "indeed", "instead", "later", "moreover", "previously", "then"),
    *("therefore", "thus"),
)
CONNECTIVES = tuple(sorted((*COORDINATORS, *SUBORDINATORS, *ADVERBIALS)))
ANY_CONNECTIVE = re.compile(r"\b(?:{})\b".format("|".join(CONNECTIVES).replace(" ", r"\s+")))

_PHRASES = {connective: connective.split() for connective in CONNECTIVES}
_BY_FIRST_WORD = {words[0]: [c for c in CONNECTIVES if _PHRASES[c][0] == words[0]] for words in _PHRASES.values()}


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DATED = "than this that in on today yesterday last next the"
_MEASURED = "the a an its his her their or no much even at of in year years month months week weeks day days hours"
_NOT_BEFORE = {
    "after": word_set("all"),
    "also": word_set("known called spelled"),
    "as a result": word_set("of"),
    "because": word_set("of"),
    "before": word_set("long then"),
    "but": word_set("also rather for"),
    "by contrast": word_set("to with"),
    "earlier": word_set(_DATED) - {"the"},
    "however": word_set("much long small great hard good bad little large far well"),
    "in addition": word_set("to"),
    "instead": word_set("of"),
    "later": word_set(_DATED) - {"the"},
    "or": word_set("not so more less rather else whatever whether if"),
    "so": word_set("that as far much many long few little on often soon too very"),
    "then": word_set("again"),
    "thus": word_set("far"),
}
_NOT_AFTER = {
    "after": word_set("look looked looks looking named sought the is are"),
    "also": word_set("see"),
    "because": word_set("is was be not"),
    "before": word_set("never ever as the"),
    "but": word_set("all nothing anything everything none"),
    "earlier": word_set(_MEASURED),
    "later": word_set(_MEASURED),
    "so": word_set("do does did doing done if or even not think say is was are were be"),
    "then": word_set("the since until till by back from now only even just"),
}
# The first half of a two-part connective would stay behind in Arg1.
_OTHER_HALF = {"then": word_set("if"), "or": word_set("either whether"), "but": word_set("only")}


def find_connectives(words: list[str]) -> Iterator[tuple[str, int, int]]:
    """Each of the 26 with its first word and the word after it."""
    for start, word in enumerate(words):
        for connective in _BY_FIRST_WORD.get(word, ()):
            end = start + len(_PHRASES[connective])
            if words[start:end] == _PHRASES[connective]:
                yield connective, start, end


def is_other_use(connective: str, before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether the words around make it a preposition, an intensifier, a date or part of a longer expression."""
    if before and before[-1] in _NOT_AFTER.get(connective, ()):
        return True
    if connective == "so" and before and "'" in before[-1]:
        return True
    if after and after[0] in _NOT_BEFORE.get(connective, ()):
        return True
    halves = _OTHER_HALF.get(connective, ())
    return any(word in halves and (word != "only" or "not" in before[:at][-1:]) for at, word in enumerate(before))
