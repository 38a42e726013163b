"""Gold and predicted labels in the forms that the official scorers of DISRPT and CoNLL-2016 take."""

import json
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from dataset_scripts.errors import InputError
from dataset_scripts.readers.conll import ConllLine
from dataset_scripts.readers.disrpt import COLUMNS, RelsRow
from dataset_scripts.records import Relation
from dataset_scripts.storage import write_text

logger = logging.getLogger(__name__)

Source = TypeVar("Source")

# The scorer passes over any other sense without a word.
_CONLL_ENGLISH_SENSES = {
    *("Comparison.Concession", "Comparison.Contrast", "EntRel"),
    *("Contingency.Cause.Reason", "Contingency.Cause.Result", "Contingency.Condition"),
    *("Expansion.Alternative", "Expansion.Alternative.Chosen alternative", "Expansion.Conjunction"),
    *("Expansion.Exception", "Expansion.Instantiation", "Expansion.Restatement"),
    *("Temporal.Asynchronous.Precedence", "Temporal.Asynchronous.Succession", "Temporal.Synchrony"),
}
_CONLL_CHINESE_SENSES = {
    *("Alternative", "Causation", "Conditional", "Conjunction", "Contrast"),
    *("EntRel", "Expansion", "Progression", "Purpose", "Temporal"),
}


def write_disrpt(
    relations: Sequence[Relation], gold: Sequence[Sequence[str]], predicted: Sequence[str], folder: Path
) -> tuple[Path, Path]:
    """Write `gold.rels` and `predicted.rels`. The scorer takes one gold label, so a second sense is left out."""
    header = "\t".join(COLUMNS)
    gold_lines, predicted_lines = [header], [header]
    for row, labels, prediction in _rows(relations, gold, predicted, RelsRow, "DISRPT .rels"):
        # Older releases lack some columns; the nearest that they have stands in.
        cells = {"u1_raw": row.cells["unit1_txt"], "u2_raw": row.cells["unit2_txt"], **row.cells}
        cells.setdefault("orig_label", cells["label"])
        shared = [cells.get(column, "_") for column in COLUMNS[:-1]]
        gold_lines.append("\t".join([*shared, labels[0]]))
        predicted_lines.append("\t".join([*shared, prediction]))
    return _write_pair(folder, ".rels", gold_lines, predicted_lines)


def write_conll(
    relations: Sequence[Relation], gold: Sequence[Sequence[str]], predicted: Sequence[str], folder: Path
) -> tuple[Path, Path]:
    """Write `gold.json` with every gold sense, and `predicted.json` in the form of a parser's output."""
    gold_lines, predicted_lines = [], []
    for line, labels, prediction in _rows(relations, gold, predicted, ConllLine, "CoNLL"):
        record = json.loads(line.text)
        gold_lines.append(json.dumps({**record, "Sense": list(labels)}))
        predicted_lines.append(json.dumps(_as_parser_output(record, prediction)))
    used = {*predicted, *(labels[0] for labels in gold)}
    if not used <= _CONLL_ENGLISH_SENSES and not used <= _CONLL_CHINESE_SENSES:
        logger.warning(
            "The CoNLL-2016 scorer leaves out, and its validator refuses, senses outside the shared task's own: %s. "
            "A model trained with --task labels on CoNLL data predicts those senses.",
            ", ".join(sorted(used - _CONLL_ENGLISH_SENSES)),
        )
    return _write_pair(folder, ".json", gold_lines, predicted_lines)


def _as_parser_output(record: dict[str, Any], prediction: str) -> dict[str, Any]:
    output: dict[str, Any] = {name: record[name] for name in ("DocID", "ID", "Type") if name in record}
    for name in ("Arg1", "Arg2", "Connective"):
        # Gold tokens are five numbers each; the scorer compares the third, the token's index in its document.
        output[name] = {"TokenList": [token[2] for token in record[name].get("TokenList", [])]}
    return {**output, "Sense": [prediction]}


def _rows(
    relations: Sequence[Relation],
    gold: Sequence[Sequence[str]],
    predicted: Sequence[str],
    kind: type[Source],
    format_name: str,
) -> Iterator[tuple[Source, Sequence[str], str]]:
    for relation, labels, prediction in zip(relations, gold, predicted, strict=True):
        if not isinstance(relation.source, kind):
            raise InputError(
                f"{relation.origin or relation.id}: expected a record read from {format_name} files, found one of "
                f"another format, which lacks the token positions that the scorer needs. Give {format_name} data."
            )
        yield relation.source, labels, prediction


def _write_pair(folder: Path, suffix: str, gold_lines: list[str], predicted_lines: list[str]) -> tuple[Path, Path]:
    paths = folder / f"gold{suffix}", folder / f"predicted{suffix}"
    for path, lines in zip(paths, (gold_lines, predicted_lines), strict=True):
        write_text(path, "".join(f"{line}\n" for line in lines))
    return paths
