"""What a run writes, and making sure that it overwrites nothing."""

import platform
import shutil
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import torch

from dataset_scripts.errors import InputError
from dataset_scripts.pool import PoolRow
from dataset_scripts.storage import read_json, write_json
from idrr.runs import RESULTS_FILE

# Records what an unfinished run was started with.
_PLAN_FILE = "unfinished.json"
_OURS = [RESULTS_FILE, _PLAN_FILE, "config.json", "README.md", "*.safetensors", "tokenizer*", "vocab*", "checkpoint-*"]
_OURS += ["predictions_*.jsonl", "selection.jsonl"]
_LATEST = ("true", "last", "latest")
_LIBRARIES = ("idrr", "torch", "transformers", "accelerate", "datasets", "tokenizers")


def check_output_folder(folder: Path, resume: str | None) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"Expected --output_dir to be a folder, but {folder} is a file.")
    if (folder / RESULTS_FILE).exists():
        raise InputError(f"{folder} already holds a finished run. Choose another --output_dir, or delete it.")
    if (folder / _PLAN_FILE).exists():
        if not resume:
            raise InputError(
                f"{folder} already holds an unfinished run. "
                "Continue it with --resume_from_checkpoint last, or choose another --output_dir."
            )
    elif taken := [path.name for pattern in _OURS for path in folder.glob(pattern)]:
        raise InputError(
            f"{folder} already holds {taken[0]}, which a run would overwrite. Choose another --output_dir."
        )
    if resume and resume.lower() not in _LATEST and not (Path(resume) / "trainer_state.json").is_file():
        raise InputError(f"Expected --resume_from_checkpoint to be last or a checkpoint folder; found {resume!r}.")


def begin(folder: Path, plan: dict[str, Any]) -> None:
    """Claim the folder, or check that the run in it was started the same way."""
    if (folder / _PLAN_FILE).exists():
        before = read_json(folder / _PLAN_FILE)
        for name in plan.keys() & before.keys():
            if plan[name] != before[name]:
                raise InputError(
                    f"{folder} was started with {name} {before[name]!r}, not {plan[name]!r}. "
                    "Resume with the same data and flags, or choose another --output_dir."
                )
    write_json(folder / _PLAN_FILE, plan)


def checkpoint_to_resume(folder: Path, resume: str | None, last_file: str) -> str | None:
    """A checkpoint is whole if it holds `last_file`, the last that is written to it."""
    if not resume or resume.lower() not in _LATEST:
        return resume
    whole = [path.parent for path in folder.glob(f"checkpoint-*/{last_file}")]
    return str(max(whole, key=lambda path: int(path.name.rpartition("-")[2]))) if whole else None


def finish(folder: Path, results: dict[str, Any], keep_checkpoints: bool) -> None:
    """`results.json` comes last, since it marks the run as finished."""
    write_json(folder / RESULTS_FILE, {**results, "versions": dict(_versions())})
    (folder / _PLAN_FILE).unlink()
    if not keep_checkpoints:
        for checkpoint in folder.glob("checkpoint-*"):
            shutil.rmtree(checkpoint)


def _versions() -> Iterator[tuple[str, str]]:
    yield "python", platform.python_version()
    for name in _LIBRARIES:
        for distribution in metadata.distributions(name=name):
            yield name, distribution.version


def selection_rows(pool: Sequence[PoolRow], scores: torch.Tensor) -> Iterator[dict[str, Any]]:
    """`scores` has one entry for each row that was not dropped."""
    remaining = iter(scores.tolist())
    for row in pool:
        score = 0.0 if row.dropped else next(remaining)
        entry = {"id": row.relation.id, "label": row.label, "selected": score > 0.5, "score": score}
        yield entry | ({"reason": row.dropped} if row.dropped else {})
