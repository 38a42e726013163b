"""Scores from gold and predicted labels. `idrr.metric` offers the same through `evaluate`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dataset_scripts.errors import InputError

CONVENTIONS = {
    "any": "a prediction that matches any gold sense is right",
    "first": "only the first gold sense counts",
}
MACRO_OVER = ("gold", "all")
RESAMPLES = 2000


def confusion_cells(
    gold: Sequence[Sequence[str]], predicted: Sequence[str], labels: Sequence[str], multi_sense: str
) -> np.ndarray:
    """Each relation's one cell in the flattened confusion matrix, whose rows are gold."""
    if multi_sense not in CONVENTIONS:
        raise InputError(f"Expected multi_sense to be any or first, found {multi_sense!r}.")
    if len(gold) != len(predicted) or not len(gold):
        raise InputError(f"Expected one prediction for each of {len(gold)} relations, found {len(predicted)}.")
    index = {label: position for position, label in enumerate(labels)}
    cells = []
    for senses, guess in zip(gold, predicted, strict=True):
        if not senses or any(label not in index for label in (guess, *senses)):
            raise InputError(
                f"Expected labels among {', '.join(map(str, labels))}; found {guess!r} for gold {list(senses)}."
            )
        truth = guess if multi_sense == "any" and guess in senses else senses[0]
        cells.append(index[truth] * len(labels) + index[guess])
    return np.array(cells)


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return numerator / np.maximum(denominator, 1)


def class_f1(confusion: np.ndarray) -> np.ndarray:
    """(..., labels, labels) → (..., labels)."""
    return _ratio(2 * confusion.diagonal(axis1=-2, axis2=-1), confusion.sum(-1) + confusion.sum(-2))


def macro_f1(confusion: np.ndarray, macro_over: str = "gold") -> np.ndarray:
    covered = (confusion.sum(-1) > 0) | (macro_over == "all")
    return (class_f1(confusion) * covered).sum(-1) / covered.sum(-1)


def accuracy(confusion: np.ndarray) -> np.ndarray:
    return confusion.trace(axis1=-2, axis2=-1) / confusion.sum((-2, -1))


def _resampled(confusion: np.ndarray, resamples: int, seed: int) -> np.ndarray:
    """Drawing relations with replacement is one multinomial draw over the cells, whatever their number."""
    cells = np.flatnonzero(confusion)
    draws = np.zeros((resamples, confusion.size), dtype=np.int32)
    total = confusion.sum()
    draws[:, cells] = np.random.default_rng(seed).multinomial(total, confusion.flat[cells] / total, size=resamples)
    return draws.reshape(resamples, *confusion.shape)


def score(
    gold: Sequence[Sequence[str]],
    predicted: Sequence[str],
    labels: Sequence[str],
    *,
    multi_sense: str = "any",
    macro_over: str = "gold",
    positive: str | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> dict[str, Any]:
    """Scores from 0 to 1. `positive` adds that class's `f1`; `resamples=0` leaves out the 95% bootstrap intervals."""
    if macro_over not in MACRO_OVER:
        raise InputError(f"Expected macro_over to be gold or all, found {macro_over!r}.")
    size = len(labels)
    confusion = np.bincount(confusion_cells(gold, predicted, labels, multi_sense), minlength=size**2).reshape(
        size, size
    )
    hits, support = confusion.diagonal(), confusion.sum(1)
    columns = {
        "precision": _ratio(hits, confusion.sum(0)),
        "recall": _ratio(hits, support),
        "f1": class_f1(confusion),
        "support": support,
    }

    def headline(matrix: np.ndarray) -> dict[str, np.ndarray]:
        figures = {"accuracy": accuracy(matrix), "macro_f1": macro_f1(matrix, macro_over)}
        return figures | ({"f1": class_f1(matrix)[..., labels.index(positive)]} if positive is not None else {})

    report = {
        "n": len(gold),
        **{name: float(value) for name, value in headline(confusion).items()},
        "multi_sense": multi_sense,
        "macro_classes": [label for label, count in zip(labels, support, strict=True) if count or macro_over == "all"],
        "per_class": {
            label: {name: values[row].item() for name, values in columns.items()} for row, label in enumerate(labels)
        },
        "labels": list(labels),
        "confusion_matrix": confusion.tolist(),
    }
    if resamples:
        draws = headline(_resampled(confusion, resamples, seed))
        report["intervals"] = {name: np.quantile(values, [0.025, 0.975]).tolist() for name, values in draws.items()}
    return report


def best_threshold(probabilities: np.ndarray, is_positive: np.ndarray) -> tuple[float, float]:
    """The threshold with the highest F1 for the positive class, midway between two scores, and that F1."""
    order = np.argsort(-probabilities, kind="stable")
    ranked = probabilities[order].astype(np.float64)
    following = np.append(ranked[1:], 0)
    f1 = 2 * is_positive[order].cumsum() / (np.arange(1, len(ranked) + 1) + is_positive.sum())
    best = int(np.where(ranked > following, f1, -1).argmax())
    return float(np.clip((ranked[best] + following[best]) / 2, 1e-9, 1 - 1e-9)), float(f1[best])
