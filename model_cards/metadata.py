"""The YAML at the head of a card, which the Hub reads."""

from collections.abc import Mapping
from typing import Any

import yaml

from model_cards.corpora import CorpusNote

FIGURES = {"f1": "F1", "macro_f1": "Macro-F1", "accuracy": "Accuracy"}
_METRIC_TYPES = {"f1": "f1", "macro_f1": "f1", "accuracy": "accuracy"}
# Written for the cards. No sentence of a corpus may stand here.
EXAMPLES = (
    ("The road was icy.", "The school bus came late."),
    ("Mira likes to rise at dawn.", "Her brother sleeps until noon."),
    ("The shop sells old instruments.", "A harp and two lutes hang in its window."),
    ("He locked the shed.", "He walked back to the house."),
)


def render_metadata(
    name: str, scores: Mapping[str, Any], corpus: CorpusNote, encoder: str | None, licence: str | None
) -> str:
    results = [_result(split, report, corpus) for split, report in scores.items()]
    metadata = {
        "library_name": "transformers",
        "pipeline_tag": "text-classification",
        "language": corpus.language,
        "license": licence,
        "base_model": encoder,
        "tags": ["idrr", "implicit-discourse-relation-recognition"],
        "widget": [{"text": arg1, "text_pair": arg2} for arg1, arg2 in EXAMPLES],
        "model-index": results and [{"name": name, "results": results}],
    }
    return yaml.safe_dump({key: value for key, value in metadata.items() if value}, sort_keys=False, width=120).strip()


def _result(split: str, report: Mapping[str, Any], corpus: CorpusNote) -> dict[str, Any]:
    setting = f"{report['task']}, protocol {report['protocol']}, {report['multi_sense']} gold sense"
    return {
        "task": {"type": "text-classification", "name": "Discourse relation recognition"},
        "dataset": {"type": corpus.id, "name": corpus.name, "config": setting, "split": split},
        "metrics": [
            {"type": _METRIC_TYPES[figure], "name": title, "value": report[figure]}
            for figure, title in FIGURES.items()
            if figure in report
        ],
    }
