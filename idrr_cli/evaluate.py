"""Score a model, or any system's predictions, on one split."""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from dataset_scripts.errors import InputError
from dataset_scripts.options import CorpusOptions, TableOptions, pick
from idrr_cli import shared

if TYPE_CHECKING:
    from dataset_scripts.corpus import Corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    system = parser.add_mutually_exclusive_group()
    shared.add_model(system)
    system.add_argument(
        "--predictions", metavar="FILE", help="A table of `id` and `label`, with the ids of idrr export."
    )
    parser.add_argument("--prediction_column", help="The column of --predictions that holds the predicted label.")
    parser.add_argument("--split", help="By default test, or the only split.")
    shared.add_scoring(parser)
    parser.add_argument("--json", action="store_true", help="Print JSON, with scores from 0 to 1.")
    parser.add_argument("--official_dir", type=Path, help="Write files for DISRPT's or CoNLL's scorer to this folder.")
    shared.add_overwrite(parser)
    shared.add_device(parser)
    shared.add_precision(parser)
    shared.add_corpus(parser)


def run(arguments: argparse.Namespace) -> None:
    from dataset_scripts.corpus import build_corpus
    from dataset_scripts.sources import read_source

    options = pick(CorpusOptions, vars(arguments))
    source = read_source(arguments.data, options)
    if arguments.official_dir:
        _check_official(arguments, source.format)

    shared.import_libraries()
    from idrr.adapter import model_source
    from idrr.reports import format_report, prediction_report, split_report
    from idrr.runs import corpus_for_model

    if arguments.predictions is None:
        predictor = shared.load_predictor(arguments)
        corpus = corpus_for_model(model_source(arguments.model), predictor.task, source, options)
        split = _choose_split(corpus, arguments.split)
        pairs = shared.progress([(example.relation.arg1, example.relation.arg2) for example in corpus.split(split)])
        predictions = predictor.predict(pairs)
        predicted = [prediction.label for prediction in predictions]
        report = prediction_report(
            corpus, split, predictions, predictor.model.config, arguments.multi_sense, arguments.macro_over
        )
        shared.report_truncation(predictor)
    else:
        corpus = build_corpus(source, options).check()
        split = _choose_split(corpus, arguments.split)
        predicted = _read_predictions(arguments, corpus, split)
        report = split_report(corpus, split, predicted, arguments.multi_sense, arguments.macro_over)

    skipped = Counter(reason for _, reason in corpus.skipped if not reason.startswith(("other type", "outside")))
    if skipped:
        shared.logger.info("Left out of this data: %s.", ", ".join(f"{n:,} ({why})" for why, n in skipped.items()))
    if arguments.official_dir:
        _write_official(arguments.official_dir, corpus, split, predicted)
    print(json.dumps(report, indent=2, ensure_ascii=False) if arguments.json else format_report(report))


def _choose_split(corpus: "Corpus", split: str | None) -> str:
    return split or (next(iter(corpus.splits)) if len(corpus.splits) == 1 else "test")


def _read_predictions(arguments: argparse.Namespace, corpus: "Corpus", split: str) -> list[str]:
    from dataset_scripts.predictions import read_predictions

    # The table flags describe DATA if that is a table too.
    options = TableOptions() if corpus.source.format == "table" else pick(TableOptions, vars(arguments))
    options.label_column = arguments.prediction_column or options.label_column
    try:
        return read_predictions(arguments.predictions, corpus, split, options)
    except InputError as error:
        raise InputError(str(error).replace("--label_column", "--prediction_column")) from error


def _check_official(arguments: argparse.Namespace, data_format: str) -> None:
    suffix = {"disrpt": "rels", "conll": "json"}.get(data_format)
    if not suffix:
        raise InputError(f"--official_dir needs DISRPT or CoNLL data, for its token positions; found {data_format}.")
    for name in ("gold", "predicted"):
        shared.check_free(arguments.official_dir / f"{name}.{suffix}", arguments.overwrite)


def _write_official(folder: Path, corpus: "Corpus", split: str, predicted: list[str]) -> None:
    from dataset_scripts.official_formats import write_conll, write_disrpt

    write = write_disrpt if corpus.source.format == "disrpt" else write_conll
    examples = corpus.split(split)
    paths = write(
        [example.relation for example in examples], [example.labels for example in examples], predicted, folder
    )
    shared.logger.info("Wrote %s and %s.", *paths)
