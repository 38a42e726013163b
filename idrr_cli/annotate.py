"""Find the relations between adjacent sentences of raw English text."""

import argparse
from pathlib import Path

from idrr_cli import shared

_READING = {
    "text_column": "A table's column of texts, if not text, body, content, document or article.",
    "id_column": "A table's column of ids, if not id or doc_id.",
    "file_encoding": "The files' encoding, if not UTF-8, UTF-16 or Windows-1252.",
    "delimiter": "The character between a table's columns.",
    "sheet": "The sheet of a workbook.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="Text files, tables of ids and texts (CSV, TSV, JSON Lines, Parquet, xlsx), or folders; - is stdin.",
    )
    shared.add_model(parser)
    parser.add_argument(
        "--output",
        type=Path,
        help="A .jsonl file or an .html page to write instead of standard output. Run again to resume after a kill.",
    )
    shared.add_overwrite(parser)
    shared.add_device(parser)
    shared.add_precision(parser)
    group = parser.add_argument_group("reading the data")
    for name, description in _READING.items():
        group.add_argument(f"--{name}", help=description)


def run(arguments: argparse.Namespace) -> None:
    shared.import_libraries()
    from idrr.annotation.documents import Inputs
    from idrr.annotation.output import check_output, write_annotations

    if arguments.output:
        check_output(arguments.output, arguments.overwrite)
    inputs = Inputs.of(arguments.paths, arguments.output, **{name: getattr(arguments, name) for name in _READING})
    predictor = shared.load_predictor(arguments)
    write_annotations(inputs, predictor, arguments.overwrite)
    shared.report_truncation(predictor)
