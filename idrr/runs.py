"""The files of a finished run."""

from pathlib import Path
from typing import Any

from dataset_scripts.storage import read_json

RESULTS_FILE = "results.json"


def predictions_file(split: str) -> str:
    return f"predictions_{split}.jsonl"


def read_results(run: str | Path) -> dict[str, Any] | None:
    """`None` for a model that came without its results, as from the Hub."""
    path = Path(run) / RESULTS_FILE
    return read_json(path) if path.is_file() else None
