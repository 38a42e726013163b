"""The `datasets` builder for PDTB and every corpus in its style. Alone in its module, which names its cache."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import datasets

from dataset_scripts.corpus import read_corpus
from dataset_scripts.options import CorpusOptions, pick
from dataset_scripts.sources import digest_of

_TEXT_COLUMNS = ("id", "doc", "relation_type", "arg1", "arg2", "connective", "genre", "scope")


@dataclass
class PdtbConfig(datasets.BuilderConfig):
    digest: str = ""
    """Of the rows themselves. `datasets` would otherwise answer an edited file from its cache."""


class Pdtb(datasets.GeneratorBasedBuilder):
    """`Pdtb(DATA, task="level2")`: keywords are those of `CorpusOptions`, and any others `DatasetBuilder`'s."""

    BUILDER_CONFIG_CLASS = PdtbConfig
    VERSION = datasets.Version("1.0.0")

    def __init__(self, data: str | Path = "sample", **kwargs: Any) -> None:
        corpus = read_corpus(data, pick(CorpusOptions, kwargs))
        self._labels = corpus.task.labels
        self._rows = {split: [example.as_row() for example in examples] for split, examples in corpus.splits.items()}
        for item in fields(CorpusOptions):
            kwargs.pop(item.name, None)
        super().__init__(digest=digest_of([self._labels, self._rows]), **kwargs)

    def _info(self) -> datasets.DatasetInfo:
        label = datasets.ClassLabel(names=list(self._labels))
        features = dict.fromkeys(_TEXT_COLUMNS, datasets.Value("string"))
        features |= {
            "label": label,
            "gold_labels": datasets.List(label),
            "senses": datasets.List(datasets.Value("string")),
        }
        return datasets.DatasetInfo(description="Discourse relations.", features=datasets.Features(features))

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(name=split, gen_kwargs={"split": split}) for split in self._rows]

    def _generate_examples(self, split: str) -> Iterator[tuple[int, dict[str, Any]]]:
        # By number, since ClassLabel would read a label such as "2" as an index.
        index = {label: number for number, label in enumerate(self._labels)}
        for key, row in enumerate(self._rows[split]):
            yield (
                key,
                row | {"label": index[row["label"]], "gold_labels": [index[label] for label in row["gold_labels"]]},
            )


def load_corpus(data: str | Path = "sample", **options: Any) -> datasets.DatasetDict:
    """The splits of a corpus, a row for each relation. `options` are the flags of `idrr stats`, as keywords."""
    builder = Pdtb(data, **options)
    builder.download_and_prepare()
    return builder.as_dataset()
