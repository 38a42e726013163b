"""Flags and recipes into checked arguments."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

import torch
import yaml
from transformers import HfArgumentParser, TrainingArguments

from dataset_scripts.errors import InputError
from dataset_scripts.options import pick
from train_scripts.arguments import RunArguments, check_range
from train_scripts.hardware import several_cpu_processes

RECIPES = Path(__file__).parent / "recipes"
_DEV_METRICS = ("score", "macro_f1", "accuracy", "loss")
_AT_LEAST = {
    "learning_rate": 0,
    "num_train_epochs": 0.001,
    "per_device_train_batch_size": 1,
    "per_device_eval_batch_size": 1,
    "gradient_accumulation_steps": 1,
    "weight_decay": 0,
    "dataloader_num_workers": 0,
}


class _Parser(HfArgumentParser):
    def error(self, message: str) -> NoReturn:
        # The usual usage text, of some 150 flags, would bury the message.
        raise InputError(f"{message}. --help lists the flags.")


def _built_in_recipes() -> list[str]:
    return sorted(recipe.stem for recipe in RECIPES.glob("*.yaml"))


def recipe_flags(name: str) -> list[str]:
    """A recipe as flags, so that both are checked alike. Under `extends` it may name a built-in one to override."""
    path = Path(name) if Path(name).is_file() else RECIPES / f"{name}.yaml"
    if not path.is_file():
        built_in = ", ".join(_built_in_recipes())
        raise InputError(f"Expected --config to be a YAML file or one of {built_in}; found {name!r}.")
    try:
        recipe = yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path}: expected YAML, but {' '.join(str(error).split())}") from error
    if not isinstance(recipe, dict):
        raise InputError(f"{path}: expected lines of `flag: value`, found a {type(recipe).__name__}.")
    flags = []
    if (base := recipe.pop("extends", None)) is not None:
        if base not in _built_in_recipes():
            raise InputError(f"{path}: expected `extends` among {', '.join(_built_in_recipes())}; found {base!r}.")
        flags = recipe_flags(str(RECIPES / f"{base}.yaml"))
    for key, value in recipe.items():
        if isinstance(value, list):
            flags += [f"--{key}", *map(str, value)]
        elif value is not None:
            flags.append(f"--{key}={value}")
    return flags


def parse(arguments_class: type[RunArguments], argv: Sequence[str] | None) -> tuple[RunArguments, TrainingArguments]:
    """Flags override the recipe, which overrides the defaults."""
    argv = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(
        (arguments_class, TrainingArguments), allow_abbrev=False, usage="%(prog)s --output_dir RUN [flags]"
    )
    parser.set_defaults(**arguments_class().training_defaults())
    if recipe := parser.parse_args(argv).config:
        argv = recipe_flags(recipe) + argv
    arguments = pick(arguments_class, vars(parser.parse_args(argv)))
    parser.set_defaults(**arguments.training_defaults())
    return arguments, _training_arguments(parser.parse_args(argv))


def _training_arguments(flags: argparse.Namespace) -> TrainingArguments:
    if not flags.output_dir:
        raise InputError("Expected --output_dir, a new folder for the run.")
    for name, low in _AT_LEAST.items():
        check_range(name, getattr(flags, name), low)
    check_range("seed", flags.seed, 0, 2**32 - 1)
    check_range("label_smoothing_factor", flags.label_smoothing_factor, 0, 1)

    values: dict[str, Any] = {item.name: getattr(flags, item.name) for item in fields(TrainingArguments) if item.init}
    values["dataloader_pin_memory"] &= torch.cuda.is_available()
    values["metric_for_best_model"] = values["metric_for_best_model"] or "score"
    if values["metric_for_best_model"].removeprefix("eval_") not in _DEV_METRICS:
        found = values["metric_for_best_model"]
        raise InputError(f"Expected --metric_for_best_model among {', '.join(_DEV_METRICS)}; found {found!r}.")
    if "no" in (values["eval_strategy"], values["save_strategy"]):
        values["load_best_model_at_end"] = False
    values["use_cpu"] |= several_cpu_processes()
    try:
        return TrainingArguments(**values)
    except (ValueError, ImportError) as error:
        raise InputError(" ".join(str(error).split())) from error
