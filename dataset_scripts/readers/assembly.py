"""What every reader does to make records: ids, tidy text, reasons to skip, and merging."""

import re
from collections.abc import Iterable
from functools import lru_cache

from dataset_scripts.limits import check_argument_length
from dataset_scripts.readers.text import RESTORE, malformed, quoted
from dataset_scripts.records import DUPLICATE, EMPTY_ARGUMENT, MASKED, RELATION_TYPES, Relation
from dataset_scripts.senses import canonical_sense

Spans = list[tuple[int, int]]

TYPE_SPELLINGS = {name.lower(): name for name in RELATION_TYPES}

_TYPE_RANKS = {name: rank for rank, name in enumerate((*RELATION_TYPES, ""))}
_SPAN = re.compile(r"\s*([0-9]{1,12})\.\.([0-9]{1,12})\s*")
_WSJ_DOCUMENT = re.compile(r"wsj_([0-9]{2})[0-9]{2}", re.IGNORECASE)
_GUM_DOCUMENT = re.compile(r"(?:GUM|GENTLE)_([a-z]+)_.+")


def parse_type(text: str, origin: str, fix: str = RESTORE) -> str:
    if relation_type := TYPE_SPELLINGS.get(text.strip().lower()):
        return relation_type
    raise malformed(origin, f"a relation type ({', '.join(RELATION_TYPES)})", quoted(text), fix)


def parse_spans(text: str, origin: str) -> Spans:
    """Read `10..25;40..52`."""
    spans = []
    for piece in text.split(";") if text.strip() else ():
        match = _SPAN.fullmatch(piece)
        if not match or (start := int(match[1])) > (end := int(match[2])):
            raise malformed(origin, "spans such as 10..25;40..52", quoted(text))
        spans.append((start, end))
    return sorted(spans)


@lru_cache(maxsize=1024)
def section_of(doc: str) -> int | None:
    match = _WSJ_DOCUMENT.fullmatch(doc)
    return int(match[1]) if match else None


@lru_cache(maxsize=1024)
def genre_of(doc: str) -> str | None:
    match = _GUM_DOCUMENT.fullmatch(doc)
    return match[1] if match else None


def scope_of(sentences1: set[str] | set[int], sentences2: set[str] | set[int]) -> str | None:
    """From the sentences that each argument touches."""
    if not sentences1 or not sentences2:
        return None
    return "within" if len(sentences1) == 1 and sentences1 == sentences2 else "between"


def make_relation(
    *,
    doc: str,
    type: str,
    spans: tuple[Spans, Spans],
    arguments: tuple[str, str],
    senses: Iterable[str],
    origin: str,
    connective: str = "",
    scope: str | None = None,
) -> Relation:
    """A record whose id is shared by all on the same spans, until `merge_and_number` tells them apart."""
    arg1, arg2 = " ".join(arguments[0].split()), " ".join(arguments[1].split())
    check_argument_length(arg1, origin)
    check_argument_length(arg2, origin)
    skip = None
    if not arg1 or not arg2:
        skip = EMPTY_ARGUMENT
    elif not arg1.strip("_ ") and not arg2.strip("_ "):
        skip = MASKED
    return Relation(
        id=f"{doc}:{_position(spans[0])}:{_position(spans[1])}",
        doc=doc,
        type=type,
        arg1=arg1,
        arg2=arg2,
        senses=tuple(dict.fromkeys([canonical_sense(sense) for sense in senses if sense.strip()])),
        connective=" ".join(connective.split()),
        section=section_of(doc),
        genre=genre_of(doc),
        scope=scope,
        skip=skip,
        origin=origin,
    )


def merge_and_number(relations: list[Relation]) -> None:
    """Merge usable records of one type on the same spans into the first, and make every id unique."""
    by_position: dict[str, list[Relation]] = {}
    for relation in relations:
        by_position.setdefault(relation.id, []).append(relation)
    for group in by_position.values():
        if len(group) > 1:
            _merge(group)
            # Numbering by type, not by line, gives the same ids whatever order a format lists them in.
            group.sort(key=lambda relation: (relation.skip is not None, _TYPE_RANKS[relation.type]))
            for number, relation in enumerate(group[1:], start=2):
                relation.id += f":{number}"


def _merge(group: list[Relation]) -> None:
    # The text is part of the key because two folders may hold different documents under one name.
    alike: dict[tuple[str, str, str], list[Relation]] = {}
    for relation in group:
        if relation.skip is None:
            alike.setdefault((relation.type, relation.arg1, relation.arg2), []).append(relation)
    for same in alike.values():
        same[0].senses = tuple(dict.fromkeys(sense for relation in same for sense in relation.senses))
        same[0].own_labels = tuple(dict.fromkeys(label for relation in same for label in relation.own_labels))
        for later in same[1:]:
            later.skip = DUPLICATE


def _position(spans: Spans) -> str:
    # No comma or semicolon, so that an id needs no quotes in a table of predictions.
    return "+".join([f"{start}-{end}" for start, end in spans])
