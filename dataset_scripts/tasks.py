"""Tasks: which labels exist, and which of them a relation's senses give."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from dataset_scripts.errors import InputError
from dataset_scripts.records import Relation
from dataset_scripts.senses import LEVEL2_PDTB2, LEVEL2_PDTB3, TOP_LEVEL, canonical_sense

REST = "Other"
ONE_VS_REST = tuple(label.lower() for label in TOP_LEVEL)
TASKS = ("4way", "level2", "labels", *ONE_VS_REST)


def _fold(label: str) -> str:
    return " ".join(label.casefold().split())


def _level(sense: str, depth: int) -> str:
    return ".".join(sense.split(".")[:depth])


def _own_labels(relation: Relation) -> tuple[str, ...]:
    return relation.own_labels or relation.senses or ((relation.type,) if relation.type.endswith("Rel") else ())


@dataclass(frozen=True)
class Task:
    name: str
    labels: tuple[str, ...]

    @property
    def positive(self) -> str | None:
        """The class that a one-vs-rest task looks for."""
        return self.labels[1] if self.name in ONE_VS_REST else None

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {_fold(label): label for label in self.labels}

    def label_for(self, text: str) -> str | None:
        """The label that a sense or a label stands for, in any spelling and at any depth."""
        if label := self._spellings.get(_fold(text)):
            return label
        if self.name == "labels":
            return None
        sense = _level(canonical_sense(text), 2 if self.name == "level2" else 1)
        if sense in self.labels:
            return sense
        return REST if self.positive and sense in TOP_LEVEL else None

    def unknown_label(self, relation: Relation) -> str | None:
        """One of a user's labels that is neither the task's nor a PDTB sense."""
        for text in relation.own_labels:
            if not self.label_for(text) and _level(canonical_sense(text), 1) not in TOP_LEVEL:
                return text
        return None

    def gold_labels(self, relation: Relation) -> tuple[str, ...]:
        """A relation's distinct labels, first sense first. One-vs-rest has one: positive if any sense is."""
        texts = _own_labels(relation) if self.name == "labels" else relation.senses
        labels = tuple(dict.fromkeys(label for text in texts if (label := self.label_for(text))))
        return (self.positive,) if self.positive and self.positive in labels else labels


def choose_task(name: str | None, relations: Sequence[Relation], data_format: str) -> Task:
    """Resolve `--task` on the usable relations of the chosen types."""
    name = (name or _default_task(relations, data_format)).strip().lower()
    if name == "4way":
        return Task(name, TOP_LEVEL)
    if name in ONE_VS_REST:
        return Task(name, (REST, name.capitalize()))
    if name == "level2":
        return Task(name, _level2_inventory(relations, data_format))
    if name == "labels":
        training = [relation for relation in relations if relation.split == "train"] or relations
        return Task(name, _commonest_spellings(label for relation in training for label in _own_labels(relation)))
    raise InputError(f"Expected --task to be one of {', '.join(TASKS)}; found {name!r}.")


def _default_task(relations: Sequence[Relation], data_format: str) -> str:
    if data_format != "table":
        return "4way"
    # A few strays among PDTB senses are mistakes to report, not an inventory of the user's own.
    classes = Counter(_level(relation.senses[0], 1) for relation in relations if relation.senses)
    known = [classes[label] for label in TOP_LEVEL if classes[label]]
    mostly_known = len(known) > 1 and 2 * sum(known) > classes.total()
    return "4way" if mostly_known or sum(known) == classes.total() else "labels"


def is_pdtb2(relations: Iterable[Relation], data_format: str) -> bool:
    """Whether the senses are PDTB-2's rather than PDTB-3's."""
    if data_format in ("pdtb", "pipe", "pdtb2csv", "conll"):
        return True
    senses = Counter(_level(sense, 2) for relation in relations for sense in relation.senses)
    return sum(senses[sense] for sense in LEVEL2_PDTB2) > sum(senses[sense] for sense in LEVEL2_PDTB3)


def _level2_inventory(relations: Sequence[Relation], data_format: str) -> tuple[str, ...]:
    if data_format == "conll":
        raise InputError(
            "CoNLL's senses lack List and Pragmatic cause, so they cannot give PDTB-2's 11-way task. "
            "Use --task labels for CoNLL's own senses, or --task 4way."
        )
    return LEVEL2_PDTB2 if is_pdtb2(relations, data_format) else LEVEL2_PDTB3


def _commonest_spellings(labels: Iterable[str]) -> tuple[str, ...]:
    spellings: dict[str, str] = {}
    for label, _ in Counter(labels).most_common():
        spellings.setdefault(_fold(label), label)
    return tuple(spellings[key] for key in sorted(spellings))
