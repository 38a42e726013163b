"""Scoring during a run and at its end."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import EvalPrediction

from dataset_scripts.corpus import Corpus
from dataset_scripts.storage import write_json_lines
from dataset_scripts.tasks import Task
from idrr.predictor import detailed_predictions, prediction_fields
from idrr.reports import prediction_report
from idrr.runs import predictions_file
from idrr.scoring import best_threshold, score
from train_scripts.trainer import require_finite


def dev_metrics(
    gold: list[tuple[str, ...]], task: Task, multi_sense: str
) -> Callable[[EvalPrediction], dict[str, float]]:
    """`score` picks the epoch: macro-F1, or for one-vs-rest the class's F1 at its best threshold."""

    def compute(evaluation: EvalPrediction) -> dict[str, float]:
        logits = require_finite(torch.tensor(evaluation.predictions))
        predicted = [task.labels[index] for index in logits.argmax(1).tolist()]
        report = score(gold, predicted, task.labels, multi_sense=multi_sense, resamples=0)
        metrics = {"macro_f1": report["macro_f1"], "accuracy": report["accuracy"]}
        if task.positive:
            metrics["f1"] = tune_threshold(logits, evaluation.label_ids)[1]
        return metrics | {"score": metrics.get("f1", metrics["macro_f1"])}

    return compute


def tune_threshold(logits: torch.Tensor, labels: np.ndarray) -> tuple[float, float]:
    return best_threshold(logits.double().softmax(1)[:, 1].numpy(), labels)


def score_split(
    folder: Path, corpus: Corpus, split: str, outputs: Mapping[str, torch.Tensor], config: Any, multi_sense: str
) -> dict[str, Any]:
    predictions, fields = detailed_predictions(outputs, config), prediction_fields(config)
    rows = (
        {
            "id": example.relation.id,
            **{name: getattr(prediction, name) for name in fields},
            "gold_labels": example.labels,
        }
        for example, prediction in zip(corpus.splits[split], predictions, strict=True)
    )
    write_json_lines(folder / predictions_file(split), rows)
    report = prediction_report(corpus, split, predictions, config, multi_sense)
    return report | {"digest": corpus.split_digest(split)}
