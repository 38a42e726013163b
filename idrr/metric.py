"""Our scoring as an `evaluate.Metric`, which needs no connection."""

from collections.abc import Sequence
from typing import Any

import datasets
import evaluate

from idrr.scoring import score

_INPUTS = """
Args:
    predictions: A label for each relation: all strings, or all integers.
    references: Its gold label, or a list of its gold labels, first sense first.
    labels: The task's labels, in the order that integers index. By default those that occur.
    multi_sense: `any` or `first`.
    macro_over: `gold` (the classes with gold relations) or `all`.
    positive: A class whose `f1` is to be reported as a headline figure.
    resamples, seed: Of the bootstrap intervals; 0 resamples leaves them out.
"""


class RelationMetric(evaluate.Metric):
    """Accuracy, macro-F1 and per-class scores, from 0 to 1, for relations that may have several gold senses."""

    def _info(self) -> evaluate.MetricInfo:
        values = [datasets.Value("string"), datasets.Value("int64")]
        return evaluate.MetricInfo(
            description=self.__doc__,
            citation="",
            inputs_description=_INPUTS,
            features=[
                datasets.Features({"predictions": value, "references": references})
                for value in values
                for references in (datasets.List(value), value)
            ],
        )

    def _compute(
        self, predictions: list[Any], references: list[Any], labels: Sequence[str] | None = None, **settings: Any
    ) -> dict[str, Any]:
        gold = [senses if isinstance(senses, list) else [senses] for senses in references]
        if labels is None:
            labels = sorted({*predictions, *(sense for senses in gold for sense in senses)})
        elif isinstance(predictions[0], int):
            names = dict(enumerate(labels))
            predictions = [names.get(index, index) for index in predictions]
            gold = [[names.get(index, index) for index in senses] for senses in gold]
        return score(gold, predictions, labels, **settings)
