"""PDTB 2.0 as the LDC ships it: `.pdtb` files with a block of lines per relation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dataset_scripts.readers.assembly import parse_type
from dataset_scripts.readers.pdtb2_rows import Selection, relation_from_selections
from dataset_scripts.readers.text import malformed, quoted, read_lines
from dataset_scripts.records import Relation
from dataset_scripts.senses import TOP_LEVEL, canonical_sense

_RULE = "_" * 56
_TEXT, _END_OF_TEXT, _FEATURES = "#### Text ####", "#" * 14, "#### Features ####"
_HEADING = re.compile(r"____(\w+?)____")
_PARTS = ("Sup1", "Arg1", "Arg2", "Sup2")


@dataclass(slots=True)
class _Part:
    """What follows one heading. Only its first selection is its own: a later one is attribution."""

    name: str
    selections: list[Selection] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


def recognises(file: Path) -> bool:
    return file.suffix.lower() == ".pdtb"


def read(files: list[Path]) -> Iterator[Relation]:
    for file in files:
        doc = file.stem.lower() if file.stem.isupper() else file.stem
        for origin, parts in _read_blocks(file):
            yield _relation(doc, parts, origin)


def _read_blocks(file: Path) -> Iterator[tuple[str, list[_Part]]]:
    parts: list[_Part] = []
    unclosed_since = ""
    lines = read_lines(file, latin1=True)
    for origin, line in lines:
        line = line.strip()
        if line == _RULE:
            if parts:
                yield unclosed_since, parts
            parts, unclosed_since = [], "" if parts else origin
        elif line[0] == "_" and (heading := _HEADING.fullmatch(line)):
            parts.append(_Part(heading[1]))
            unclosed_since = unclosed_since or origin
        elif not parts or line[0] == "_":
            raise malformed(origin, "a line of 56 underscores or a heading such as ____Implicit____", quoted(line))
        elif line == _TEXT:
            parts[-1].selections.append(_read_selection(parts[-1], lines, origin))
        else:
            parts[-1].lines.append(line)
    if unclosed_since:
        raise malformed(unclosed_since, "a relation closed by a line of 56 underscores", "the end of the file")


def _read_selection(part: _Part, lines: Iterator[tuple[str, str]], origin: str) -> Selection:
    """Take back the two lines above `#### Text ####`, and read on to the end of the text."""
    gorn_addresses = part.lines.pop() if part.lines and ".." not in part.lines[-1] else ""
    if not part.lines or ".." not in part.lines[-1]:
        raise malformed(origin, "a line of spans and a line of Gorn addresses above the text", "no spans")
    spans = part.lines.pop()
    if part.name in _PARTS and not part.selections and part.lines:
        raise malformed(origin, f"the spans and text of {part.name} just below its heading", quoted(part.lines[0]))
    text: list[str] = []
    for _, line in lines:
        line = line.strip()
        if line == _END_OF_TEXT:
            return Selection(spans, gorn_addresses, " ".join(text))
        if line in (_TEXT, _FEATURES, _RULE):
            break
        text.append(line)
    raise malformed(origin, f"text that ends with a line {_END_OF_TEXT}", "no such line")


def _relation(doc: str, parts: list[_Part], origin: str) -> Relation:
    head, *others = parts
    relation_type = parse_type(head.name, origin)
    selections = {part.name: part.selections[0] for part in others if part.selections and part.name in _PARTS}
    if len(selections) != len(others) or not {"Arg1", "Arg2"} <= selections.keys():
        found = quoted([part.name for part in parts])
        raise malformed(origin, "one relation with an Arg1 and an Arg2, each with its text", f"the headings {found}")
    connective, senses = _connective_and_senses(relation_type, head, origin)
    return relation_from_selections(
        doc, relation_type, selections["Arg1"], selections["Arg2"], connective, senses, origin
    )


def _connective_and_senses(relation_type: str, head: _Part, origin: str) -> tuple[str, list[str]]:
    if relation_type in ("EntRel", "NoRel"):
        return "", []
    # The line after the Features heading holds the attribution; the senses follow it.
    sense_lines = head.lines[head.lines.index(_FEATURES) + 2 :] if _FEATURES in head.lines else []
    if not sense_lines:
        raise malformed(origin, f"{_FEATURES}, a line of attribution and a line of senses", "no senses")
    if relation_type == "AltLex":
        return head.selections[0].text if head.selections else "", ",".join(sense_lines).split(",")
    connectives, senses = [], []
    for line in sense_lines:
        pieces = line.split(",")
        # A connective may hold a comma of its own.
        first_sense = next((index for index, piece in enumerate(pieces) if _is_sense(piece)), 1)
        connectives.append(",".join(pieces[:first_sense]))
        senses += pieces[first_sense:]
    return connectives[0], senses


def _is_sense(text: str) -> bool:
    return canonical_sense(text).partition(".")[0] in TOP_LEVEL
