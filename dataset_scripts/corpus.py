"""A corpus under one protocol and task, with every record either kept or skipped for a reason."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from dataset_scripts.errors import InputError
from dataset_scripts.options import CorpusOptions
from dataset_scripts.records import EMPTY_ARGUMENT, OUT_OF_INVENTORY, RELATION_TYPES, Relation
from dataset_scripts.sources import Source, digest_of, read_source
from dataset_scripts.splits import SPLITS, choose_protocol, splitter
from dataset_scripts.tasks import Task, choose_task

OUTSIDE_SPLITS = "outside the splits"
EXCLUDED_GENRE = "excluded genre"


@dataclass(frozen=True, slots=True)
class Example:
    relation: Relation
    labels: tuple[str, ...]
    """Every gold label under the task, first sense first."""

    def as_row(self) -> dict[str, Any]:
        relation = self.relation
        return {
            "id": relation.id,
            "doc": relation.doc,
            "relation_type": relation.type,
            "arg1": relation.arg1,
            "arg2": relation.arg2,
            "label": self.labels[0],
            "gold_labels": list(self.labels),
            "senses": list(relation.senses),
            "connective": relation.connective,
            "genre": relation.genre,
            "scope": relation.scope,
        }


@dataclass
class Corpus:
    source: Source
    options: CorpusOptions
    protocol: str
    task: Task
    relation_types: tuple[str, ...]
    splits: dict[str, list[Example]] = field(default_factory=dict)
    explicit: dict[str, list[Example]] = field(default_factory=dict)
    """Explicit relations by split, whether or not they are among the chosen types."""
    skipped: list[tuple[Relation, str]] = field(default_factory=list)

    @cached_property
    def digest(self) -> str:
        """Changes with any text, label or split."""
        return digest_of((split, self.split_digest(split)) for split in self.splits)

    def split_digest(self, split: str) -> str:
        return digest_of((e.relation.id, e.relation.arg1, e.relation.arg2, e.labels) for e in self.splits[split])

    @property
    def protocol_name(self) -> str:
        detail = {"cv": f" (fold {self.options.fold})", "documents": f" (seed {self.options.split_seed or 0})"}
        return self.protocol + detail.get(self.protocol, "")

    def split(self, name: str) -> list[Example]:
        if name not in self.splits:
            fix = " Split it with --protocol documents." if name in ("train", "dev") else ""
            if fix and any(why == EXCLUDED_GENRE for _, why in self.skipped):
                fix = " Name fewer genres in --exclude_genres."
            raise InputError(
                f"{self.source.name}: expected a {name} split, found {', '.join(self.splits) or 'none'} "
                f"under the {self.protocol} protocol.{fix}"
            )
        return self.splits[name]

    def bad_rows_message(self) -> str | None:
        """What is wrong with a user's own rows. A published corpus has such records too, but nobody can mend those."""
        bad = [(relation, why) for relation, why in self.skipped if why in (EMPTY_ARGUMENT, OUT_OF_INVENTORY)]
        if self.source.format != "table" or not bad:
            return None
        relation, why = bad[0]
        if why == EMPTY_ARGUMENT:
            problem = f"expected text in both arguments, found an empty {'arg2' if relation.arg1 else 'arg1'}"
        else:
            found = repr(self.task.unknown_label(relation) or relation.own_labels[0]) if relation.own_labels else "none"
            problem = f"expected a label among {', '.join(self.task.labels)}; found {found}"
            if self.task.name != "labels" and relation.own_labels:
                problem += " (--task labels takes any labels)"
        others = f", and {len(bad) - 1} more rows are unusable" if len(bad) > 1 else ""
        return f"{relation.origin}: {problem}{others}. Mend the file, or leave such rows out with --skip_bad_rows."

    def check(self) -> "Corpus":
        """Refuse what cannot be trained on or scored."""
        if (message := self.bad_rows_message()) and not self.options.skip_bad_rows:
            raise InputError(message)
        if not self.splits:
            raise InputError(
                f"{self.source.name}: expected {', '.join(self.relation_types)} relations for the {self.task.name} "
                f"task, found none among {len(self.source.relations):,} records. `idrr stats` gives the reasons."
            )
        return self


def read_corpus(data: str | Path, options: CorpusOptions | None = None, task: Task | None = None) -> Corpus:
    options = options or CorpusOptions()
    return build_corpus(read_source(data, options), options, task).check()


def build_corpus(source: Source, options: CorpusOptions, task: Task | None = None) -> Corpus:
    """Apply `options` to the records. `task` overrides theirs with a trained model's."""
    relations = source.relations
    types, genres = _chosen_types(source, options), _excluded_genres(source, options)
    if options.entrel_as_expansion:
        relations = [replace(r, senses=("Expansion",), own_labels=()) if r.type == "EntRel" else r for r in relations]
    protocol = choose_protocol(relations, options)
    split_of = splitter(relations, protocol, options)
    if task is None:
        usable = [relation for relation in relations if not relation.skip and relation.type in ("", *types)]
        task = choose_task(options.task, usable, source.format)
    if options.entrel_as_expansion and task.name == "level2":
        raise InputError("--entrel_as_expansion gives no level-2 sense, so it cannot go with the level2 task.")

    corpus = Corpus(source, options, protocol, task, types)
    for relation in relations:
        split, labels = split_of(relation), task.gold_labels(relation)
        # Corpora have rare second senses outside the task, but in a user's file such a label is a typing error.
        mistyped = source.format == "table" and task.unknown_label(relation) is not None
        unusable = relation.skip or (OUT_OF_INVENTORY if mistyped or not labels else None)
        if not unusable and split in ("train", "dev") and relation.genre in genres:
            unusable = EXCLUDED_GENRE
        if split and not unusable and relation.type == "Explicit":
            corpus.explicit.setdefault(split, []).append(Example(relation, labels))
        if relation.type and relation.type not in types:
            corpus.skipped.append((relation, f"other type ({relation.type})"))
        elif unusable or not split:
            corpus.skipped.append((relation, unusable or OUTSIDE_SPLITS))
        else:
            corpus.splits.setdefault(split, []).append(Example(relation, labels))
    corpus.splits = {split: corpus.splits[split] for split in SPLITS if split in corpus.splits}
    return corpus


def _excluded_genres(source: Source, options: CorpusOptions) -> set[str]:
    """As the data spells them."""
    asked: Sequence[str] | str = options.exclude_genres or []
    if not asked:
        return set()
    genres = {relation.genre for relation in source.relations if relation.genre}
    if not genres:
        raise InputError(f"{source.name} does not give genres, so --exclude_genres cannot choose. Leave it out.")

    def spellings(name: str) -> set[str]:
        return {genre for genre in genres if genre.strip().casefold() == name.strip().casefold()}

    excluded: set[str] = set()
    for item in [asked] if isinstance(asked, str) else asked:
        # A user's own genre may hold a comma.
        for name in [item] if spellings(item) else filter(None, item.split(",")):
            if not spellings(name):
                raise InputError(f"Expected --exclude_genres among {', '.join(sorted(genres))}; found {name!r}.")
            excluded |= spellings(name)
    return excluded


def _chosen_types(source: Source, options: CorpusOptions) -> tuple[str, ...]:
    asked: Sequence[str] | str = options.relation_types or ["Implicit"]
    names = (asked if isinstance(asked, str) else ",".join(asked)).lower().replace(",", " ").split()
    if "all" in names:
        return RELATION_TYPES
    if unknown := set(names) - {name.lower() for name in RELATION_TYPES}:
        raise InputError(
            f"Expected --relation_types among {', '.join(RELATION_TYPES)}, or all; found {min(unknown)!r}."
        )
    if options.relation_types and not any(relation.type for relation in source.relations):
        raise InputError(
            f"{source.name} does not give relation types, so --relation_types cannot choose. Leave it out."
        )
    if options.entrel_as_expansion:
        names.append("entrel")
    return tuple(name for name in RELATION_TYPES if name.lower() in names)
