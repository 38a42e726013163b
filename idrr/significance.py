"""Paired tests of whether two systems differ on the same relations."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from dataset_scripts.errors import InputError
from idrr.scoring import accuracy, class_f1, confusion_cells, macro_f1

Metric = Callable[[np.ndarray], np.ndarray]
Runs = Sequence[Sequence[str]]
_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Comparison:
    """`a` and `b` hold each run's score. The difference is the mean of `a` minus the mean of `b`."""

    a: list[float]
    b: list[float]
    difference: float
    interval: tuple[float, float]
    p_bootstrap: float
    p_randomisation: float


def choose_metric(name: str, labels: Sequence[str], positive: str | None = None, macro_over: str = "gold") -> Metric:
    if name == "accuracy":
        return accuracy
    if name == "macro_f1":
        return partial(macro_f1, macro_over=macro_over)
    if name == "f1" and positive:
        return lambda confusion: class_f1(confusion)[..., labels.index(positive)]
    raise InputError(f"Expected the metric macro_f1, accuracy or, for a one-vs-rest task, f1; found {name!r}.")


def compare(
    gold: Sequence[Sequence[str]],
    a: Runs,
    b: Runs,
    labels: Sequence[str],
    metric: Metric = macro_f1,
    multi_sense: str = "any",
    resamples: int = 10_000,
    seed: int = 0,
) -> Comparison:
    """Two-sided tests of the difference in mean score, with its 95% bootstrap interval.

    The relation is the unit: all runs' predictions for it are drawn, or swapped, together. Taking each run's
    predictions as further relations would make any difference look significant.
    """
    if resamples < 1 or seed < 0:
        raise InputError(f"Expected at least one resample and a seed of 0 or more; found {resamples} and {seed}.")
    size, n = len(labels), len(gold)
    cells_a, cells_b = ([confusion_cells(gold, run, labels, multi_sense) for run in runs] for runs in (a, b))

    def confusions(weights: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """(draws, relations) weights → (draws, labels, labels)."""
        used, column = np.unique(cells, return_inverse=True)
        counts = np.zeros((len(weights), size * size))
        counts[:, used] = weights @ np.eye(len(used), dtype=np.float32)[column]
        return counts.reshape(-1, size, size)

    def mean_score(weights: np.ndarray, runs: list[np.ndarray]) -> np.ndarray:
        return np.mean([metric(confusions(weights, cells)) for cells in runs], axis=0)

    # Repeating runs up to a common count pairs them off without changing either mean.
    pairs = [(cells_a[k % len(a)], cells_b[k % len(b)]) for k in range(math.lcm(len(a), len(b)))]

    def mixed_score(kept: np.ndarray) -> np.ndarray:
        return np.mean([metric(confusions(kept, x) + confusions(1 - kept, y)) for x, y in pairs], axis=0)

    scores_a, scores_b = (
        [float(mean_score(np.ones((1, n)), [cells])[0]) for cells in runs] for runs in (cells_a, cells_b)
    )
    difference = float(np.mean(scores_a) - np.mean(scores_b))
    generator = np.random.default_rng(seed)
    step = max(1, _CELLS_AT_ONCE // max(n, size * size))
    resampled: list[float] = []
    swapped: list[float] = []
    for start in range(0, resamples, step):
        draws = min(step, resamples - start)
        picks = generator.integers(n, size=(draws, n)) + n * np.arange(draws)[:, None]
        weights = np.bincount(picks.ravel(), minlength=draws * n).reshape(draws, n).astype(np.float32)
        resampled.extend(mean_score(weights, cells_a) - mean_score(weights, cells_b))
        kept = generator.integers(2, size=(draws, n)).astype(np.float32)
        swapped.extend(mixed_score(kept) - mixed_score(1 - kept))

    def p_value(under_null: np.ndarray) -> float:
        return float((1 + (np.abs(under_null) >= abs(difference) - 1e-12).sum()) / (1 + resamples))

    low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
    return Comparison(
        scores_a,
        scores_b,
        difference,
        (low, high),
        p_value(np.array(resampled) - difference),
        p_value(np.array(swapped)),
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, which bounds the chance of any false finding among several tests."""
    order = np.argsort(p_values)
    scaled = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(scaled, 1)[np.argsort(order)].tolist()


def mean_and_spread(scores: Sequence[float]) -> str:
    """In points, with the standard deviation where there are several runs."""
    spread = f" ± {100 * np.std(scores, ddof=1):.1f}" if len(scores) > 1 else ""
    return f"{100 * np.mean(scores):.1f}{spread}"
