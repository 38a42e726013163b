"""The rows so far and the place reached, kept beside the output so that a killed run can go on."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from dataset_scripts.errors import InputError
from dataset_scripts.sources import digest_of
from dataset_scripts.storage import read_json, write_json
from idrr.annotation.documents import Inputs
from idrr.annotation.explicit import FITTED_FILE
from idrr.annotation.records import Annotation, to_line
from idrr.annotation.relations import Place
from idrr.predictor import Predictor

# A model is known by its answers. Its weights would not serve: merging an adapter rounds differently by machine.
_PROBES = [
    ("It rained all night.", "The match was called off."),
    ("She opened the door.", "She walked in and sat down."),
    ("The ferry is slow", "a barge is slower"),
]
_TOLERANCE = 1e-4


class Unfinished:
    def __init__(self, folder: Path, inputs: Inputs, predictor: Predictor) -> None:
        self.rows, self._state = folder / "rows.jsonl", folder / "progress.json"
        self._origin = {"inputs": _input_digest(inputs), **_model_signature(predictor)}
        self.place, self.count, size = Place(), 0, 0
        # The rows are gone if the kill came just after they became the output.
        if self._state.exists() and self.rows.exists():
            saved = read_json(self._state)
            if change := self._change(saved):
                raise InputError(
                    f"Expected the inputs and model that this output was started with, found {change}. "
                    f"Restore them to go on, or delete {folder} to start again."
                )
            self.place, self.count, size = Place(*saved["place"]), saved["rows"], saved["bytes"]
        with self.rows.open("ab") as stream:
            stream.truncate(size)

    def _change(self, saved: dict[str, Any]) -> str | None:
        now = self._origin
        if saved["inputs"] != now["inputs"]:
            return "other files, or other flags for reading them"
        if saved["model"] != now["model"] or any(
            abs(old - new) > _TOLERANCE for old, new in zip(saved["answers"], now["answers"], strict=True)
        ):
            return "another model, or a change of --int8 or --bf16"
        return "that its rows have been cut short" if self.rows.stat().st_size < saved["bytes"] else None

    def add(self, annotations: list[Annotation], place: Place) -> None:
        """Rows reach the disk first, so the saved place is never ahead of them."""
        with self.rows.open("ab") as stream:
            stream.write("".join(map(to_line, annotations)).encode())
            stream.flush()
            os.fsync(stream.fileno())
            size = stream.tell()
        self.place, self.count = place, self.count + len(annotations)
        write_json(self._state, {**self._origin, "place": place, "rows": self.count, "bytes": size})


@contextmanager
def resuming(output: Path, inputs: Inputs, predictor: Predictor) -> Iterator[Unfinished]:
    """The folder is hidden, so it is never read as input. It stays only if the block fails after saving some rows."""
    folder = output.with_name(f".{output.name}.unfinished")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(timeout=0)
    except Timeout as error:
        raise InputError(f"Another process is writing {output}. Wait for it, or choose another --output.") from error
    finished = False
    try:
        with lock:
            yield Unfinished(folder, inputs, predictor)
        finished = True
    finally:
        if finished or not (folder / "progress.json").exists():
            shutil.rmtree(folder, ignore_errors=True)


def _input_digest(inputs: Inputs) -> str:
    digest = hashlib.sha256(repr(inputs.options).encode())
    for part in _contents(inputs.files()):
        digest.update(part)
    return digest.hexdigest()


def _contents(files: Iterable[Path]) -> Iterator[bytes]:
    for path in files:
        yield os.fsencode(path) + b"\0"
        try:
            with path.open("rb") as stream:
                content = hashlib.sha256()
                while block := stream.read(1 << 16):
                    content.update(block)
            yield content.digest()
        except OSError:
            yield b"unreadable"


def _model_signature(predictor: Predictor) -> dict[str, Any]:
    threshold = getattr(predictor.model.config, "no_relation_threshold", None)
    settings = [predictor.task.labels, threshold, version("sentencex"), FITTED_FILE.read_text(encoding="utf-8")]
    predictions = predictor.predict(_PROBES)
    answers = [value for each in predictions for value in (*each.scores.values(), each.no_relation or 0)]
    return {"model": digest_of(settings), "answers": answers}
