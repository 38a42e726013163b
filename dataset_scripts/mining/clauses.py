"""Telling a clause from a phrase by its function words and verb forms, which needs no tagger."""

import re
from collections.abc import Sequence
from itertools import takewhile

from dataset_scripts.mining.connectives import ADVERBIALS, word_set

STOPS = word_set("; : — – -- -")
OPENERS = word_set("\" “ ‘ ' ` ( [")
JOINERS = word_set("and but so or yet")
REPORTING = word_set("said says say told")
SUBJECTS = word_set("i we he she they")
PRONOUNS = SUBJECTS | word_set("you it there")
DETERMINERS = word_set("the a an this these those my your his her its our their some any no each every another")
PREPOSITIONS = word_set(
    "of in on at to for from by with without about into over under between through during as than upon despite "
    "unlike within among"
)
EMBEDDERS = word_set(
    "that which who whom whose where when while whereas if unless until since because although though after before"
)
AUXILIARIES = word_set(
    "am is are was were has have had do does did will would shall should can cannot could may might must "
    "n't 're 've 'll 'd 'm hath doth shalt"
)
_IRREGULAR_PASTS = word_set(
    "arose ate became began bent bit blew bore bought broke brought built came caught chose cut dealt drank drew "
    "drove dug fed fell felt flew fled forgot fought found froze gave got grew heard held hid hit hung kept knew laid "
    "lay led left lent lost made meant met overcame paid put quit ran rang rode rose said sang sank sat saw sent shook "
    "shot shut slept slid sold sought spent spoke sprang stole stood struck stuck swam swept swore taught thought "
    "threw told took tore understood undertook went wept withdrew woke won wore wrote"
)
_VERBS = word_set(
    "add affect agree allow appear apply argue ask avoid become begin believe belong bring build buy carry choose come "
    "consider consist contain continue create depend describe develop eat enable enjoy ensure exist expect explain "
    "fail feel find follow get give go grow happen hear help hold hope improve include indicate involve keep know "
    "learn let like live look lose love make mean meet need occur offer pay prefer prevent produce provide put receive "
    "reduce reflect remain remember represent require run say see seem sell send serve show speak spend suggest take "
    "teach tell tend think try turn understand use want work write"
)
_THIRD_PERSON = frozenset(re.sub(r"(?<=[^aeo])y$", "ie", re.sub(r"(o|ch)$", r"\1e", verb)) + "s" for verb in _VERBS)
_CONTRACTED = re.compile(r".+(?:n't|'re|'ve|'ll|'d|'m)|(?:it|he|she|that|there|here|what|who|let)'s")
_NOT_BEFORE_FINITE = DETERMINERS - {"this", "these", "some"} | PREPOSITIONS | word_set("be been being having very")
_NOT_A_COMMAND = PREPOSITIONS | EMBEDDERS | PRONOUNS | DETERMINERS | AUXILIARIES | _IRREGULAR_PASTS
_NOT_A_COMMAND |= word_set("not all both only just even now then also and but or so what how why like such half")
_RELATIVES = word_set("which who whom whose where what how")
_NOUNS_IN_ING = word_set("morning evening spring king beijing nothing something anything everything during")
_SENTENCE_ADVERBS = word_set(
    "now then again still today sometimes maybe perhaps actually here like just also if when whenever since once while"
)
_NEVER_OPEN_CLAUSE = word_set("not which who what where because to (")
SHORT_SUBJECT, _LONGEST_SUBJECT, LONGEST_LEAD = 5, 12, 14


def is_finite_verb(words: Sequence[str], at: int) -> bool:
    word, before = words[at], words[at - 1] if at else ""
    if "'" in word and _CONTRACTED.fullmatch(word):
        return True
    if before in _NOT_BEFORE_FINITE:
        return False
    if word in AUXILIARIES or word in _IRREGULAR_PASTS or word in _THIRD_PERSON or word in _VERBS:
        return True
    if before in SUBJECTS or (before in PRONOUNS and word.endswith("s")) or (before == "you" and at == 1):
        return word.isalpha() or word == "'s"
    following = words[at + 1] if at + 1 < len(words) else ""
    if word.endswith("ed"):
        return len(word) > 4 and word.isalpha() and not word.endswith("eed") and following != "by"
    # Between a noun and an article, a word in -s is rarely a plural.
    return word.endswith("s") and len(word) > 4 and before.isalpha() and following in ("the", "a", "an")


def has_verb(words: Sequence[str]) -> bool:
    return any(is_finite_verb(words, at) for at in range(len(words)))


def opens_clause(words: Sequence[str]) -> bool:
    """Whether a subject comes first, and then its own finite verb."""
    words = [word for word in words[:_LONGEST_SUBJECT] if word not in OPENERS]
    if not words or words[0] in PREPOSITIONS or words[0] in _RELATIVES:
        return False
    if words[0] in SUBJECTS or _CONTRACTED.fullmatch(words[0]):
        return not words[0].endswith("n't")
    if is_finite_verb(words, 0) or words[0].endswith(("ing", "ly")) or words[0] in ("not", "never", "still", "only"):
        return words[0].endswith("thing") and has_verb(words[1:3])
    for at, word in enumerate(words[1:], start=1):
        if word in STOPS or word in EMBEDDERS or word in SUBJECTS or word == ",":
            return False
        if is_finite_verb(words, at):
            return True
    return False


def holds_clause(words: Sequence[str]) -> bool:
    """A looser test than `opens_clause`, for connectives that seldom join anything but clauses."""
    if not has_verb(words[1:]) or is_finite_verb(words, 0) or words[0] in _NEVER_OPEN_CLAUSE:
        return False
    if words[0] in DETERMINERS or words[0] in PRONOUNS or words[0] in _SENTENCE_ADVERBS:
        return True
    opening = list(takewhile(lambda word: word not in EMBEDDERS and word not in JOINERS, words[:LONGEST_LEAD]))
    return any(word in AUXILIARIES or word.partition("'")[0] in SUBJECTS for word in opening)


def opens_gerund(words: Sequence[str]) -> bool:
    """As in "after leaving the house"."""
    return len(words) > 1 and words[0].endswith("ing") and words[0] not in _NOUNS_IN_ING and words[1] != "of"


def opens_command(words: Sequence[str]) -> bool:
    """As in "stir the sauce": a first word that takes an object at once."""
    if (
        len(words) < 2
        or not words[0].isalpha()
        or words[0] in _NOT_A_COMMAND
        or words[0].endswith(("ly", "ing", "ed", "s"))
    ):
        return False
    return words[0] in _VERBS or words[1] in DETERMINERS or words[1] in ("it", "them", "up", "out")


def shared_subject(clause: Sequence[str]) -> range:
    """The subject that a further verb would share; empty where it is long or in doubt."""
    if pronouns := [at for at, word in enumerate(clause) if word in SUBJECTS]:
        is_plain = len({clause[at] for at in pronouns}) == 1 and not has_verb(clause[: pronouns[0]])
        return range(pronouns[0], pronouns[0] + is_plain)
    main = skip_opening_phrase(clause)
    if not opens_clause(main) or not REPORTING.isdisjoint(main):
        return range(0)
    start = len(clause) - len(main)
    length = next((at for at, word in enumerate(main) if is_finite_verb(main, at) or word in ADVERBIALS), 0)
    return range(start, start + (length if length < SHORT_SUBJECT else 0))


def skip_opening_phrase(words: Sequence[str]) -> Sequence[str]:
    """Pass over "in the spring," or "if it rains,", to where the subject should be."""
    if words and words[0] in PREPOSITIONS | EMBEDDERS and "," in words[:_LONGEST_SUBJECT]:
        return words[words.index(",") + 1 :]
    return words[1 + ("," in words[1:2]) :] if words and words[0].endswith("ly") else words
