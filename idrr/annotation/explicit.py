"""Whether a connective links a sentence to the one before, and in what sense. `benchmarks.fit_connectives` fits it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dataset_scripts.mining.labeller import class_of
from dataset_scripts.storage import read_json
from idrr.annotation.connectives import candidates

FITTED_FILE = Path(__file__).with_suffix(".json")


class Link(NamedTuple):
    connective: str
    sense: str
    probability: float
    """Of the sense's top-level class."""


@dataclass(frozen=True)
class ExplicitModel:
    weights: dict[str, float]
    """A logistic regression, without its `bias`."""
    bias: float
    senses: dict[str, dict[str, float]]
    """For each connective, the probability of each level-2 sense."""

    def link(self, sentence: str) -> Link | None:
        scored = [
            (self.bias + sum(self.weights.get(name, 0) for name in each.features), each.connective)
            for each in candidates(sentence)
        ]
        # In "And then", the second word says more.
        linking = [(connective != "and", logit, connective) for logit, connective in scored if logit > 0]
        if not linking:
            return None
        connective = max(linking)[2]
        shares = self.senses[connective]

        def class_share(sense: str) -> float:
            return sum(share for other, share in shares.items() if class_of(other) == class_of(sense))

        sense = max(shares, key=lambda sense: (class_share(sense), shares[sense]))
        return Link(connective, sense, class_share(sense))


@cache
def fitted_model() -> ExplicitModel:
    content = read_json(FITTED_FILE)
    return ExplicitModel(content["weights"], content["bias"], content["senses"])
