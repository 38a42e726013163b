"""What annotation gives for a pair of sentences."""

import json
from dataclasses import dataclass
from typing import Literal

from dataset_scripts.storage import FORMAT_VERSION


@dataclass(frozen=True, kw_only=True)
class Annotation:
    """Two adjacent sentences of a paragraph, and how they relate.

    `text[arg1_start:arg1_end] == arg1`, where `text` is the document as a Python string with its line ends unchanged.
    """

    doc: str
    arg1: str
    arg2: str
    arg1_start: int
    arg1_end: int
    arg2_start: int
    arg2_end: int
    type: Literal["explicit", "implicit", "none"]
    connective: str | None
    """In lower case: the one in `arg2` or, for an implicit relation, one that would fit."""
    label: str | None
    sense: str | None
    probability: float
    """Of `label`, given that there is a relation. For the type `none`, that there is no sense relation."""


def to_line(annotation: Annotation) -> str:
    return json.dumps({**vars(annotation), "format_version": FORMAT_VERSION}, ensure_ascii=False) + "\n"


def from_line(line: str | bytes) -> Annotation:
    return Annotation(**{name: value for name, value in json.loads(line).items() if name != "format_version"})
