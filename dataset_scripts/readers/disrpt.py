"""DISRPT `.rels` files of every release."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import commonpath
from pathlib import Path

from dataset_scripts.readers.assembly import Spans, make_relation, parse_type, scope_of
from dataset_scripts.readers.folders import require_one_corpus
from dataset_scripts.readers.own_splits import ListedSplits, split_name
from dataset_scripts.readers.text import malformed, quoted, read_lines
from dataset_scripts.records import Relation

COLUMNS = (
    *("doc", "unit1_toks", "unit2_toks", "unit1_txt", "unit2_txt", "u1_raw", "u2_raw"),
    *("s1_toks", "s2_toks", "unit1_sent", "unit2_sent", "dir", "rel_type", "orig_label", "label"),
)
SENTENCE_COLUMNS = ("s1_toks", "s2_toks")

_REQUIRED_COLUMNS = (*COLUMNS[:5], "label")
_GDTB_COLUMNS = tuple(name for name in COLUMNS if not name.endswith("_raw"))
_UNTYPED = ("", "_", "none", "unknown")
_TOKEN_RANGE = re.compile(r"\s*([0-9]{1,12})(?:-([0-9]{1,12}))?\s*")


@dataclass(slots=True)
class RelsRow:
    """The `source` of a record from a `.rels` file."""

    cells: dict[str, str]


def recognises(file: Path) -> bool:
    return file.suffix.lower() == ".rels"


def read(files: list[Path]) -> Iterator[Relation]:
    listed = ListedSplits()
    splits = {file: listed.of(file) or split_name(file.stem)[1] for file in files}
    require_one_corpus({_corpus_of(file, listed) for file in files}, Path(commonpath(files)))
    for file in files:
        for origin, cells in read_rows(file):
            relation = _relation(cells, origin)
            relation.split = splits[file]
            yield relation


def read_rows(file: Path) -> Iterator[tuple[str, dict[str, str]]]:
    lines = read_lines(file)
    origin, line = next(lines, (f"{file}, line 1", ""))
    header = tuple(name.strip().lower() for name in line.rstrip().split("\t"))
    if not set(_REQUIRED_COLUMNS) <= set(header):
        raise malformed(origin, f"a tab-separated header with {', '.join(_REQUIRED_COLUMNS)}", quoted(line.rstrip()))
    labels: set[str] = set()
    for origin, line in lines:
        # Quotes are literal in this format, so the csv module would corrupt rows.
        fields = line.rstrip().split("\t")
        # GDTB writes its Reddit rows with all 15 columns under its header of 13.
        names = COLUMNS if header == _GDTB_COLUMNS and len(fields) == len(COLUMNS) else header
        if len(fields) != len(names):
            raise malformed(origin, f"{len(names)} tab-separated fields, as in the header", str(len(fields)))
        cells = dict(zip(names, fields, strict=True))
        label = cells["label"]
        if not line.endswith("\n") and _looks_cut_short(label, labels, cells.get("orig_label", "")):
            fix = "Restore the file from the corpus or, if the label is whole, end the line with a line break."
            raise malformed(origin, "a whole label", f"the file ending in {quoted(label)}", fix)
        labels.add(label)
        yield origin, cells


def parse_tokens(text: str, origin: str) -> Spans:
    """Read `4-9,15,17-20`. Both ends are included."""
    ranges = []
    for piece in text.split(",") if text.strip("_ ") else ():
        if not (match := _TOKEN_RANGE.fullmatch(piece)):
            raise malformed(origin, "token ranges such as 4-9,15-17", quoted(text))
        ranges.append((int(match[1]), int(match[2] or match[1])))
    return ranges


def scope_of_row(cells: dict[str, str]) -> str | None:
    first, second = (set(cells.get(column, "").strip("_ ").split(",")) - {""} for column in SENTENCE_COLUMNS)
    return scope_of(first, second)


def _looks_cut_short(label: str, earlier_labels: set[str], senses: str) -> bool:
    """A new label that is the start of an earlier one, or that stops inside a word of the row's own senses."""
    if label in earlier_labels:
        return False
    stops_inside_a_word = re.search(rf"(?:^|;){re.escape(label)}[a-z-]", senses) is not None
    return stops_inside_a_word or any(earlier.startswith(label) for earlier in earlier_labels)


def _corpus_of(file: Path, listed: ListedSplits) -> str:
    corpus, split = split_name(file.stem)
    # Files named for a document, or for a split alone, take the name of their folder.
    return corpus if corpus and split and not listed.of(file) else str(file.parent)


def _relation(cells: dict[str, str], origin: str) -> Relation:
    written_type = cells.get("rel_type", "")
    # The units stay in text order: `dir` depends on the sense, so swapping on it would leak the label.
    relation = make_relation(
        doc=cells["doc"].strip(),
        type="" if written_type.strip().lower() in _UNTYPED else parse_type(written_type, origin),
        spans=(parse_tokens(cells["unit1_toks"], origin), parse_tokens(cells["unit2_toks"], origin)),
        arguments=(cells["unit1_txt"].replace("<*>", " "), cells["unit2_txt"].replace("<*>", " ")),
        senses=cells.get("orig_label", cells["label"]).split(";"),
        scope=scope_of_row(cells),
        origin=origin,
    )
    relation.own_labels = (cells["label"].strip(),)
    relation.connective_in_arguments = relation.type == "Explicit"
    relation.source = RelsRow(cells)
    return relation
