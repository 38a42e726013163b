"""A user's labelled pairs as records: one file, or a folder of `train`, `dev` and `test` files."""

from collections.abc import Iterator
from pathlib import Path

from dataset_scripts.errors import InputError
from dataset_scripts.options import TableOptions
from dataset_scripts.records import EMPTY_ARGUMENT, RELATION_TYPES, Relation
from dataset_scripts.senses import canonical_sense
from dataset_scripts.tables import TABLE_SUFFIXES, Row, read_table

_SPLIT_NAMES = {"train": "train", "training": "train", "test": "test", "test2": "test2"} | dict.fromkeys(
    ("dev", "development", "val", "valid", "validation"), "dev"
)
_TYPES = {name.lower(): name for name in RELATION_TYPES}


def _split_files(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        split = _SPLIT_NAMES.get(path.stem.strip().lower())
        if split and path.is_file() and path.suffix.strip().lower() in TABLE_SUFFIXES:
            if split in files:
                raise InputError(
                    f"{folder}: expected one {split} file, found {files[split].name} and {path.name}. Keep one."
                )
            files[split] = path
    return files


def read_user_files(path: Path, options: TableOptions) -> list[Relation]:
    if not path.is_dir():
        return list(_read_file(path, _SPLIT_NAMES.get(path.stem.strip().lower()), options))
    files = _split_files(path)
    if not files:
        raise InputError(
            f"{path}: expected a corpus, or files named train, dev and test (such as train.csv), found neither. "
            "Name a file itself, or force a format with --data_format."
        )
    return [relation for split, file in files.items() for relation in _read_file(file, split, options)]


def read_pairs(file: str, options: TableOptions) -> Iterator[Row]:
    """Pairs to label, as a stream. Every row gets an answer, so none can be skipped."""
    for row in read_table(file, ("arg1", "arg2"), options):
        if not (row.arg1 and row.arg2):
            empty = "arg2" if row.arg1 else "arg1"
            raise InputError(
                f"{row.origin}: expected text in both arguments, found an empty {empty}. Fill or remove the row."
            )
        yield row


def _read_file(path: Path, split: str | None, options: TableOptions) -> Iterator[Relation]:
    origins: dict[tuple[str | None, str], str] = {}
    for row in read_table(path, ("arg1", "arg2", "label"), options):
        relation = _relation(row, split or _split_cell(row))
        if (key := (relation.split, relation.id)) in origins:
            raise InputError(
                f"{row.origin}: expected a new id, found {relation.id!r}, already used at {origins[key]}. "
                "Make the ids unique, or name another column with --id_column."
            )
        origins[key] = row.origin
        yield relation


def _split_cell(row: Row) -> str | None:
    return _SPLIT_NAMES.get(row.get("split").lower())


def _relation(row: Row, split: str | None) -> Relation:
    relation_type = row.get("relation_type", "rel_type")
    if row.roles["label"].lower() in ("relation_type", "rel_type"):
        relation_type = ""  # The column is serving as the label, so it must not also filter the rows.
    scope = row.get("scope").lower()
    return Relation(
        id=row.id or f"{split or 'row'}-{row.number}",
        doc=row.get("doc", "document", "doc_id"),
        type=_TYPES.get(relation_type.lower(), ""),
        arg1=row.arg1,
        arg2=row.arg2,
        senses=tuple(canonical_sense(label) for label in row.labels),
        own_labels=row.labels,
        connective=row.get("connective"),
        split=split,
        genre=row.get("genre") or None,
        scope=scope if scope in ("within", "between") else None,
        skip=None if row.arg1 and row.arg2 else EMPTY_ARGUMENT,
        origin=row.origin,
    )
