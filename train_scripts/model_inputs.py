"""A corpus and a pool as the rows that a Trainer takes."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from transformers import PreTrainedTokenizerBase, TrainingArguments

from dataset_scripts.corpus import Corpus
from dataset_scripts.pool import PoolRow
from dataset_scripts.records import Relation
from idrr.models import RelationModel
from idrr.tokenization import count_truncated, pad, tokenize_pairs
from modeling_sde import SdeModel
from train_scripts.feature_cache import FeatureCache

logger = logging.getLogger("idrr")


@dataclass
class ModelInputs:
    rows: dict[str, list[dict[str, Any]]]
    """By split, and under `pool`. Training has a row for each gold label, the others one for each relation."""
    truncated: dict[str, int]


@dataclass
class Collator:
    pad_token_id: int

    def __call__(self, rows: Sequence[dict[str, Any]]) -> dict[str, torch.Tensor]:
        if "input_ids" in rows[0]:
            batch = pad([row["input_ids"] for row in rows], self.pad_token_id)
        else:
            batch = {"argument_vectors": torch.stack([row["argument_vectors"] for row in rows])}
        return batch | {"labels": torch.tensor([row["labels"] for row in rows])}


def build_inputs(
    model: RelationModel,
    tokenizer: PreTrainedTokenizerBase,
    corpus: Corpus,
    scored_splits: Sequence[str],
    pool: Sequence[PoolRow],
    training: TrainingArguments,
) -> ModelInputs:
    labelled: dict[str, list[tuple[Relation, str | None]]] = {
        "train": [(example.relation, label) for example in corpus.splits["train"] for label in example.labels],
        "pool": [(row.relation, row.label) for row in pool if not row.dropped],
    }
    for split in scored_splits:
        labelled[split] = [(example.relation, example.labels[0]) for example in corpus.splits[split]]
    # A model sees the two arguments and nothing else: an implicit connective would give the label away.
    sequences = {
        name: tokenize_pairs(tokenizer, [(relation.arg1, relation.arg2) for relation, _ in part])
        for name, part in labelled.items()
    }

    config = model.config
    truncated = {
        name: count_truncated(part, config.sep_token_id, config.max_argument_length) for name, part in sequences.items()
    }
    if any(truncated.values()):
        counts = ", ".join(f"{count} in {name}" for name, count in truncated.items() if count)
        logger.warning("Pairs with an argument truncated to %d tokens: %s.", config.max_argument_length, counts)

    everything = [ids for part in sequences.values() for ids in part]
    if isinstance(model, SdeModel):
        with training.main_process_first():
            vectors = FeatureCache(model.to(training.device)).argument_vectors(everything, not training.disable_tqdm)
        inputs: Any = ({"argument_vectors": pair} for pair in vectors)
    else:
        inputs = ({"input_ids": ids} for ids in everything)
    rows = {
        name: [next(inputs) | {"labels": config.label2id[label]} for _, label in part]
        for name, part in labelled.items()
    }
    return ModelInputs(rows, truncated)
