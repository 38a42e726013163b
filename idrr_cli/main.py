"""The parser of the `idrr` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from typing import NoReturn

from dataset_scripts.errors import InputError, run_command
from idrr_cli import annotate, compare, evaluate, explain, export, predict, push, stats

_COMMANDS = (stats, export, predict, annotate, evaluate, compare, explain, push)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. `{self.prog} --help` lists the arguments.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="idrr",
        description="Implicit discourse relation recognition.",
        epilog="To train: accelerate launch -m train_scripts.train_sde --help (or train_ipal).",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in _COMMANDS:
        name = module.__name__.rpartition(".")[2]
        # An abbreviation that works today would break when a flag is added.
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")

    def command() -> None:
        arguments = build_parser().parse_args(argv)
        arguments.run(arguments)

    return run_command(command)
