"""Whether a model's confidence matches how often it is right, and the temperature that makes it so."""

from collections.abc import Sequence

import numpy as np
import torch

_BINS = 10
_TEMPERATURES = torch.logspace(-1, 1, 401).tolist()


def calibration_error(confidences: Sequence[float], correct: Sequence[bool]) -> float:
    """The gap between mean confidence and accuracy in ten bins of equal width, weighted by their sizes."""
    confidence = np.asarray(confidences, dtype=np.float64)
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - np.asarray(correct))).sum() / len(confidence))


def fit_temperature(logits: torch.Tensor, gold: torch.Tensor) -> float:
    """The one under which the top label's probability best predicts that it is among the (rows, labels) `gold` flags.

    The likelihood of the gold labels would also try to undo class weights, which one temperature cannot do.
    """
    correct = gold.gather(1, logits.argmax(1, keepdim=True)).squeeze(1).double()

    def loss(temperature: float) -> float:
        confidence = (logits.double() / temperature).softmax(1).amax(1)
        return float(torch.nn.functional.binary_cross_entropy(confidence, correct))

    return min(_TEMPERATURES, key=loss)
