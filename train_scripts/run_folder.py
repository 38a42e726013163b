"""What a run writes, and making sure that it overwrites nothing."""

import platform
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

from transformers import PreTrainedModel, PreTrainedTokenizerBase, TrainingArguments

from dataset_scripts.errors import InputError
from dataset_scripts.storage import read_json, write_json, write_text
from idrr.adapter import is_adapter
from idrr.runs import RESULTS_FILE
from model_cards import render_card
from train_scripts.arguments import RunArguments
from train_scripts.checkpoints import finished_checkpoints, writing

ADAPTER_FOLDER = "adapter"
# Records what an unfinished run was started with.
_PLAN_FILE = "unfinished.json"
_OURS = [RESULTS_FILE, _PLAN_FILE, "config.json", "README.md", "*.safetensors", "tokenizer*", "vocab*", "checkpoint-*"]
_OURS += ["predictions_*.jsonl", "selection.jsonl", "selection.png", "configuration_sde.py", "modeling_sde.py"]
_OURS += ["configuration_ipal.py", "modeling_ipal.py", "pairs.py", "attention.py", "encoding.py"]
_OURS += ["connective_head.py", ADAPTER_FOLDER]
# A resumed run may differ from its start in these, since they change no weight.
_FREE_ON_RESUME = ("config", "data", "cpu_threads", "keep_checkpoints", "dev_only", "card_license")
_FIXED_ON_RESUME = ["seed", "data_seed", "world_size", "per_device_train_batch_size", "gradient_accumulation_steps"]
_FIXED_ON_RESUME += ["num_train_epochs", "max_steps", "learning_rate", "lr_scheduler_type", "warmup_steps", "optim"]
_FIXED_ON_RESUME += ["weight_decay", "max_grad_norm", "label_smoothing_factor", "metric_for_best_model"]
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


def planned(folder: Path) -> dict[str, Any]:
    """What the unfinished run in this folder, if any, was started with."""
    return read_json(folder / _PLAN_FILE) if (folder / _PLAN_FILE).exists() else {}


def begin(folder: Path, arguments: RunArguments, training: TrainingArguments, digests: dict[str, str]) -> None:
    """Claim the folder, or check that the run in it was started the same way."""
    plan = {name: value for name, value in asdict(arguments).items() if name not in _FREE_ON_RESUME}
    plan |= {name: getattr(training, name) for name in _FIXED_ON_RESUME} | digests
    before = planned(folder)
    for name in plan:
        if name in before and plan[name] != before[name]:
            raise InputError(
                f"{folder} was started with {name} {before[name]!r}, not {getattr(plan[name], 'value', plan[name])!r}. "
                "Resume with the same data and flags, or choose another --output_dir."
            )
    with writing(folder):
        write_json(folder / _PLAN_FILE, plan)
    if before:
        for left_by_a_kill in [*folder.glob(".*.partial"), *folder.glob(f"{ADAPTER_FOLDER}/.*.partial")]:
            shutil.rmtree(left_by_a_kill) if left_by_a_kill.is_dir() else left_by_a_kill.unlink()


def checkpoint_to_resume(folder: Path, resume: str | None) -> str | None:
    if not resume or resume.lower() not in _LATEST:
        return resume
    return next(map(str, reversed(finished_checkpoints(folder))), None)


def save_model(folder: Path, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
    """Each file appears whole or not at all."""
    with tempfile.TemporaryDirectory(prefix=".", suffix=".partial", dir=folder) as scratch:
        model.save_pretrained(scratch)
        tokenizer.save_pretrained(scratch)
        for path in Path(scratch).iterdir():
            path.replace(folder / path.name)


def finish(folder: Path, results: dict[str, Any], keep_checkpoints: bool) -> None:
    """`results.json` comes last, since it marks the run as finished."""
    results = {**results, "versions": dict(_versions())}
    write_text(folder / "README.md", render_card(results))
    if is_adapter(adapter := folder / ADAPTER_FOLDER):
        write_text(adapter / "README.md", render_card(results, adapter=True))
        write_json(adapter / RESULTS_FILE, results)
    write_json(folder / RESULTS_FILE, results)
    (folder / _PLAN_FILE).unlink()
    if not keep_checkpoints:
        for checkpoint in folder.glob("checkpoint-*"):
            shutil.rmtree(checkpoint)


def _versions() -> Iterator[tuple[str, str]]:
    yield "python", platform.python_version()
    for name in _LIBRARIES:
        for distribution in metadata.distributions(name=name):
            yield name, distribution.version
