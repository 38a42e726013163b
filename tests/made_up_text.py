"""Seeded synthetic prose, in which every second sentence gives a pair."""

import random
import textwrap

_PEOPLE = ["baker", "miller", "ferryman", "clerk", "weaver", "tanner", "cooper", "glazier"]
_VERBS = ["mended", "painted", "weighed", "counted", "sold", "bought", "carried", "stacked"]
_GOODS = ["barges", "barrels", "ladders", "lanterns", "sacks", "kettles", "ropes", "shutters"]
_PLACES = ["mill", "harbour", "old bridge", "north gate", "market", "customs house"]
_PATTERNS = [
    "The {} or so. However, the {}.",
    "The {} before noon. The {}, but the {}.",
    "The {}. The {} because the {}.",
    "The {} after dark. Although the {}, the {}.",
]


def make_paragraphs(sentences, seed=0):
    """Hard-wrapped paragraphs of two sentences."""
    rng = random.Random(seed)

    def clause():
        goods = f"{rng.randrange(2, 10_000)} {rng.choice(_GOODS)}"
        return f"{rng.choice(_PEOPLE)} {rng.choice(_VERBS)} {goods} at the {rng.choice(_PLACES)}"

    for _ in range(sentences // 2):
        yield textwrap.fill(rng.choice(_PATTERNS).format(clause(), clause(), clause()), 72) + "\n\n"
