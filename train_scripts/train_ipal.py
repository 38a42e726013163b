"""Train IPAL: interactive attention over a fine-tuned encoder or a BiLSTM."""

from collections.abc import Sequence

from train_scripts.arguments import IpalArguments
from train_scripts.console import run_script
from train_scripts.run import train


def main(argv: Sequence[str] | None = None) -> None:
    train(IpalArguments, argv)


if __name__ == "__main__":
    run_script(main)
