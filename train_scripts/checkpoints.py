"""Checkpoints that are known to be whole before an older one is deleted, and are checked before they are used."""

import json
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import Trainer

from dataset_scripts.errors import InputError
from dataset_scripts.storage import read_json, write_json

MANIFEST_FILE = "checkpoint.json"
# Marks a checkpoint from before its first file until after its manifest.
_WRITING_FILE = ".writing"
_STATE_FILE = "trainer_state.json"


@contextmanager
def writing(what: Path) -> Iterator[None]:
    """One message for a full disk, which torch, safetensors and Python each report in their own way."""
    try:
        yield
    except Exception as error:
        # tokenizers raises a bare Exception, and torch a RuntimeError from its archive writer.
        from_library = "os error" in str(error) or "inline_container" in str(error)
        if not (from_library or isinstance(error, OSError | SafetensorError)):
            raise
        cause = getattr(error, "strerror", None) or str(error).strip().splitlines()[0]
        raise InputError(
            f"Cannot write {what} ({cause}). If the disk is full, free some space, "
            "then go on from the last whole checkpoint with --resume_from_checkpoint last."
        ) from error


def _describe(path: Path) -> dict[str, int]:
    checksum = 0
    with path.open("rb") as stream:
        while piece := stream.read(2**22):
            checksum = zlib.crc32(piece, checksum)
    return {"bytes": path.stat().st_size, "crc32": checksum}


def _was_finished(checkpoint: Path) -> bool:
    return (checkpoint / _STATE_FILE).is_file() and not (checkpoint / _WRITING_FILE).exists()


def finished_checkpoints(folder: Path) -> list[Path]:
    """Oldest first."""
    found = [path for path in folder.glob("checkpoint-*") if path.name[11:].isdecimal() and _was_finished(path)]
    return sorted(found, key=lambda path: int(path.name[11:]))


def _damage(checkpoint: Path) -> str | None:
    if not _was_finished(checkpoint):
        return "its writing was cut short"
    if not (checkpoint / MANIFEST_FILE).exists():
        return None  # A plain Trainer writes none.
    for name, expected in read_json(checkpoint / MANIFEST_FILE)["files"].items():
        if not (checkpoint / name).is_file():
            return f"{name} is missing"
        if (found := _describe(checkpoint / name))["bytes"] != expected["bytes"]:
            return f"expected {expected['bytes']:,} bytes in {name}, found {found['bytes']:,}"
        if found != expected:
            return f"{name} has changed since it was written"
    return None


def require_whole(checkpoint: Path) -> None:
    if damage := _damage(checkpoint):
        others = [path for path in finished_checkpoints(checkpoint.parent) if path != checkpoint]
        after = f"go on from {others[-1].name}" if others else "start again"
        raise InputError(f"{checkpoint} is damaged: {damage}. Delete that folder, and resuming will {after}.")


def _delete_old(newest: Path, limit: int | None) -> None:
    """Keep `limit` checkpoints, and the best that each of them knows, so that any one can be resumed."""
    finished = finished_checkpoints(newest.parent)
    earlier = finished[: finished.index(newest) + 1]
    kept = earlier[-limit:] if limit and limit > 0 else earlier
    needed = {path.name for path in kept}
    for path in kept:
        with suppress(ValueError):  # A damaged checkpoint needs nothing.
            needed.add(f"checkpoint-{json.loads((path / _STATE_FILE).read_bytes()).get('best_global_step')}")
    cut_short = [marker.parent for marker in newest.parent.glob(f"checkpoint-*/{_WRITING_FILE}")]
    for path in cut_short + [path for path in earlier if path.name not in needed]:
        (path / _STATE_FILE).unlink(missing_ok=True)  # First, so that a half-deleted folder never looks whole.
        shutil.rmtree(path)


class CheckpointingTrainer(Trainer):
    """A callback with a `save_to(checkpoint)` method adds its files before the checkpoint counts as whole."""

    resumed_from: Path | None = None

    def train(self, resume_from_checkpoint: str | bool | None = None, *args: Any, **kwargs: Any) -> Any:
        if resume_from_checkpoint is True:
            if not (found := finished_checkpoints(Path(self.args.output_dir))):
                raise InputError(f"Expected a whole checkpoint in {self.args.output_dir}, found none.")
            resume_from_checkpoint = str(found[-1])
        # The Trainer does not tell its callbacks where it resumes from.
        self.resumed_from = Path(resume_from_checkpoint) if resume_from_checkpoint else None
        if self.resumed_from:
            require_whole(self.resumed_from)
        return super().train(str(self.resumed_from) if self.resumed_from else None, *args, **kwargs)

    def evaluate(self, *args: Any, **kwargs: Any) -> Any:
        # A data loader draws a random number. An epoch's evaluation can follow a step's checkpoint, and a run that
        # resumed from there would miss that draw.
        with torch.random.fork_rng(devices=[], enabled=self.args.save_strategy == "steps"):
            return super().evaluate(*args, **kwargs)

    def _init_training_state(self, *args: Any, **kwargs: Any) -> Any:
        progress = super()._init_training_state(*args, **kwargs)
        if self.resumed_from and self.state.best_global_step and self.args.load_best_model_at_end:
            # The Trainer keeps a path, and would silently end with other weights if the run's folder had moved.
            best = self.resumed_from.with_name(f"checkpoint-{self.state.best_global_step}")
            if not best.is_dir():
                raise InputError(
                    f"{self.resumed_from} needs {best.name}, the best so far, which is missing. "
                    "Put it back, or delete the later checkpoints too."
                )
            if best != self.resumed_from:
                require_whole(best)
            self.state.best_model_checkpoint = str(best)
        return progress

    def _save_checkpoint(self, model: Any, trial: Any) -> None:
        folder = Path(self._get_output_dir(trial))
        checkpoint = folder / f"checkpoint-{self.state.global_step}"
        limit, self.args.save_total_limit = self.args.save_total_limit, None
        try:
            with writing(checkpoint):
                self._write_whole(checkpoint, model, trial)
        except InputError:
            shutil.rmtree(checkpoint, ignore_errors=True)
            raise
        finally:
            self.args.save_total_limit = limit
        if self.args.should_save:
            _delete_old(checkpoint, limit)
        self.accelerator.wait_for_everyone()

    def _write_whole(self, checkpoint: Path, model: Any, trial: Any) -> None:
        if self.args.should_save:
            checkpoint.mkdir(parents=True, exist_ok=True)
            (checkpoint / _WRITING_FILE).touch()
        self.accelerator.wait_for_everyone()
        super()._save_checkpoint(model, trial)
        self.accelerator.wait_for_everyone()  # Each process adds its random state.
        if self.args.should_save:
            for callback in self.callback_handler.callbacks:
                if hasattr(callback, "save_to"):
                    callback.save_to(checkpoint)
            files = [path for path in checkpoint.glob("[!.]*") if path.is_file() and path.name != MANIFEST_FILE]
            write_json(checkpoint / MANIFEST_FILE, {"files": {path.name: _describe(path) for path in sorted(files)}})
            (checkpoint / _WRITING_FILE).unlink()
