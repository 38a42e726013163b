"""Where one main clause of a sentence ends and the next begins."""

from dataset_scripts.mining.clauses import EMBEDDERS, JOINERS, STOPS, has_verb, opens_clause, skip_opening_phrase

_LONG_CLAUSE = 12
"""In words. Beyond it, even a bare comma before a subject and its verb ends a clause."""


def clause_start(words: list[str], end: int) -> int:
    for at in range(end - 3, 0, -1):
        if divides(words, at) and has_verb(words[at + 1 : end]) and has_verb(words[:at]):
            return at + 1
        if end - at > _LONG_CLAUSE and _splices(words, at) and has_verb(words[at + 1 : end]):
            return at + 1
    return 0


def clause_end(words: list[str], start: int) -> int:
    depth = 0
    for at in range(start, len(words)):
        depth += (words[at] == "(") - (words[at] == ")")
        if depth < 0 or (not depth and at > start + 2 and divides(words, at) and has_verb(words[start:at])):
            return at
        if at - start > _LONG_CLAUSE and words[start] not in EMBEDDERS and _splices(words, at):
            return at
    return len(words)


def _splices(words: list[str], at: int) -> bool:
    return words[at] == "," and opens_clause(words[at + 1 : at + 4])


def divides(words: list[str], at: int) -> bool:
    """Whether another main clause starts after this word."""
    word = words[at]
    if word not in STOPS and word not in JOINERS:
        return False
    rest = skip_opening_phrase(words[at + 1 :])
    if word == ";" or not rest:
        return word == ";"
    set_off = word in STOPS or word == "but" or words[at - 1] == ","
    return set_off and opens_clause(rest)
