"""The relation of each pair of sentences, a window of pairs at a time."""

import logging
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple
from weakref import WeakSet

from dataset_scripts.mining.labeller import class_of
from dataset_scripts.mining.sentences import Text
from idrr.annotation.documents import Document
from idrr.annotation.explicit import Link, fitted_model
from idrr.annotation.records import Annotation
from idrr.annotation.sentences import adjacent_sentences
from idrr.predictor import Prediction, Predictor

logger = logging.getLogger(__name__)

PAIRS_PER_WINDOW = 1024
_ALL_IMPLICIT = (
    "This model has not learned when sentences have no sense relation, so every pair without a connective is called "
    "implicit. Training with --detect_no_relation teaches it."
)
_warned: WeakSet[Predictor] = WeakSet()


class Place(NamedTuple):
    documents: int = 0
    """Those that are finished."""
    pairs: int = 0
    """Those that are finished in the next document."""


class _Pair(NamedTuple):
    doc: str
    first: Text
    second: Text
    link: Link | None
    after: Place


def annotate_windows(
    documents: Iterable[Document], predictor: Predictor, start: Place | None = None
) -> Iterator[tuple[list[Annotation], Place]]:
    """Each window, with the place after it. A window spans documents, so that short ones fill batches too.

    Starting at such a place gives the same later windows, hence the same batches, and scores equal to the last digit.
    """
    threshold = getattr(predictor.model.config, "no_relation_threshold", None)
    pairs = _pairs(documents, start or Place())
    while window := list(islice(pairs, PAIRS_PER_WINDOW)):
        if threshold is None and predictor not in _warned:
            _warned.add(predictor)
            logger.warning(_ALL_IMPLICIT)
        unmarked = [(_unwrapped(pair.first), _unwrapped(pair.second)) for pair in window if not pair.link]
        predictions = iter(predictor.predict(unmarked))
        relations = (_explicit(pair.link) if pair.link else _unmarked(next(predictions), threshold) for pair in window)
        yield list(map(_annotation, window, relations)), window[-1].after


def _pairs(documents: Iterable[Document], start: Place) -> Iterator[_Pair]:
    model = fitted_model()
    for number, document in islice(enumerate(documents), start.documents, None):
        done = start.pairs if number == start.documents else 0
        for count, (first, second) in islice(enumerate(adjacent_sentences(document.lines), 1), done, None):
            yield _Pair(document.id, first, second, model.link(second.text), Place(number, count))


def _unwrapped(sentence: Text) -> str:
    return " ".join(sentence.text.split())


def _explicit(link: Link) -> dict[str, Any]:
    return {"type": "explicit", "label": class_of(link.sense), **link._asdict()}


def _unmarked(prediction: Prediction, threshold: float | None) -> dict[str, Any]:
    if threshold is not None and prediction.no_relation is not None and prediction.no_relation > threshold:
        return {"type": "none", "connective": None, "label": None, "sense": None, "probability": prediction.no_relation}
    # A model of the level2 task has senses for labels.
    label = class_of(prediction.label)
    return {
        "type": "implicit",
        "connective": prediction.connective,
        "label": label,
        "sense": prediction.sense if label == prediction.label else prediction.label,
        "probability": sum(share for name, share in prediction.scores.items() if class_of(name) == label),
    }


def _annotation(pair: _Pair, relation: dict[str, Any]) -> Annotation:
    return Annotation(
        doc=pair.doc,
        arg1=pair.first.text,
        arg2=pair.second.text,
        arg1_start=pair.first.start,
        arg1_end=pair.first.start + len(pair.first.text),
        arg2_start=pair.second.start,
        arg2_end=pair.second.start + len(pair.second.text),
        **relation | {"probability": round(relation["probability"], 4)},
    )
