"""Label pairs of arguments with a trained model."""

import argparse
from collections.abc import Iterator
from itertools import chain, islice, repeat, tee
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dataset_scripts.errors import InputError
from dataset_scripts.options import TableOptions, pick
from idrr_cli import shared

if TYPE_CHECKING:
    from dataset_scripts.tables import Row
    from idrr import Prediction

_FORMATS = ("jsonl", "csv", "tsv")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="Pairs as CSV, TSV, JSON, JSON Lines, Parquet or xlsx; - is stdin."
    )
    shared.add_model(parser)
    parser.add_argument("--output", type=Path, help="A file to write instead of standard output.")
    parser.add_argument("--output_format", choices=_FORMATS, help="By default the extension of --output, or jsonl.")
    shared.add_overwrite(parser)
    shared.add_device(parser)
    shared.add_precision(parser)
    shared.add_options(parser, TableOptions)


def run(arguments: argparse.Namespace) -> None:
    from dataset_scripts.readers.user_files import read_pairs
    from dataset_scripts.tables import write_rows

    output_format = _output_format(arguments)
    if arguments.output:
        shared.check_free(arguments.output, arguments.overwrite)
    rows: Iterator[Row] = read_pairs(arguments.file, pick(TableOptions, vars(arguments)))
    first = list(islice(rows, 1))  # A wrong file is refused before the model takes seconds to load.
    predictor = shared.load_predictor(arguments)

    from idrr.predictor import prediction_fields

    fields = prediction_fields(predictor.model.config)
    rows, ahead = tee(chain(first, rows))
    predictions = predictor.stream((row.arg1, row.arg2) for row in ahead)
    results = shared.progress(map(_result, rows, predictions, repeat(fields)))
    # Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark.
    with shared.open_output(arguments.output, "utf-8" if output_format == "jsonl" else "utf-8-sig") as stream:
        write_rows(results, stream, output_format)
    shared.report_truncation(predictor)


def _output_format(arguments: argparse.Namespace) -> str:
    suffix = arguments.output.suffix.lower().lstrip(".") if arguments.output else ""
    if suffix in ("xlsx", "xls", "parquet") and not arguments.output_format:
        raise InputError(f"Expected --output to end in .jsonl, .csv or .tsv; found .{suffix}.")
    return arguments.output_format or (suffix if suffix in _FORMATS else "jsonl")


def _result(row: "Row", prediction: "Prediction", fields: list[str]) -> dict[str, Any]:
    result = {"arg1": row.arg1, "arg2": row.arg2, **{name: getattr(prediction, name) for name in fields}}
    for header, value in row.columns.items():
        if header not in (row.roles["arg1"], row.roles["arg2"]):
            # The user's `Label` must not be taken for ours, whatever its case.
            while header.lower() in ("arg1", "arg2", *fields) or header in result:
                header = f"input_{header}"
            result[header] = value
    return result
