"""The parts of a card that differ from run to run. Each reads only values that are safe to publish."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from model_cards.corpora import CorpusNote
from model_cards.metadata import FIGURES

_CONVENTIONS = {
    "any": "a prediction is right if it matches any of a relation's gold senses",
    "first": "only a relation's first gold sense counts",
}
_POOLS = {
    "explicit": "Extra pairs were selected from the same corpus's explicit relations, without their connectives.",
    "other": "Extra pairs were selected from a separate pool, whose licence is not recorded here and applies as well.",
}
_SETTINGS = {
    "learning_rate": "Learning rate",
    "per_device_train_batch_size": "Batch size on each device",
    "num_train_epochs": "Epochs",
    "best_epoch": "Epoch kept",
    "seed": "Seed",
    "attention": "Attention",
    "readout": "Readout",
    "lora_rank": "Rank of the adapter",
    "selector": "Selector",
    "max_argument_length": "Tokens kept of each argument",
}


def as_text(value: object) -> str:
    """Character references keep a user's label or name from acting as Markdown or HTML."""
    markup = r"[^A-Za-z0-9 .+()/_-]|(?<=www)\.|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])"
    return re.sub(markup, lambda match: f"&#{ord(match[0])};", str(value))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _percent(value: float) -> str:
    return f"{100 * value:.1f}"


def scores_section(results: Mapping[str, Any]) -> str:
    scores = results.get("scores")
    if not scores:
        return "This is a checkpoint of a run that had not finished." if results else "No scores came with this model."
    last_split, last = ("test", scores["test"]) if "test" in scores else ("dev", scores["dev"])
    figures = [figure for figure in FIGURES if figure in last]
    by_split = (
        [as_text(split), f"{report['n']:,}", *(_with_interval(report, figure) for figure in figures)]
        for split, report in scores.items()
    )
    by_class = (
        [as_text(label), f"{row['support']:,}", *(_percent(row[name]) for name in ("precision", "recall", "f1"))]
        for label, row in last["per_class"].items()
    )
    return (
        f"Task {as_text(last['task'])}; protocol {as_text(last['protocol'])}; relation types: "
        f"{', '.join(map(as_text, last['relation_types']))}. Under the `{last['multi_sense']}` convention, "
        f"{_CONVENTIONS[last['multi_sense']]}. Macro-F1 averages the classes that have gold relations in the split. "
        "The figures are of one seed, with 95% bootstrap intervals. Dev guided training, so its own are optimistic.\n\n"
        f"{_table(['Split', 'Relations', *(FIGURES[figure] for figure in figures)], by_split)}\n\n"
        f"{_table([f'Class, on {last_split}', 'Relations', 'Precision', 'Recall', 'F1'], by_class)}"
        f"{_further_scores(last_split, last)}"
    )


def _further_scores(split: str, report: Mapping[str, Any]) -> str:
    sentences = []
    if "calibration_error" in report:
        sentences.append(f"On {split}, the calibration error is {report['calibration_error']:.3f}.")
    if level2 := report.get("level2"):
        sentences.append(
            f"Its level-2 senses score {_percent(level2['macro_f1'])} macro-F1 over {len(level2['macro_classes'])} "
            f"classes, and {_percent(level2['accuracy'])} accuracy."
        )
    if between := report.get("by_scope", {}).get("between"):
        sentences.append(
            f"On the {between['n']:,} relations between sentences, macro-F1 is {_percent(between['macro_f1'])}."
        )
    return f"\n\n{' '.join(sentences)}" if sentences else ""


def _with_interval(report: Mapping[str, Any], figure: str) -> str:
    return f"{_percent(report[figure])} ({' to '.join(map(_percent, report['intervals'][figure]))})"


def training_section(results: Mapping[str, Any], config: Mapping[str, Any], corpus: CorpusNote) -> str:
    pool = _POOLS.get(results.get("provenance", {}).get("pool"))
    # A finished run that found no pool to select from has an empty history of selections.
    text = f"It was trained on {corpus.name}. {corpus.terms}" + (
        f" {pool}" if pool and results.get("selection", 1) else ""
    )
    values = {**results.get("training_arguments", {}), **results.get("arguments", {}), **results, **config}
    if values.get("readout") in ("first", "mask"):
        values.pop("attention", None)
    if genres := values.get("exclude_genres"):
        text += f" These genres were left out of train and dev: {', '.join(map(as_text, genres))}."
    rows = [[title, as_text(values[name])] for name, title in _SETTINGS.items() if values.get(name) is not None]
    return f"{text}\n\n{_table(['Setting', 'Value'], rows)}" if rows else text
