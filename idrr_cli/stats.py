"""Count a corpus's relations, and account for every record."""

import argparse
import json

from dataset_scripts.options import CorpusOptions, pick
from idrr_cli.shared import add_corpus, logger


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus(parser)
    parser.add_argument("--json", action="store_true", help="Print JSON.")


def run(arguments: argparse.Namespace) -> None:
    from dataset_scripts.corpus import build_corpus
    from dataset_scripts.sources import read_source
    from dataset_scripts.statistics import corpus_statistics, format_statistics, warnings_about

    options = pick(CorpusOptions, vars(arguments))
    corpus = build_corpus(read_source(arguments.data, options), options)
    statistics = corpus_statistics(corpus)
    print(json.dumps(statistics, indent=2, ensure_ascii=False) if arguments.json else format_statistics(statistics))
    for warning in warnings_about(corpus):
        logger.warning("warning: %s", warning)
