"""A corpus and a pool as the rows that a Trainer takes."""

import logging
import random
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from transformers import PreTrainedTokenizerBase, TrainingArguments

from dataset_scripts.corpus import Example
from dataset_scripts.pool import PoolRow
from dataset_scripts.records import Relation
from dataset_scripts.tasks import Task
from idrr.models import RelationModel
from idrr.tokenization import count_truncated, pad, tokenize_pairs
from modeling_sde import SdeModel
from train_scripts.feature_cache import FeatureCache
from train_scripts.hardware import return_freed_memory
from train_scripts.outcome_targets import outcome_of, outcome_targets
from train_scripts.selector.gap import gap_states
from train_scripts.selector.reward import Vectors

logger = logging.getLogger("idrr")

_PAIRS_AT_ONCE = 4096


@dataclass
class ModelInputs:
    rows: dict[str, list[dict[str, Any]]]
    """By split, and under `pool`. Training has a row for each gold label, the others one for each relation."""
    truncated: dict[str, int]
    vectors: dict[str, torch.Tensor]
    """For SDE, the (rows, 2, width) tensors that `rows` are views of."""
    gap_states: torch.Tensor | None
    """The RL selector's states, where it reads the gap."""


@dataclass
class Collator:
    pad_token_id: int

    def __call__(self, rows: Sequence[dict[str, Any]]) -> dict[str, torch.Tensor]:
        if "input_ids" in rows[0]:
            batch = pad([row["input_ids"] for row in rows], self.pad_token_id)
        else:
            batch = {"argument_vectors": torch.stack([row["argument_vectors"] for row in rows])}
        if "outcome_targets" in rows[0]:
            batch["outcome_targets"] = torch.stack([row["outcome_targets"] for row in rows])
        return batch | {"labels": torch.tensor([row["labels"] for row in rows])}


def labelled_share(examples: Sequence[Example], fraction: float, seed: int) -> list[Example]:
    """That share of each class, in corpus order."""
    by_class: dict[str, list[int]] = {}
    for index, example in enumerate(examples):
        by_class.setdefault(example.labels[0], []).append(index)
    generator = random.Random(seed)
    kept = [row for rows in by_class.values() for row in generator.sample(rows, max(1, round(fraction * len(rows))))]
    return [examples[row] for row in sorted(kept)]


def tokenize_relations(tokenizer: PreTrainedTokenizerBase, relations: Sequence[Relation]) -> list[Any]:
    """In pieces and into arrays, since a large pool's encodings and Python integers would take gigabytes."""
    # A model sees the two arguments and nothing else: an implicit connective would give the label away.
    pairs = [(relation.arg1, relation.arg2) for relation in relations]
    pieces = (pairs[start : start + _PAIRS_AT_ONCE] for start in range(0, len(pairs), _PAIRS_AT_ONCE))
    return [array("i", ids) for piece in pieces for ids in tokenize_pairs(tokenizer, piece)]


def build_inputs(
    model: RelationModel,
    tokenizer: PreTrainedTokenizerBase,
    splits: Mapping[str, Sequence[Example]],
    pool: Sequence[PoolRow],
    training: TrainingArguments,
    read_gap: bool = False,
) -> ModelInputs:
    labelled: dict[str, list[tuple[Relation, str | None]]] = {
        "train": [(example.relation, label) for example in splits["train"] for label in example.labels],
        "pool": [(row.relation, row.label) for row in pool if not row.dropped],
    }
    for split, examples in splits.items():
        labelled.setdefault(split, [(example.relation, example.labels[0]) for example in examples])
    sequences = {
        name: tokenize_relations(tokenizer, [relation for relation, _ in part]) for name, part in labelled.items()
    }

    config = model.config
    truncated = {
        name: count_truncated(part, config.sep_token_id, config.max_argument_length) for name, part in sequences.items()
    }
    if any(truncated.values()):
        counts = ", ".join(f"{count} in {name}" for name, count in truncated.items() if count)
        logger.warning("Pairs with an argument truncated to %d tokens: %s.", config.max_argument_length, counts)

    labels = {name: [config.label2id[label] for _, label in part] for name, part in labelled.items()}
    # First, so that the vectors behind them are gone before the larger ones are read.
    states = _gap_states(model, tokenizer, sequences, labels, training) if read_gap and labels["pool"] else None
    return_freed_memory()
    vectors: dict[str, torch.Tensor] = {}
    if isinstance(model, SdeModel):
        encoded = _cache(model, training).argument_vectors([ids for part in sequences.values() for ids in part])
        vectors = dict(zip(sequences, encoded.split([len(part) for part in sequences.values()]), strict=True))
    field, inputs = ("argument_vectors", vectors) if vectors else ("input_ids", sequences)
    rows = {
        name: [{field: row, "labels": label} for row, label in zip(inputs[name], labels[name], strict=True)]
        for name in labelled
    }
    if outcomes := getattr(config, "outcomes", None):
        task = Task(config.task, tuple(config.label2id))
        for name in ("train", "pool"):
            gold = [outcome_of(relation, label or "", task) for relation, label in labelled[name]]
            for row, targets in zip(rows[name], outcome_targets(gold, outcomes), strict=True):
                row["outcome_targets"] = targets
    return ModelInputs(rows, truncated, vectors, states)


def _cache(model: RelationModel, training: TrainingArguments) -> FeatureCache:
    progress = not training.disable_tqdm and training.process_index == 0
    return FeatureCache(model.to(training.device), progress=progress, processes=training.distributed_state)


def _gap_states(
    model: RelationModel,
    tokenizer: PreTrainedTokenizerBase,
    sequences: Mapping[str, list[Any]],
    labels: Mapping[str, list[int]],
    training: TrainingArguments,
) -> torch.Tensor:
    vectors = _cache(model, training).gap_vectors(sequences["train"] + sequences["pool"], tokenizer.mask_token_id)
    train, pool = vectors.tensor_split([len(labels["train"])])
    return gap_states(Vectors(train, torch.tensor(labels["train"])), Vectors(pool, torch.tensor(labels["pool"])))
