"""The record that every reader gives."""

from dataclasses import dataclass, field
from typing import Any

RELATION_TYPES = ("Implicit", "Explicit", "AltLex", "AltLexC", "EntRel", "NoRel", "Hypophora")

MASKED = "masked"
REJECTED = "rejected"
DUPLICATE = "duplicate"
EMPTY_ARGUMENT = "empty argument"
OUT_OF_INVENTORY = "sense out of inventory"


@dataclass(slots=True, kw_only=True)
class Relation:
    """One record of a corpus. Readers give unusable records too, with `skip` set, so that all are accounted for."""

    id: str
    """Stable, and built from the document and position alone, so that it says nothing of the label."""
    doc: str
    type: str
    """One of `RELATION_TYPES`."""
    arg1: str
    arg2: str
    senses: tuple[str, ...] = ()
    """Every sense, first sense first, spelled by `senses.canonical_sense`."""
    own_labels: tuple[str, ...] = ()
    """The labels of the `labels` task where they are not `senses`: DISRPT's last column, or a user's labels."""
    connective: str = ""
    """Never a model input: an implicit connective gives the sense away."""
    connective_in_arguments: bool = False
    """The format leaves an explicit connective inside the arguments and does not say where."""
    split: str | None = None
    """The corpus's own split: `train`, `dev`, `test` or `test2`."""
    section: int | None = None
    """The Wall Street Journal section, for PDTB."""
    genre: str | None = None
    scope: str | None = None
    """`within` one sentence or `between` sentences, where the corpus tells."""
    skip: str | None = None
    """Why the record cannot be used."""
    origin: str = field(default="", compare=False)
    """The file and line, for messages."""
    source: Any = field(default=None, compare=False, repr=False)
    """What a writer needs to give the record back in its own format."""
