"""What decides a run's predictions, in a form that can be stored and compared however the flags were spelled."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from functools import cache
from pathlib import Path
from typing import Any

from transformers import TrainingArguments

from dataset_scripts.corpus import Corpus
from dataset_scripts.options import CorpusOptions
from idrr.loading import commit_of
from train_scripts.arguments import IpalArguments, RunArguments, SdeArguments
from train_scripts.command_line import parse
from train_scripts.model_inputs import labelled_share
from train_scripts.selector.gap import is_masked_language_model

Settings = dict[str, Any]

# The data's digest answers for the corpus options, and the others change no predicted label.
_IGNORED = {item.name for item in fields(CorpusOptions)}
_IGNORED |= {"config", "data", "cpu_threads", "keep_checkpoints", "dev_only", "detect_no_relation", "card_license"}
_OF_THE_SELECTOR = ("pool", "pool_batches", "selector_guard", "selector_gap")
_TRAINING = """learning_rate num_train_epochs max_steps per_device_train_batch_size gradient_accumulation_steps optim
optim_args adam_beta1 adam_beta2 adam_epsilon weight_decay max_grad_norm lr_scheduler_type lr_scheduler_kwargs
warmup_steps label_smoothing_factor neftune_noise_alpha bf16 fp16 data_seed dataloader_drop_last eval_strategy
eval_steps eval_delay load_best_model_at_end metric_for_best_model greater_is_better train_sampling_strategy"""


def without_path(value: Any) -> Any:
    """A file is known by its name alone, so that what is shared holds no local path."""
    if not value or not isinstance(value, str):
        return value
    path = Path(value)
    is_path = path.is_absolute() or value.startswith("~") or path.exists()
    return (path.name or path.resolve().name) if is_path else value


def _settings(arguments: Mapping[str, Any], training: Mapping[str, Any], processes: int) -> Settings:
    ignored = _IGNORED.union(_OF_THE_SELECTOR if arguments["selector"] == "none" else ())
    settings = {name: without_path(value) for name, value in arguments.items() if name not in ignored}
    settings |= {name: training[name] for name in _TRAINING.split() if name in training}
    return json.loads(json.dumps(settings | {"processes": processes}))


def settings_of(arguments: RunArguments, training: TrainingArguments) -> Settings:
    settings = _settings(asdict(arguments), training.to_dict(), training.world_size)
    return {"architecture": arguments.architecture} | settings


@cache
def _defaults(architecture: str) -> Settings:
    arguments_class = SdeArguments if architecture == SdeArguments.architecture else IpalArguments
    return settings_of(*parse(arguments_class, ["--output_dir=unused"]))


def first_difference(found: Settings, expected: Settings, arguments_class: type[RunArguments]) -> str | None:
    """A setting that `found` lacks came with a later release, and its default does what was done before."""
    found = _defaults(arguments_class.architecture) | found
    name = next((name for name in expected if found.get(name) != expected[name]), None)
    return name and f"{name} {found.get(name)!r}, not {expected[name]!r}"


def run_difference(
    run: Path, results: Mapping[str, Any], arguments: RunArguments, expected: Settings, corpus: Corpus, seed: int
) -> str | None:
    """How a finished run differs from the one that `arguments` and their settings would train."""
    found = _settings(results["arguments"], results["training_arguments"], results["processes"])
    facts = {"architecture": arguments.architecture, "seed": seed, "task": corpus.task.name}
    facts["data_digest"] = corpus.digest
    if arguments.selector != "none" and arguments.pool == "explicit":
        facts["source_digest"] = corpus.source.digest
    stored = {**results, "task": results["scores"]["dev"]["task"]}
    if difference := first_difference({name: stored[name] for name in facts}, facts, type(arguments)):
        return difference

    revisions = [settings.get("encoder_revision") for settings in (found, expected)]
    if _same_commit(str(arguments.encoder), revisions):
        found["encoder_revision"] = expected["encoder_revision"]
    # A run stores what it chose where its flags left the choice open.
    config = arguments.config_class.from_pretrained(run)
    rows = sum(len(each.labels) for each in labelled_share(corpus.split("train"), arguments.train_fraction, seed))
    chosen = {
        "learning_rate": arguments.default_learning_rate(config),
        "num_train_epochs": arguments.default_epochs(math.ceil(rows / expected["per_device_train_batch_size"])),
    }
    if arguments.selector in ("rl", "random"):
        chosen["selector_gap"] = is_masked_language_model(config.encoder_config)
    settled = {name: chosen.get(name) if value is None else value for name, value in expected.items()}
    return first_difference(found | {"architecture": results["architecture"]}, settled, type(arguments))


def _same_commit(encoder: str, revisions: Sequence[str | None]) -> bool:
    if revisions[0] == revisions[1]:
        return True
    first, second = (commit_of(encoder, revision) for revision in revisions)
    return first is not None and first == second
