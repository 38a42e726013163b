"""The `datasets` builder for pairs mined from BLLIP or any text. Alone in its module, which names its cache."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import datasets

from dataset_scripts.corpus import read_corpus
from dataset_scripts.mining.building import build_pool, fingerprint
from dataset_scripts.mining.files import as_paths
from dataset_scripts.mining.labeller import Labeller, class_of
from dataset_scripts.mining.miner import Miner
from dataset_scripts.mining.overlap import HeldOutText
from dataset_scripts.mining.pool_folder import PAIRS
from dataset_scripts.options import CorpusOptions, pick
from dataset_scripts.readers.text import read_lines

_TEXT_COLUMNS = ("id", "doc", "arg1", "arg2", "connective", "position", "source")


@dataclass
class BllipConfig(datasets.BuilderConfig):
    digest: str = ""
    """Of the files, the labeller and the held-out text. `datasets` would otherwise answer a change from its cache."""


class Bllip(datasets.GeneratorBasedBuilder):
    """`Bllip(TEXT, labeller=POOL, data=DATA)` has one split, `train`, from which DATA's dev and test text is left out.

    Other keywords are those of `CorpusOptions`, and `DatasetBuilder`'s.
    """

    BUILDER_CONFIG_CLASS = BllipConfig
    VERSION = datasets.Version("1.0.0")

    def __init__(
        self,
        text: str | Path | Sequence[str | Path],
        *,
        labeller: str | Path,
        data: str | Path | None = None,
        processes: int = 1,
        **kwargs: Any,
    ) -> None:
        held_out = HeldOutText(read_corpus(data, pick(CorpusOptions, kwargs))) if data else None
        self._miner = Miner(Labeller.load(labeller), held_out)
        # Not with this module's Path, which `datasets` swaps for a class of its own.
        self._text = as_paths(text)
        self._classes = sorted({class_of(sense) for sense in self._miner.labeller.senses})
        self._processes = processes
        for item in fields(CorpusOptions):
            kwargs.pop(item.name, None)
        super().__init__(digest=fingerprint(self._miner, self._text), **kwargs)

    def _info(self) -> datasets.DatasetInfo:
        features = dict.fromkeys((*_TEXT_COLUMNS, "sense"), datasets.Value("string"))
        features |= {"label": datasets.ClassLabel(names=self._classes), "confidence": datasets.Value("float64")}
        return datasets.DatasetInfo(description="Pseudo-labelled pairs.", features=datasets.Features(features))

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        # Mined here and not in the generator, where `datasets` would wrap our messages in its own error.
        folder = as_paths(self._cache_dir_root)[0] / "idrr_pools" / self.config.digest
        build_pool(self._miner, self._text, folder, self._processes)
        return [datasets.SplitGenerator(name="train", gen_kwargs={"pairs": folder / PAIRS})]

    def _generate_examples(self, pairs: Path) -> Iterator[tuple[int, dict[str, Any]]]:
        for key, (_, line) in enumerate(read_lines(pairs)):
            row = json.loads(line)
            labels = {"sense": row["label"], "label": self._classes.index(class_of(row["label"]))}
            yield key, {name: row[name] for name in (*_TEXT_COLUMNS, "confidence")} | labels
