"""Train SDE: a classifier over a frozen encoder, with extra pairs picked by a selector."""

from collections.abc import Sequence

from train_scripts.arguments import SdeArguments
from train_scripts.console import run_script
from train_scripts.run import train


def main(argv: Sequence[str] | None = None) -> None:
    train(SdeArguments, argv)


if __name__ == "__main__":
    run_script(main)
