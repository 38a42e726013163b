"""Write each split to a JSON Lines file, for training and scoring other systems."""

import argparse
from pathlib import Path

from dataset_scripts.errors import InputError
from dataset_scripts.options import CorpusOptions, pick
from idrr_cli.shared import add_corpus, add_overwrite, check_free, logger

_MANIFEST = "export.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus(parser)
    parser.add_argument("--output_dir", type=Path, required=True, help="The folder for train.jsonl and the rest.")
    add_overwrite(parser)


def run(arguments: argparse.Namespace) -> None:
    from dataset_scripts.corpus import read_corpus
    from dataset_scripts.splits import SPLITS
    from dataset_scripts.storage import write_json, write_json_lines

    folder = arguments.output_dir
    files = {split: folder / f"{split}.jsonl" for split in SPLITS}
    for path in (*files.values(), folder / _MANIFEST):
        check_free(path, arguments.overwrite)
    corpus = read_corpus(arguments.data, pick(CorpusOptions, vars(arguments)))
    for split, path in files.items():
        if split not in corpus.splits and path.exists():
            raise InputError(f"{path} would pass for a split of this export, which has no {split}. Remove it first.")

    for split, examples in corpus.splits.items():
        write_json_lines(files[split], (example.as_row() for example in examples))
        logger.info("Wrote %s relations to %s.", f"{len(examples):,}", files[split])
    manifest = {"task": corpus.task.name, "labels": corpus.task.labels, "protocol": corpus.protocol_name}
    write_json(folder / _MANIFEST, manifest | {"relation_types": corpus.relation_types, "data_digest": corpus.digest})
