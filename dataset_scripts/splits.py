"""Protocols: which split each relation belongs to."""

import hashlib
import re
from collections.abc import Callable, Sequence

from dataset_scripts.errors import InputError
from dataset_scripts.options import PROTOCOLS, CorpusOptions
from dataset_scripts.records import Relation

SPLITS = ("train", "dev", "test", "test2")
FOLDS = range(1, 13)

Sections = dict[str, Sequence[int]]
_SECTIONS: dict[str, Sections] = {
    "ji": {"train": range(2, 21), "dev": (0, 1), "test": (21, 22)},
    "lin": {"train": range(2, 22), "dev": (22,), "test": (23,)},
    "pk": {"train": range(2, 23), "dev": (0, 1), "test": (23, 24)},
}
_HELD_OUT_SHARE = 0.1


def fold_sections(fold: int) -> Sections:
    """The cross-validation of Kim et al. (2020), whose first fold is P&K."""
    if fold == 1:
        return _SECTIONS["pk"]
    dev, test = (2 * fold - 2, 2 * fold - 1), (2 * fold - 4, 2 * fold - 3)
    return {"train": [section for section in range(25) if section not in dev + test], "dev": dev, "test": test}


def choose_protocol(relations: Sequence[Relation], options: CorpusOptions) -> str:
    has_splits = any(relation.split for relation in relations)
    has_sections = any(relation.section is not None for relation in relations)
    protocol = options.protocol or ("own" if has_splits else "ji" if has_sections else "whole")
    if protocol not in PROTOCOLS:
        raise InputError(f"Expected --protocol to be one of {', '.join(PROTOCOLS)}; found {protocol!r}.")
    if protocol == "cv" and options.fold not in FOLDS:
        raise InputError(f"--protocol cv needs --fold, from 1 to 12; found {options.fold}.")
    if protocol != "cv" and options.fold is not None:
        raise InputError(f"--fold belongs to --protocol cv, but the protocol is {protocol}.")
    if protocol != "documents" and options.split_seed is not None:
        raise InputError(f"--split_seed belongs to --protocol documents, but the protocol is {protocol}.")
    if protocol in (*_SECTIONS, "cv") and not has_sections:
        raise InputError(
            f"--protocol {protocol} needs PDTB's sections, which this data lacks. Use own, documents or whole."
        )
    if protocol == "own" and not has_splits:
        raise InputError(
            "--protocol own needs data that names its splits, which this does not. Use documents or whole."
        )
    return protocol


def splitter(relations: Sequence[Relation], protocol: str, options: CorpusOptions) -> Callable[[Relation], str | None]:
    """A function from a relation to its split, or to `None` where the protocol leaves it out."""
    if protocol == "own":
        return lambda relation: relation.split
    if protocol == "whole":
        return lambda relation: "test"
    if protocol == "documents":
        by_document = _split_documents(relations, options.split_seed or 0)
        return lambda relation: by_document.get(_document(relation))
    sections = fold_sections(options.fold) if options.fold else _SECTIONS[protocol]
    by_section: dict[int | None, str] = {number: split for split, numbers in sections.items() for number in numbers}
    return lambda relation: by_section.get(relation.section)


def _document(relation: Relation) -> str:
    # TED-MDB holds one talk in several files and languages, which must not straddle splits.
    talk = re.match(r"talk_\d+", relation.doc)
    return talk[0] if talk else relation.doc or relation.id


def _split_documents(relations: Sequence[Relation], seed: int) -> dict[str, str]:
    # Ordering by hash gives one split for a seed, whatever the order of the files or the version of Python.
    documents = {_document(relation) for relation in relations if not relation.skip}
    ordered = sorted(documents, key=lambda name: hashlib.sha256(f"{seed}:{name}".encode()).digest())
    if len(ordered) < 3:
        raise InputError(
            f"--protocol documents needs at least 3 documents, found {len(ordered)}. Use --protocol whole."
        )
    size = max(1, round(_HELD_OUT_SHARE * len(ordered)))
    return {name: "test" if rank < size else "dev" if rank < 2 * size else "train" for rank, name in enumerate(ordered)}
