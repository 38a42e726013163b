"""Writing annotations to standard output or to a file, with progress in the log."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from dataset_scripts.errors import InputError
from dataset_scripts.storage import atomic_path
from idrr.annotation.documents import STDIN, Inputs
from idrr.annotation.page import page_pieces
from idrr.annotation.records import Annotation, from_line, to_line
from idrr.annotation.relations import Place, annotate_windows
from idrr.annotation.unfinished import resuming
from idrr.predictor import Predictor

logger = logging.getLogger(__name__)

_PAGE_SUFFIXES = (".html", ".htm")
_MISLEADING_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".gz", ".bz2", ".xz", ".zip")
_SECONDS_BETWEEN_REPORTS = (2, 60)


def check_output(output: Path, overwrite: bool) -> None:
    if output.suffix.lower() in _MISLEADING_SUFFIXES:
        raise InputError(f"Expected --output to end in .jsonl or .html; found {output.suffix}.")
    if output.is_dir():
        raise InputError(f"Expected a file to write, but {output} is a folder.")
    if output.is_file() and not overwrite:
        raise InputError(f"{output} already exists. Choose another name, or add --overwrite.")


def write_annotations(inputs: Inputs, predictor: Predictor, overwrite: bool) -> None:
    output = inputs.output
    if output is None:
        for window, _ in _reported(inputs, predictor):
            sys.stdout.write("".join(map(to_line, window)))
            sys.stdout.flush()
    elif STDIN in inputs.paths or (output.exists() and not output.is_file()):
        # A stream cannot be read again, or taken back, so there is nothing to resume.
        _write((each for window, _ in _reported(inputs, predictor) for each in window), output, overwrite)
    else:
        _write_resumably(inputs, predictor, output, overwrite)


def _write_resumably(inputs: Inputs, predictor: Predictor, output: Path, overwrite: bool) -> None:
    with resuming(output.resolve(), inputs, predictor) as work:
        if work.count:
            logger.info("Resuming after %s pairs.", f"{work.count:,}")
        for window, place in _reported(inputs, predictor, work.place, work.count):
            work.add(window, place)
        if output.suffix.lower() in _PAGE_SUFFIXES:
            with work.rows.open("rb") as rows:
                _write(map(from_line, rows), output, overwrite)
        else:
            check_output(output, overwrite)  # Hours may have passed.
            work.rows.replace(output.resolve())


def _write(annotations: Iterable[Annotation], output: Path, overwrite: bool) -> None:
    pieces = page_pieces(annotations) if output.suffix.lower() in _PAGE_SUFFIXES else map(to_line, annotations)
    with atomic_path(output) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(pieces)
        check_output(output, overwrite)


def _reported(
    inputs: Inputs, predictor: Predictor, start: Place | None = None, pairs: int = 0
) -> Iterator[tuple[list[Annotation], Place]]:
    """Progress comes as lines, since a long run's log is usually a file. They grow rarer as it goes on."""
    began = reported = time.monotonic()
    shortest, longest = _SECONDS_BETWEEN_REPORTS
    for window, place in annotate_windows(inputs, predictor, start):
        yield window, place
        pairs, now = pairs + len(window), time.monotonic()
        if now - reported >= min(max((now - began) / 5, shortest), longest):
            files = f", {inputs.files_read:,} of {inputs.total_files:,} files" if inputs.total_files > 1 else ""
            logger.info("%s", f"{now - began:,.0f} s: {pairs:,} pairs, {place.documents:,} documents{files}.")
            reported = now
    skipped = f" Files or rows skipped, as named above: {inputs.skipped:,}." if inputs.skipped else ""
    logger.info("%s", f"Documents: {inputs.documents:,}. Pairs of sentences: {pairs:,}.{skipped}")
