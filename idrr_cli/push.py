"""Publish a run's model to the Hub in one commit: weights, config, tokenizer, code and card."""

import argparse
from pathlib import Path

from idrr_cli.shared import logger


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="RUN", type=Path, help="A finished run, a saved model with its tokenizer, or default."
    )
    parser.add_argument("name", metavar="ORG/NAME", help="The repository. It is created if need be.")
    parser.add_argument("--public", action="store_true", help="Make a new repository public, or push to a public one.")
    parser.add_argument("--revision", metavar="BRANCH", help="The branch, created if need be; main by default.")
    parser.add_argument(
        "--dry-run", "--dry_run", action="store_true", help="List the files with their sizes, and contact no server."
    )


def run(arguments: argparse.Namespace) -> None:
    from transformers.utils.logging import disable_progress_bar

    from idrr.clean_export import Export
    from idrr.hub import Repository, check_repository_name

    disable_progress_bar()
    check_repository_name(arguments.name)
    export = Export.of_run(arguments.folder)
    if arguments.dry_run:
        with export.written(arguments.name, arguments.revision) as folder:
            for path in sorted(folder.iterdir()):
                print(f"{path.name}\t{path.stat().st_size}")
        return

    repository = Repository.open(arguments.name, private=not arguments.public, revision=arguments.revision)
    with export.written(repository.name, repository.revision) as folder:
        logger.info("Uploading %.1f MB to %s.", sum(p.stat().st_size for p in folder.iterdir()) / 1e6, repository.name)
        print(repository.upload(folder, "Upload the trained model"))
