"""What is fitted after the last epoch, with the encoder fixed: a temperature, a threshold, the no-relation head."""

from typing import Any

import torch
from transformers import PreTrainedTokenizerBase

from dataset_scripts.corpus import Corpus
from dataset_scripts.records import Relation
from idrr.calibration import fit_temperature
from idrr.models import RelationModel
from modeling_ipal import IpalModel
from train_scripts.model_inputs import tokenize_relations
from train_scripts.no_relation import add_no_relation_head
from train_scripts.run_scores import tune_threshold
from train_scripts.trainer import RelationTrainer, Rows, labels_of


def tune_scores(model: RelationModel, trainer: RelationTrainer, corpus: Corpus, dev: Rows, calibrate: bool) -> None:
    if not (calibrate or corpus.task.positive):
        return
    logits = trainer.collect(dev, "logits")
    if calibrate:
        gold = [[label in example.labels for label in corpus.task.labels] for example in corpus.splits["dev"]]
        model.config.temperature = fit_temperature(logits, torch.tensor(gold))
        logits = logits / model.config.temperature
    if corpus.task.positive:
        model.config.decision_threshold = tune_threshold(logits, labels_of(dev).numpy())[0]


def tune_no_relation(
    model: IpalModel,
    tokenizer: PreTrainedTokenizerBase,
    trainer: RelationTrainer,
    pairs: dict[str, list[tuple[Relation, bool]]],
) -> dict[str, Any]:
    vectors, flags = {}, {}
    for split, rows in pairs.items():
        sequences = tokenize_relations(tokenizer, [relation for relation, _ in rows])
        vectors[split] = trainer.collect([{"input_ids": ids, "labels": 0} for ids in sequences], "pooled_output")
        flags[split] = torch.tensor([flag for _, flag in rows])
    return add_no_relation_head(model, vectors, flags)
