"""The CoNLL-2015 and 2016 shared tasks: a JSON object per line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dataset_scripts.limits import MAX_NESTING
from dataset_scripts.readers.assembly import Spans, make_relation, parse_type, scope_of
from dataset_scripts.readers.own_splits import split_name
from dataset_scripts.readers.text import malformed, quoted, read_lines, read_opening
from dataset_scripts.records import Relation

_OWN_NAMES = ("relations.json", "pdtb-data.json")
_ARGUMENT_OBJECT = re.compile(r'"(?:Arg1|Arg2|Connective)"\s*:\s*\{')
_FILLED_FIELD = re.compile(r'"\s*:\s*\S')
_KIND_NAMES: dict[type, str] = {str: "text", list: "a list", dict: "an object"}
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_BRACES_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"[]{}")
_GOLD_FIX = "Give the task's gold relations.json, undamaged; a parser's output and relations-no-senses.json lack this."


@dataclass(slots=True)
class ConllLine:
    """The `source` of a record from CoNLL data. It stays text: parsed token lists take ten times the memory."""

    text: str


def recognises(file: Path) -> bool:
    name = file.name.lower()
    if file.suffix.lower() not in (".json", ".jsonl") or "no-senses" in name:
        return False
    opening = read_opening(file)
    if _ARGUMENT_OBJECT.search(opening):
        return name in _OWN_NAMES or '"RawText"' in opening
    # Under the task's own name, JSON with other fields is a user's table, and anything else is a damaged file.
    return name in _OWN_NAMES and not _FILLED_FIELD.search(opening)


def read(files: list[Path]) -> Iterator[Relation]:
    splits = {file: _split_of(file) for file in files}
    # The trial data repeats training documents; read last, it is what counts as the duplicate.
    for file in sorted(files, key=lambda file: splits[file] is None):
        for origin, line in read_lines(file):
            relation = _relation(_parse_line(line, origin), origin)
            relation.split = splits[file]
            relation.source = ConllLine(line)
            yield relation


def _split_of(file: Path) -> str | None:
    stem = re.sub(r"[-_.]?relations$", "", file.stem, flags=re.IGNORECASE)
    return split_name(stem)[1] or split_name(file.parent.name)[1]


def _parse_line(line: str, origin: str) -> Any:
    # Each round takes away the innermost brackets, so what is left lies deeper than the limit.
    brackets = _STRING.sub("", line).encode().translate(_BRACES_AS_BRACKETS, _NOT_BRACKETS)
    for _ in range(MAX_NESTING):
        if not (brackets := brackets.replace(b"[]", b"")):
            break
    if b"[]" in brackets or b"[" * (MAX_NESTING + 1) in brackets:
        raise malformed(origin, f"JSON nested at most {MAX_NESTING} deep", "more", "Check that this is the right file.")
    try:
        return json.loads(line)
    except ValueError as error:
        raise malformed(origin, "one JSON object on each line", f"invalid JSON ({error})") from error


def _relation(record: Any, origin: str) -> Relation:
    senses = _field(record, "Sense", list, origin)
    if not all(isinstance(sense, str) for sense in senses):
        raise malformed(origin, "a list of names in Sense", quoted(senses))
    arg1, arg2 = _field(record, "Arg1", dict, origin), _field(record, "Arg2", dict, origin)
    connective = _field(record, "Connective", dict, origin)
    _sentences(connective, origin)  # Only as a check: the writer of predictions relies on these tokens too.
    return make_relation(
        doc=_field(record, "DocID", str, origin),
        type=parse_type(_field(record, "Type", str, origin), origin, _GOLD_FIX),
        spans=(_spans(arg1, origin), _spans(arg2, origin)),
        arguments=(_field(arg1, "RawText", str, origin), _field(arg2, "RawText", str, origin)),
        senses=senses,
        connective=_field(connective, "RawText", str, origin) if "RawText" in connective else "",
        scope=scope_of(_sentences(arg1, origin), _sentences(arg2, origin)),
        origin=origin,
    )


def _field(record: Any, name: str, kind: type, origin: str) -> Any:
    value = record.get(name) if isinstance(record, dict) else None
    if not isinstance(value, kind):
        found = "nothing" if value is None else quoted(value)
        raise malformed(origin, f"{_KIND_NAMES[kind]} in {name}", found, _GOLD_FIX)
    if isinstance(value, str) and not value.isascii():
        # JSON can escape half of a surrogate pair, which no later step could encode.
        return value.encode("utf-8", errors="replace").decode("utf-8")
    return value


def _spans(argument: dict[str, Any], origin: str) -> Spans:
    spans = _field(argument, "CharacterSpanList", list, origin)
    try:
        return sorted([(int(start), int(end)) for start, end in spans])
    except (TypeError, ValueError, OverflowError) as error:
        raise malformed(origin, "pairs of offsets in CharacterSpanList", quoted(spans)) from error


def _sentences(argument: dict[str, Any], origin: str) -> set[int]:
    tokens = argument.get("TokenList", [])
    try:
        return {sentence for _start, _end, _token, sentence, _word in tokens}
    except (TypeError, ValueError) as error:
        raise malformed(origin, "five numbers for each token in TokenList", quoted(tokens), _GOLD_FIX) from error
