"""PDTB 3.0 and other output of the PDTB Annotator: a line of offsets per relation, beside the raw text."""

from collections.abc import Iterator
from os.path import commonpath
from pathlib import Path
from typing import NamedTuple

from dataset_scripts.readers import pipe
from dataset_scripts.readers.assembly import (
    TYPE_SPELLINGS,
    Spans,
    genre_of,
    make_relation,
    parse_spans,
    parse_type,
    section_of,
)
from dataset_scripts.readers.folders import require_one_corpus
from dataset_scripts.readers.gdtb_scope import GdtbScopes
from dataset_scripts.readers.own_splits import ListedSplits
from dataset_scripts.readers.raw_text import read_raw_text
from dataset_scripts.readers.text import malformed, read_lines, read_opening
from dataset_scripts.records import REJECTED, Relation

FIELD_COUNT = 34

_TYPE, _CONNECTIVE_SPAN, _CONNECTIVE, _ARG1, _ARG2, _ADJUDICATION, _PROVENANCE = 0, 1, 7, 14, 20, 27, 32
_SENSES = (8, 9, 11, 12)
_SUFFIXES = ("", ".txt", ".ann", ".pipe")
_ANNOTATION_FOLDERS = ("gold", "ann")


class _Line(NamedTuple):
    origin: str
    fields: list[str]
    spans: tuple[Spans, Spans]
    rejected: bool


def recognises(file: Path) -> bool:
    if file.suffix.lower() not in _SUFFIXES:
        return False
    # By place first, so that a file with a damaged first line is reported and not passed over.
    if any(folder.lower() in _ANNOTATION_FOLDERS for folder in file.parts[-3:-1]) and _find_raw(file):
        return True
    fields = read_opening(file).partition("\n")[0].split("|")
    return FIELD_COUNT <= len(fields) < pipe.FIELD_COUNT and fields[_TYPE].strip().lower() in TYPE_SPELLINGS


def read(files: list[Path]) -> Iterator[Relation]:
    corpus_by_folder = {file.parent: _corpus_of(file.stem) for file in files}
    require_one_corpus(set(corpus_by_folder.values()), Path(commonpath(files)))
    listed = ListedSplits()
    for file in files:
        yield from _read_document(file, listed.of(file))


def _corpus_of(doc: str) -> str:
    if section_of(doc) is not None:
        return "PDTB"
    return "GDTB" if genre_of(doc) else "other standoff"


def _find_raw(annotation: Path) -> Path | None:
    """From gold/00/NAME to raw/00/NAME, or from ann/NAME to raw/NAME."""
    for name in (annotation.name, annotation.stem, f"{annotation.stem}.txt"):
        for depth, folder in enumerate(annotation.parents[:2], start=1):
            for raw_folder in ("raw", "Raw", "RAW"):
                raw = folder.parent.joinpath(raw_folder, *annotation.parts[-depth:-1], name)
                if folder.name != raw_folder and raw.is_file():
                    return raw
    return None


def _read_document(file: Path, split: str | None) -> Iterator[Relation]:
    doc = file.stem
    lines = [_parse_line(line, origin) for origin, line in read_lines(file, latin1=section_of(doc) is not None)]
    if not (raw_file := _find_raw(file)):
        expected = f"its text at {Path('raw', file.parent.name, file.name)} or {Path('raw', file.name)}"
        raise malformed(file, expected, "no such file", "Put the corpus's raw folder beside its gold or ann folder.")
    raw = read_raw_text(raw_file, [span for line in lines if not line.rejected for arg in line.spans for span in arg])
    scopes = GdtbScopes(file)
    for origin, fields, spans, rejected in lines:
        # Nobody corrected the offsets of a rejected line, so one that misses the text is no error.
        readable = not rejected or all(end <= len(raw.text) for arg in spans for _, end in arg)
        connective = fields[_CONNECTIVE].strip("_ ")
        if not connective and not rejected:
            connective = raw.slice(parse_spans(fields[_CONNECTIVE_SPAN], origin), origin)
        relation = make_relation(
            doc=doc,
            type=parse_type(fields[_TYPE], origin),
            spans=spans,
            arguments=(raw.slice(spans[0], origin), raw.slice(spans[1], origin)) if readable else ("", ""),
            senses=[fields[index] for index in _SENSES],
            connective=connective,
            scope=scopes.of(fields[_PROVENANCE], origin),
            origin=origin,
        )
        relation.split = split
        if rejected:
            relation.skip = REJECTED
        yield relation


def _parse_line(line: str, origin: str) -> _Line:
    fields = line.rstrip("\n").split("|")
    # Some versions of the Annotator add fields; twice the count is two lines that lost their break.
    if not FIELD_COUNT <= len(fields) < pipe.FIELD_COUNT:
        raise malformed(origin, f"{FIELD_COUNT} fields separated by |", str(len(fields)))
    spans = parse_spans(fields[_ARG1], origin), parse_spans(fields[_ARG2], origin)
    return _Line(origin, fields, spans, rejected=fields[_ADJUDICATION].strip().lower() == "rejected")
