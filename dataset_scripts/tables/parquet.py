"""Read Parquet a batch at a time."""

import json
from collections.abc import Iterator
from typing import Any

from dataset_scripts.errors import InputError
from dataset_scripts.tables.cells import Record
from dataset_scripts.tables.columns import Columns, check_distinct
from dataset_scripts.tables.source import Source, refusing_damage

BATCH_ROWS = 512
BUFFER_BYTES = 1 << 20


def read_parquet(source: Source, columns: Columns) -> Iterator[Record]:
    from pyarrow.parquet import ParquetFile

    with source.random_access() as stream, refusing_damage(source.name, "Parquet"):
        file = ParquetFile(stream, buffer_size=BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True)
        headers = tuple(header.strip() for header in file.schema_arrow.names)
        check_distinct(headers, source.name)
        columns.roles(headers, source.name)
        class_names = _class_names(file.schema_arrow)
        number = 0
        for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
            batch.validate(full=True)
            for cells in batch.to_pylist():
                number += 1
                origin = f"{source.name}, row {number}"
                for header, names in class_names.items():
                    cells[header] = _named(cells[header], names, origin)
                yield origin, cells
        if number != file.metadata.num_rows:
            raise ValueError(f"{number} of its {file.metadata.num_rows} rows can be read")


def _class_names(schema: Any) -> dict[str, list[str]]:
    """Hugging Face stores a ClassLabel as an integer, and its names in the file's metadata."""
    metadata = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    class_names = {}
    for header, feature in (metadata.get("info", {}).get("features") or {}).items():
        item = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if isinstance(item, dict) and item.get("_type") == "ClassLabel" and header in schema.names:
            class_names[header] = item["names"]
    return class_names


def _named(cell: Any, names: list[str], origin: str) -> Any:
    if isinstance(cell, list):
        return [_named(item, names, origin) for item in cell]
    if not isinstance(cell, int):
        return cell
    if not -1 <= cell < len(names):
        raise InputError(f"{origin}: expected a class number below {len(names)}, found {cell}. Export the file again.")
    return None if cell == -1 else names[cell]  # -1 marks a row with no label.
