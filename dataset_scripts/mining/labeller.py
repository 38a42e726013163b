"""The explicit-relation classifier that labels mined pairs: logistic regression, kept as JSON."""

import math
import re
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

from dataset_scripts.corpus import Corpus
from dataset_scripts.errors import InputError
from dataset_scripts.mining.connectives import CONNECTIVES
from dataset_scripts.mining.pool_folder import LABELLER
from dataset_scripts.senses import TOP_LEVEL
from dataset_scripts.storage import read_json, write_json

_WORD = re.compile(r"[^\W\d_]+")
_NEARBY_WORDS = 4
_STEPS, _LEARNING_RATE = 200, 0.5
_CONNECTIVE_PENALTY, _CONTEXT_PENALTY = 0.03, 3.0


def features(connective: str, within_sentence: bool, arg1: str, arg2: str) -> list[str]:
    """The connective, alone and with its position and each nearby word. Saved labellers depend on these names."""
    before, after = _WORD.findall(arg1.lower())[-1:], _WORD.findall(arg2.lower())[:_NEARBY_WORDS]
    context = ["within" if within_sentence else "between", *(f"<{word}" for word in before)]
    context += [f">{word}" for word in dict.fromkeys(after)]
    return [connective, *(f"{connective}|{item}" for item in context)]


def class_of(sense: str) -> str:
    top = sense.partition(".")[0]
    return top if top in TOP_LEVEL else sense


@dataclass(frozen=True)
class Labeller:
    senses: list[str]
    """At level 2, where the corpus has it."""
    weights: dict[str, list[float]]
    """For each feature, a weight for each sense."""

    def knows(self, connective: str) -> bool:
        return connective in self.weights

    def label(self, connective: str, within_sentence: bool, arg1: str, arg2: str) -> tuple[str, float]:
        """The likeliest sense of the likeliest top-level class, and the probability of that class."""
        rows = [row for name in features(connective, within_sentence, arg1, arg2) if (row := self.weights.get(name))]
        logits = [sum(column) for column in zip(*rows, strict=True)]
        top = max(logits)
        odds = {sense: math.exp(logit - top) for sense, logit in zip(self.senses, logits, strict=True)}
        classes: dict[str, float] = {}
        for sense, value in odds.items():
            classes[class_of(sense)] = classes.get(class_of(sense), 0) + value
        best = max(classes, key=classes.__getitem__)
        sense = max((sense for sense in odds if class_of(sense) == best), key=odds.__getitem__)
        return sense, classes[best] / sum(classes.values())

    def save(self, path: Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: str | Path) -> "Labeller":
        """From its file, or from the pool that holds it."""
        path = Path(path).expanduser()
        content = read_json(path / LABELLER if path.is_dir() else path)
        try:
            weights = {name: [float(value) for value in row] for name, row in content["weights"].items()}
            labeller = cls([str(sense) for sense in content["senses"]], weights)
            if {len(row) for row in weights.values()} != {len(labeller.senses)}:
                raise ValueError("the weights do not match the senses")
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise InputError(
                f"{path}: expected a labeller, found other content ({error!r}). Name the labeller.json of a pool."
            ) from error
        return labeller


def train_labeller(corpus: Corpus) -> Labeller:
    """Fit to the explicit training relations that have one of the 26 connectives."""
    explicit = [example.relation for example in corpus.explicit.get("train", [])]
    relations = [relation for relation in explicit if relation.connective.lower() in CONNECTIVES and relation.senses]
    if not relations:
        found = f"{len(explicit):,}, none with a connective such as but or because" if explicit else "none"
        raise InputError(
            f"{corpus.source.name}: expected explicit training relations to learn labels from, found {found}. "
            "Give a corpus that names its connectives (a table needs relation_type and connective columns), "
            "or reuse another pool's labeller with --labeller."
        )
    rows = [features(r.connective.lower(), r.scope == "within", r.arg1, r.arg2) for r in relations]
    targets = [r.senses[0] for r in relations]
    return _fit(rows, [sense if class_of(sense) == sense else ".".join(sense.split(".")[:2]) for sense in targets])


def _fit(rows: list[list[str]], targets: list[str]) -> Labeller:
    """Full-batch AdaGrad from zero, so that the same corpus always gives the same weights."""
    import numpy as np

    counts = Counter(name for row in rows for name in row)
    names = sorted(name for name, count in counts.items() if count > 2 or name in CONNECTIVES)
    senses = sorted(set(targets))
    column = {name: number for number, name in enumerate(names)}
    # The last row of the weights stays zero, and pads the shorter lists of features.
    width = max(map(len, rows))
    active = np.array([[column.get(name, len(names)) for name in row + [""] * (width - len(row))] for row in rows])
    truth = np.eye(len(senses))[[senses.index(target) for target in targets]]
    penalty = np.array([[_CONNECTIVE_PENALTY if name in CONNECTIVES else _CONTEXT_PENALTY] for name in names])
    weights, squares = np.zeros((len(names) + 1, len(senses))), np.full((len(names), len(senses)), 1e-8)
    for _ in range(_STEPS):
        odds = np.exp(weights[active].sum(axis=1))
        errors = odds / odds.sum(axis=1, keepdims=True) - truth
        sums = [np.bincount(active.ravel(), error.repeat(width), len(weights)) for error in errors.T]
        gradient = np.stack(sums, axis=1)[:-1] + penalty * weights[:-1]
        squares += gradient**2
        weights[:-1] -= _LEARNING_RATE * gradient / np.sqrt(squares)
    return Labeller(senses, dict(zip(names, weights[:-1].round(4).tolist(), strict=True)))
