"""Write a page that shades each argument by an IPAL model's attention."""

import argparse
from itertools import islice
from pathlib import Path

from dataset_scripts.errors import InputError
from dataset_scripts.options import TableOptions, pick
from idrr_cli import shared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="Pairs, as for predict. A label column is shown as gold.")
    parser.add_argument("--model", required=True, metavar="RUN", help="An IPAL run's folder, or a Hub name.")
    parser.add_argument("--output", type=Path, required=True, metavar="PAGE.html", help="The page to write.")
    parser.add_argument("--limit", type=int, default=1000, help="Show this many pairs at most; 1,000 by default.")
    shared.add_overwrite(parser)
    shared.add_device(parser)
    shared.add_options(parser, TableOptions)


def run(arguments: argparse.Namespace) -> None:
    from dataset_scripts.readers.user_files import read_pairs

    if arguments.limit < 1:
        raise InputError(f"Expected --limit of at least 1, found {arguments.limit}.")
    shared.check_free(arguments.output, arguments.overwrite)
    remaining = read_pairs(arguments.file, pick(TableOptions, vars(arguments)))
    rows = list(islice(remaining, arguments.limit))
    if not rows:
        raise InputError(f"{arguments.file}: expected pairs to explain, found none.")
    if next(remaining, None):
        shared.logger.warning("warning: showing only the first %s pairs; --limit raises that.", f"{len(rows):,}")

    from idrr import explain

    predictor = shared.load_predictor(arguments)
    pairs = shared.progress([(row.arg1, row.arg2) for row in rows])
    explain(predictor, pairs, [row.labels for row in rows]).save(arguments.output)
    shared.report_truncation(predictor)
    shared.logger.info("Wrote %s.", arguments.output)
