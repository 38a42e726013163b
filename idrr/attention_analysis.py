"""How well attention agrees with words marked as signalling the relation (section 3.6 of the IPAL paper)."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dataset_scripts.errors import InputError
from dataset_scripts.options import TableOptions
from dataset_scripts.readers.user_files import read_pairs
from idrr.predictor import Predictor
from idrr.word_attention import WORD, attend_to_words

DEPTH = 10
_MARK = re.compile(r"\[\[([^\[\]]+)\]\]")
_RANDOM_DRAWS = 20


@dataclass(frozen=True)
class MarkedArgument:
    text: str
    is_word: np.ndarray
    """For each match of `WORD`. Punctuation cannot be marked, so it is left out of the ranking."""
    marked: np.ndarray
    """For each word."""


MarkedPair = tuple[MarkedArgument, MarkedArgument]


def read_marked_words(file: str | Path) -> list[MarkedPair]:
    """A table of pairs in which `[[double brackets]]` mark words."""
    pairs = [
        (_marked(row.arg1, row.origin), _marked(row.arg2, row.origin)) for row in read_pairs(str(file), TableOptions())
    ]
    if not any(_is_informative(argument) for pair in pairs for argument in pair):
        raise InputError(
            f"{file}: expected arguments with some words marked, as in `It [[began]] to rain`; found none."
        )
    return pairs


def _marked(cell: str, origin: str) -> MarkedArgument:
    pieces = _MARK.split(cell)
    text = "".join(pieces)
    if "[[" in text or "]]" in text:
        raise InputError(f"{origin}: expected each [[ to be closed by ]] around some words; found {cell[:80]!r}.")
    inside = np.repeat(np.arange(len(pieces)) % 2 == 1, [len(piece) for piece in pieces])
    matches = list(WORD.finditer(text))
    is_word = np.array([any(map(str.isalnum, match[0])) for match in matches], dtype=bool)
    return MarkedArgument(
        text, is_word, np.array([inside[slice(*match.span())].any() for match in matches], dtype=bool)[is_word]
    )


def _is_informative(argument: MarkedArgument) -> bool:
    return bool(argument.marked.any() and not argument.marked.all())


def ndcg(weights: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """NDCG@1 to NDCG@10 (equation 9). Tied words share their gain, so that word order earns nothing."""
    _, group, sizes = np.unique(-weights, return_inverse=True, return_counts=True)
    gains = np.repeat(np.bincount(group, marked) / sizes, sizes)

    def discounted(ranked: np.ndarray) -> np.ndarray:
        return (np.pad(ranked, (0, DEPTH))[:DEPTH] / np.log2(np.arange(DEPTH) + 2)).cumsum()

    return discounted(gains) / discounted(np.sort(marked)[::-1])


def _summary(observations: Iterator[tuple[np.ndarray, MarkedArgument]]) -> dict[str, Any]:
    """Means over the arguments that have both marked and ordinary words. Each one's weights are scaled to sum to 1."""
    curves, marked, ordinary = [], [], []
    for weights, argument in observations:
        if _is_informative(argument):
            weights = weights / max(weights.sum(), 1e-12)
            curves.append(ndcg(weights, argument.marked))
            marked.append(weights[argument.marked].mean())
            ordinary.append(weights[~argument.marked].mean())
    return {
        "ndcg": np.mean(curves, axis=0).tolist(),
        "marked": float(np.mean(marked)),
        "ordinary": float(np.mean(ordinary)),
        "divergence": float(np.mean(marked) - np.mean(ordinary)),
    }


def analyse_attention(predictor: Predictor, pairs: Sequence[MarkedPair]) -> dict[str, dict[str, Any]]:
    """A summary for each of the model's kinds of attention, and under `token_count` for even attention to tokens."""
    attended = [side for a, b in pairs for side in attend_to_words(predictor, (a.text, b.text)).arguments]
    arguments = [argument for pair in pairs for argument in pair]
    series: dict[str, list[Any]] = {kind: [side.weights[kind] for side in attended] for kind in attended[0].weights}
    series["token_count"] = [side.token_counts for side in attended]
    return {
        kind: _summary(
            (np.array(row)[argument.is_word], argument) for row, argument in zip(rows, arguments, strict=True)
        )
        for kind, rows in series.items()
    }


def baseline_attention(pairs: Sequence[MarkedPair], seed: int = 0) -> dict[str, dict[str, Any]]:
    arguments = [argument for pair in pairs for argument in pair]
    generator = np.random.default_rng(seed)
    return {
        "uniform": _summary((np.ones(len(argument.marked)), argument) for argument in arguments),
        "random": _summary(
            (generator.exponential(size=len(argument.marked)), argument) for argument in arguments * _RANDOM_DRAWS
        ),
    }
