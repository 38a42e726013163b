"""The public interface as data, and what one version of it has lost against another."""

import contextlib
import inspect
import io
import json
import re
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path

from transformers import PreTrainedConfig, TrainerCallback, TrainingArguments

PINNED = Path(__file__).with_suffix(".json")
PACKAGES = ("idrr", "modeling_sde", "modeling_ipal", "model_cards", "train_scripts", "dataset_scripts")
MODULES = (*PACKAGES, "dataset_scripts.readers", "dataset_scripts.tables")


def _signature(function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name not in ("self", "cls")]
    fixed = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return {
        "ordered": [p.name for p in fixed if p.kind != p.KEYWORD_ONLY],
        "named": [stars.get(p.kind, p.name) for p in parameters if p.kind != p.POSITIONAL_OR_KEYWORD],
        "required": [p.name for p in fixed if p.default is p.empty],
    }


def _members(name, value):
    if not inspect.isclass(value):
        yield name, _signature(value) if callable(value) else {}
        return
    if issubclass(value, PreTrainedConfig):
        inherited = {item.name for item in fields(PreTrainedConfig)}
        yield name, {"named": [item.name for item in fields(value) if item.name not in inherited]}
        return
    yield name, {"ordered": [item.name for item in fields(value)]} if is_dataclass(value) else {}
    ours = [base for base in value.__mro__ if base.__module__.partition(".")[0] in PACKAGES]
    # A callback's hooks can be called whether it overrides them or not.
    ours += [TrainerCallback] if issubclass(value, TrainerCallback) else []
    for method in sorted({member for base in ours for member in vars(base)}):
        if (method == "__init__" or method[0] != "_") and inspect.isroutine(getattr(value, method)):
            yield f"{name}.{method}", _signature(getattr(value, method))


def _help(main, *words):
    with contextlib.redirect_stdout(io.StringIO()) as text, contextlib.suppress(SystemExit):
        main([*words, "--help"])
    return text.getvalue()


def _flags(text, foreign=()):
    """Every spelling of a flag, and `--flag=choice` for each of its choices."""
    flags = set()
    for line in re.findall(r"^  (--\S.*?)(?:  |$)", text, re.MULTILINE):
        spellings = re.findall(r"(?:^|, )(--[\w-]+)(?: \[?\{(.*?)\})?", line)
        if spellings[0][0].removeprefix("--").removeprefix("no_") not in foreign:
            flags |= {flag for flag, _ in spellings}
            flags |= {f"{spellings[0][0]}={choice}" for choice in spellings[0][1].split(",") if choice}
    positional = text.partition("positional arguments:")[2].partition("options:")[0]
    ordered = re.findall(r"^  ([A-Za-z]\S*)", positional, re.MULTILINE)
    return {"ordered": ordered, "named": sorted(flags)}


def _subcommands(name, main):
    commands = re.findall(r"^    ([\w-]+)", _help(main), re.MULTILINE)
    return {f"{name} {command}": _flags(_help(main, command)) for command in commands}


def describe():
    surface = {}
    for module in map(import_module, MODULES):
        for name in getattr(module, "__all__", ()):
            surface |= _members(f"{module.__name__}.{name}", getattr(module, name))
    surface |= _subcommands("idrr", import_module("idrr_cli.main").main)
    surface |= _subcommands("reproduce.py", import_module("train_scripts.reproduce").main)
    foreign = {item.name for item in fields(TrainingArguments)}
    for script in ("train_sde", "train_ipal", "build_pool"):
        surface[f"{script}.py"] = _flags(_help(import_module(f"train_scripts.{script}").main), foreign)
    return {name: {kind: items for kind, items in entry.items() if items} for name, entry in surface.items()}


def losses(released, current):
    """Each way in which a call or a command line that worked would now fail."""
    for name, before in released.items():
        if (now := current.get(name)) is None:
            yield f"{name} is gone"
            continue
        ordered = before.get("ordered", [])
        if now.get("ordered", [])[: len(ordered)] != ordered:
            yield f"{name} no longer starts with {ordered}"
        for item in set(before.get("named", ())) - {*now.get("named", ()), *now.get("ordered", ())}:
            yield f"{name} lost {item}"
        for item in set(now.get("required", ())) - set(before.get("required", ())):
            yield f"{name} now requires {item}"


if __name__ == "__main__":
    current = describe()
    if lost := list(losses(json.loads(PINNED.read_text()), current)):
        raise SystemExit(f"Not pinned, since {lost[0]}.")
    lines = (f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in current.items())
    PINNED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
