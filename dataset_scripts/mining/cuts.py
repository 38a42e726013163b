"""Where a connective's two arguments lie among the words of its sentence."""

from collections.abc import Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from dataset_scripts.mining.boundaries import clause_end, clause_start, divides
from dataset_scripts.mining.clauses import (
    AUXILIARIES,
    DETERMINERS,
    EMBEDDERS,
    JOINERS,
    LONGEST_LEAD,
    OPENERS,
    PREPOSITIONS,
    PRONOUNS,
    REPORTING,
    SHORT_SUBJECT,
    STOPS,
    has_verb,
    holds_clause,
    is_finite_verb,
    opens_clause,
    opens_command,
    opens_gerund,
    shared_subject,
    skip_opening_phrase,
)
from dataset_scripts.mining.connectives import ADVERBIALS, SUBORDINATORS, is_other_use, word_set

BETWEEN, INSIDE, FRONTED = "between", "inside", "fronted"
OTHER_USE = "not a discourse connective"
TOO_LONG = "an argument is too long"
NO_CLAUSE = "an argument is not a clause"

_LEADING = OPENERS | JOINERS | word_set(", oh well yeah yes okay um uh")
_MODIFIERS = "just only simply partly mainly largely mostly primarily especially particularly maybe perhaps even"
_TRAILING = STOPS | JOINERS | word_set(f", ( probably possibly shortly soon immediately {_MODIFIERS}")
_OPEN_A_CLAUSE = REPORTING | {";", ":", "that"}
_SET_OFF = ("for example", "for instance", "by contrast", "in addition", "as a result")
_TEMPORAL = ("after", "before")
_LONGEST_CLAUSE = 34


class Cut(NamedTuple):
    position: str
    """`between` two sentences, `inside` one, or `fronted` before both arguments."""
    arg1: Sequence[int] | None
    """None for the sentence before."""
    arg2: range
    """May hold the connective."""
    subject: range = range(0)
    """Words of Arg1 that Arg2 needs as its subject."""


def cut(words: list[str], connective: str, start: int, end: int) -> Cut | str:
    """The arguments of the connective at `words[start:end]`, or the reason that it has none."""
    if is_other_use(connective, words[:start], words[end:]):
        return OTHER_USE
    if connective in SUBORDINATORS and _precedes_main_clause(words, start):
        return _before_both(words, start, end, is_temporal=connective in _TEMPORAL)
    if all(word in _LEADING for word in words[:start]):
        return _opening(words, connective, end)
    if connective in ADVERBIALS:
        return _adverbial(words, connective, start, end)
    return _joining(words, connective, start, end)


def _precedes_main_clause(words: list[str], start: int) -> bool:
    if all(word in _LEADING for word in words[:start]) or words[start - 1] in JOINERS | _OPEN_A_CLAUSE:
        return True
    return words[start - 1] == "," and (words[start - 2] == "that" or not has_verb(words[:start]))


def _before_both(words: list[str], start: int, end: int, is_temporal: bool) -> Cut | str:
    """Although ARG2, ARG1."""
    stop = clause_end(words, end)
    for comma in (at for at in range(end + 2, stop) if words[at] == ","):
        own, main = words[end:comma], words[comma + 1 : stop]
        own_is_clause = opens_clause(own) or (opens_gerund(own) if is_temporal else holds_clause(own))
        if own_is_clause and (opens_clause(main) or opens_command(main)):
            # "In May, after ARG2, ARG1": what came first belongs to Arg1, unless it is a clause of its own.
            lead = range(0 if has_verb(words[:start]) else start)
            return Cut(FRONTED, (*lead, *range(comma + 1, stop)), range(end, comma))
    return NO_CLAUSE


def _opening(words: list[str], connective: str, end: int) -> Cut | str:
    """ARG1. However, ARG2."""
    rest = words[end:]
    if connective in ("earlier", "later") and rest[:1] != [","] and not opens_clause(skip_opening_phrase(rest)):
        return OTHER_USE
    is_clause = has_verb(rest) or opens_command(rest) or (connective in ADVERBIALS and rest[:1] == [","])
    return Cut(BETWEEN, None, range(end, len(words))) if is_clause else NO_CLAUSE


def _joining(words: list[str], connective: str, start: int, end: int) -> Cut | str:
    """ARG1, but ARG2."""
    rest = words[end + (words[end : end + 1] == [","]) : clause_end(words, end)]
    set_off = words[start - 1] in STOPS | {",", "and"}
    if connective in _TEMPORAL:
        opening = list(takewhile(lambda word: word not in JOINERS and word != "(", rest[:SHORT_SUBJECT]))
        is_clause = opens_clause(opening) or opens_gerund(opening)
    elif connective == "or":
        pronoun_first = bool(rest) and rest[0] in PRONOUNS and (set_off or words[start - 1] not in PRONOUNS)
        is_clause = opens_clause(rest) and (pronoun_first or (set_off and "," not in words[:start][-6:-1]))
    elif connective == "so" and not set_off:
        is_clause = opens_clause(rest if rest and rest[0] in DETERMINERS else rest[:2])
    elif connective == "but" and rest and rest[0] in PREPOSITIONS and "not" in words[:start]:
        is_clause = False  # "Not as an end but as a means"
    elif connective == "but" and not set_off and rest and rest[0].endswith(("ing", "with")):
        is_clause = False  # "In a low but piercing voice, she said"
    else:
        is_clause = opens_clause(skip_opening_phrase(rest)) or holds_clause(rest)
    if is_clause:
        return _inside(words, start, end)
    if connective == "but" or (connective in ("so", "or") and set_off):
        return _sharing_subject(words, start, end)
    return NO_CLAUSE if connective in ("although", "because") else OTHER_USE


def _sharing_subject(words: list[str], start: int, end: int) -> Cut | str:
    """She knocked but [she] got no answer: without the subject, Arg2 would show that it was cut from a sentence."""
    found = _inside(words, start, end)
    if isinstance(found, str) or found.arg1 is None:
        return NO_CLAUSE
    first = next((at for at in found.arg1 if words[at] not in _LEADING), found.arg1[0])
    clause, rest = words[first : found.arg1[-1] + 1], words[end : end + 2]
    if opens_command(rest) and (words[start] in ("so", "then") or opens_command(clause)):
        return found
    if not rest or not is_finite_verb(rest, 0):
        return NO_CLAUSE
    subject = shared_subject(clause)
    return found._replace(subject=range(first + subject.start, first + subject.stop)) if subject else NO_CLAUSE


def _adverbial(words: list[str], connective: str, start: int, end: int) -> Cut | str:
    """ARG1; ARG2 therefore ..., or ARG1. ARG2, however, ...: the clause that holds it is Arg2."""
    before, following = words[start - 1], words[end] if end < len(words) else "."
    if before in STOPS or before in JOINERS or (before == "," and connective in ("then", "thus")):
        rest = words[end + (following == ",") :]
        # After a bare "and" or comma, a noun may only be the next item of a list.
        set_off = before in STOPS or words[start - 2] == "," or following == "," or before == "but"
        whole = opens_clause(skip_opening_phrase(rest) if set_off else rest[:3])
        return _inside(words, start, end) if whole else _sharing_subject(words, start, end)
    in_commas = before == following == ","
    at_verb = before in AUXILIARIES or before in PRONOUNS or is_finite_verb(words, start - 1) or has_verb([following])
    at_verb = at_verb or (connective in ("also", "therefore", "however") and before.isalpha())
    if not (in_commas or (at_verb and connective not in _SET_OFF and following.isalpha())):
        return OTHER_USE
    if before in DETERMINERS - {"this", "these"} or before in PREPOSITIONS:
        return OTHER_USE
    for at in range(start - 1, max(start - LONGEST_LEAD, 0) - 1, -1):
        if words[at] in EMBEDDERS and at:
            return NO_CLAUSE
        if (words[at] in STOPS or words[at] in JOINERS) and has_verb(words[:at]):
            has_subject = divides([*words[:start], *words[end + (following == ",") :]], at)
            return _inside(words, at, at + 1) if has_subject else NO_CLAUSE
    # Only a connective of the sentence's first clause reaches back to the sentence before.
    lead = list(dropwhile(AUXILIARIES.__contains__, reversed(words[: start - 1])))[::-1]
    if start > LONGEST_LEAD or (has_verb(skip_opening_phrase(lead)) and not in_commas):
        return NO_CLAUSE
    return Cut(BETWEEN, None, range(len(words)))


def _inside(words: list[str], start: int, end: int) -> Cut | str:
    last = start
    while last and words[last - 1] in _TRAILING:
        last -= 1
    first = clause_start(words, last)
    clause = list(dropwhile(_LEADING.__contains__, words[first:last]))
    if not (has_verb(clause) or opens_command(clause)) or (clause[0] in EMBEDDERS and "," not in clause):
        return NO_CLAUSE
    arg1, arg2 = range(first, last), range(end, clause_end(words, end))
    # So many words hold several clauses, and the connective joins only one of them.
    return TOO_LONG if max(len(arg1), len(arg2)) > _LONGEST_CLAUSE else Cut(INSIDE, arg1, arg2)
