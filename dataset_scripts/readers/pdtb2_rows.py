"""What the formats of PDTB 2.0 share: Gorn addresses, and the row of `.pipe` and `pdtb2.csv`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dataset_scripts.readers.assembly import make_relation, parse_spans, parse_type, scope_of
from dataset_scripts.readers.text import malformed, quoted
from dataset_scripts.records import Relation

_SECTION_AND_FILE = re.compile(r"([0-9]{1,2})/(?:wsj_)?(?:[0-9]{2})?([0-9]{1,2})")


class Selection(NamedTuple):
    """A stretch of the article, as PDTB 2.0 writes it."""

    spans: str
    gorn_addresses: str
    text: str


class Layout(NamedTuple):
    """Where a format keeps each field. An argument has the positions of its spans, Gorn addresses and text."""

    connectives: tuple[int, ...]
    """The first of these fields that is filled counts."""
    senses: tuple[int, ...]
    arg1: tuple[int, int, int]
    arg2: tuple[int, int, int]


def relation_from_selections(
    doc: str, relation_type: str, arg1: Selection, arg2: Selection, connective: str, senses: Sequence[str], origin: str
) -> Relation:
    return make_relation(
        doc=doc,
        type=relation_type,
        spans=(parse_spans(arg1.spans, origin), parse_spans(arg2.spans, origin)),
        arguments=(arg1.text, arg2.text),
        senses=senses,
        connective=connective,
        scope=scope_of(_sentences(arg1), _sentences(arg2)),
        origin=origin,
    )


def relation_from_row(fields: Sequence[str], layout: Layout, origin: str) -> Relation:
    relation_type = parse_type(fields[0], origin)
    if not (match := _SECTION_AND_FILE.fullmatch(f"{fields[1].strip()}/{fields[2].strip()}")):
        raise malformed(origin, "a section and a file number such as 02 and 15", quoted(fields[1:3]))
    return relation_from_selections(
        doc=f"wsj_{match[1]:0>2}{match[2]:0>2}",
        relation_type=relation_type,
        arg1=Selection(*[fields[index] for index in layout.arg1]),
        arg2=Selection(*[fields[index] for index in layout.arg2]),
        connective=next((fields[index] for index in layout.connectives if fields[index].strip()), ""),
        senses=[fields[index] for index in layout.senses],
        origin=origin,
    )


def _sentences(selection: Selection) -> set[str]:
    """A Gorn address begins with the number of its sentence: `3,0,1;4` touches 3 and 4."""
    return {address.partition(",")[0].strip() for address in selection.gorn_addresses.split(";")} - {""}
