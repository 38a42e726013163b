"""One training run, from checked arguments to a finished folder."""

import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import (
    EvalPrediction,
    PreTrainedTokenizerBase,
    PrinterCallback,
    ProgressCallback,
    TrainingArguments,
    set_seed,
)

from dataset_scripts.corpus import Corpus, read_corpus
from dataset_scripts.errors import InputError
from dataset_scripts.options import CorpusOptions, pick
from dataset_scripts.pool import PoolRow, read_pool
from dataset_scripts.sources import digest_of
from dataset_scripts.statistics import warnings_about
from dataset_scripts.storage import write_json_lines, write_text
from dataset_scripts.tasks import Task
from idrr.models import RelationModel, create_model
from idrr.predictor import predictions_from
from idrr.reports import format_report, split_report
from idrr.runs import predictions_file
from idrr.scoring import best_threshold, score
from idrr.word_vector_model import create_word_vector_model
from model_cards import render_card
from modeling_sde import SdeModel
from train_scripts import run_folder
from train_scripts.arguments import DEFAULT_ENCODER, IpalArguments, RunArguments
from train_scripts.command_line import parse
from train_scripts.console import EpochProgress, use_cores
from train_scripts.model_inputs import Collator, ModelInputs, build_inputs
from train_scripts.selector.baselines import AllSelector, ConfidenceSelector
from train_scripts.selector.callback import STATE_FILE, SelectionCallback
from train_scripts.selector.policy import RlSelector
from train_scripts.trainer import RelationTrainer, labels_of, require_finite, shortest_first

logger = logging.getLogger("idrr")

_SELECTORS = {"rl": RlSelector, "confidence": ConfidenceSelector, "all": AllSelector}
# A resumed run may differ from its start in these, since they change no weight.
_FREE_ON_RESUME = ("config", "data", "cpu_threads", "keep_checkpoints", "dev_only")
_FIXED_ON_RESUME = ("seed", "learning_rate", "num_train_epochs", "per_device_train_batch_size", "world_size")


def train(arguments_class: type[RunArguments], argv: Sequence[str] | None = None) -> None:
    started = time.monotonic()
    arguments, training = parse(arguments_class, argv)
    use_cores(arguments.cpu_threads)
    folder, resume = Path(training.output_dir), training.resume_from_checkpoint
    run_folder.check_output_folder(folder, resume)

    corpus = _read_corpus(arguments)
    pool = _read_pool(arguments, corpus)
    set_seed(training.seed)
    model, tokenizer = _create_model(arguments, corpus)
    scored = ["dev"] if arguments.dev_only else [split for split in corpus.splits if split != "train"]
    inputs = build_inputs(model, tokenizer, corpus, scored, pool, training)
    trainer = _create_trainer(arguments, training, model, corpus, inputs)
    selection = None
    if inputs.rows["pool"]:
        selection = SelectionCallback(trainer, _SELECTORS[arguments.selector]())
        trainer.add_callback(selection)

    trainer.accelerator.wait_for_everyone()
    if training.should_save:
        plan = {name: value for name, value in asdict(arguments).items() if name not in _FREE_ON_RESUME}
        plan |= {name: getattr(training, name) for name in _FIXED_ON_RESUME}
        pool_digest = digest_of((row.relation.arg1, row.relation.arg2, row.label) for row in pool)
        run_folder.begin(folder, plan | {"data_digest": corpus.digest, "pool_digest": pool_digest})
    trainer.train(run_folder.checkpoint_to_resume(folder, resume, STATE_FILE if selection else "trainer_state.json"))

    if corpus.task.positive:
        dev = inputs.rows["dev"]
        model.config.decision_threshold = _tune_threshold(trainer.collect(dev, "logits"), labels_of(dev).numpy())[0]
    logits = {split: trainer.collect(inputs.rows[split], "logits") for split in scored}
    if not training.should_save:
        return

    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    if pool or isinstance(model, SdeModel):
        write_json_lines(
            folder / "selection.jsonl",
            run_folder.selection_rows(pool, selection.scores if selection else torch.empty(0)),
        )
    reports = {split: _score_split(folder, corpus, split, logits[split], arguments) for split in scored}
    results = _describe(arguments, trainer, corpus) | {
        "scores": reports,
        "truncated": inputs.truncated,
        "selection": selection.history if selection else [],
        "seconds": round(time.monotonic() - started, 1),
    }
    write_text(folder / "README.md", render_card(results))
    run_folder.finish(folder, results, arguments.keep_checkpoints)
    print("\n\n".join(format_report(report, details=False) for report in reports.values()))
    logger.info("Saved the model of epoch %.3g to %s.", results["best_epoch"], folder)


def _read_corpus(arguments: RunArguments) -> Corpus:
    corpus = read_corpus(arguments.data, pick(CorpusOptions, asdict(arguments)))
    labels = {label for example in corpus.split("train") for label in example.labels}
    corpus.split("dev")
    if len(labels) < 2:
        raise InputError(f"{arguments.data}: expected at least two labels in train, found only {labels.pop()!r}.")
    sizes = ", ".join(f"{len(examples):,} {split}" for split, examples in corpus.splits.items())
    logger.info("%s: %s; task %s, protocol %s.", arguments.data, sizes, corpus.task.name, corpus.protocol_name)
    for warning in warnings_about(corpus):
        logger.warning("warning: %s", warning)
    return corpus


def _read_pool(arguments: RunArguments, corpus: Corpus) -> list[PoolRow]:
    if arguments.selector == "none" and arguments.pool != "explicit":
        logger.warning("warning: --selector none trains on no row of --pool.")
    if arguments.selector == "none" and arguments.architecture != "sde":
        return []
    pool = read_pool(arguments.pool, corpus)
    dropped = Counter(row.dropped for row in pool if row.dropped)
    if arguments.selector == "none":
        return [PoolRow(row.relation, row.label, row.dropped or "no selector") for row in pool]
    reasons = "".join(f"; dropped {count:,} ({reason})" for reason, count in dropped.items())
    if len(pool) == dropped.total():
        logger.warning("There is no pool to select from%s. Training on the labelled pairs alone.", reasons)
    else:
        logger.info("Pool: %s pairs%s.", f"{len(pool) - dropped.total():,}", reasons)
    return pool


def _create_model(arguments: RunArguments, corpus: Corpus) -> tuple[RelationModel, PreTrainedTokenizerBase]:
    settings = arguments.model_settings() | {"task": corpus.task.name}
    if isinstance(arguments, IpalArguments) and arguments.word_vectors:
        texts = [text for example in corpus.splits["train"] for text in (example.relation.arg1, example.relation.arg2)]
        return create_word_vector_model(arguments.word_vectors, texts, corpus.task.labels, **settings)
    arguments.encoder = arguments.encoder or DEFAULT_ENCODER
    return create_model(arguments.architecture, arguments.encoder, corpus.task.labels, **settings)


def _create_trainer(
    arguments: RunArguments, training: TrainingArguments, model: RelationModel, corpus: Corpus, inputs: ModelInputs
) -> RelationTrainer:
    rows = inputs.rows
    if training.learning_rate is None:
        training.learning_rate = arguments.default_learning_rate(model.config)
    if training.num_train_epochs is None:
        steps = math.ceil((len(rows["train"]) + len(rows["pool"])) / training.per_device_train_batch_size)
        training.num_train_epochs = arguments.default_epochs(steps)
    if rows["pool"] and training.num_train_epochs <= 1:
        logger.warning("warning: the selector runs between epochs, so a single epoch trains on no row of the pool.")
    if isinstance(model, SdeModel) or model.config.encoder_config is None:
        # No transformer is trained, so there are no activations to spare.
        training.activation_checkpointing = training.gradient_checkpointing = False

    order = shortest_first(rows["dev"])
    gold = [corpus.splits["dev"][index].labels for index in order]
    trainer = RelationTrainer(
        # SDE's encoder is frozen and its vectors are cached, so the head alone is trained and checkpointed.
        model=model.head if isinstance(model, SdeModel) else model,
        args=training,
        data_collator=Collator(model.config.pad_token_id),
        train_dataset=rows["train"],
        pool_dataset=rows["pool"],
        eval_dataset=[rows["dev"][index] for index in order],
        class_weight_power=arguments.class_weight_power,
        compute_metrics=_dev_metrics(gold, corpus.task, arguments.multi_sense),
    )
    trainer.remove_callback(PrinterCallback if training.disable_tqdm else ProgressCallback)
    trainer.add_callback(EpochProgress)
    return trainer


def _dev_metrics(
    gold: list[tuple[str, ...]], task: Task, multi_sense: str
) -> Callable[[EvalPrediction], dict[str, float]]:
    """`score` picks the epoch: macro-F1, or for one-vs-rest the class's F1 at its best threshold."""

    def compute(evaluation: EvalPrediction) -> dict[str, float]:
        logits = require_finite(torch.tensor(evaluation.predictions))
        predicted = [task.labels[index] for index in logits.argmax(1).tolist()]
        report = score(gold, predicted, task.labels, multi_sense=multi_sense, resamples=0)
        metrics = {"macro_f1": report["macro_f1"], "accuracy": report["accuracy"]}
        if task.positive:
            metrics["f1"] = _tune_threshold(logits, evaluation.label_ids)[1]
        return metrics | {"score": metrics.get("f1", metrics["macro_f1"])}

    return compute


def _tune_threshold(logits: torch.Tensor, labels: np.ndarray) -> tuple[float, float]:
    return best_threshold(logits.double().softmax(1)[:, 1].numpy(), labels)


def _score_split(
    folder: Path, corpus: Corpus, split: str, logits: torch.Tensor, arguments: RunArguments
) -> dict[str, Any]:
    predictions = predictions_from(logits, corpus.task.labels)
    rows = (
        {"id": example.relation.id, **asdict(prediction), "gold_labels": example.labels}
        for example, prediction in zip(corpus.splits[split], predictions, strict=True)
    )
    write_json_lines(folder / predictions_file(split), rows)
    report = split_report(corpus, split, [prediction.label for prediction in predictions], arguments.multi_sense)
    return report | {"digest": corpus.split_digest(split)}


def _describe(arguments: RunArguments, trainer: RelationTrainer, corpus: Corpus) -> dict[str, Any]:
    state = trainer.state
    evaluations = [entry for entry in state.log_history if "eval_score" in entry]
    kept_step = state.best_global_step if trainer.args.load_best_model_at_end else state.global_step
    return {
        "architecture": arguments.architecture,
        "seed": trainer.args.seed,
        "processes": trainer.args.world_size,
        "cpu_threads": torch.get_num_threads(),
        "data_digest": corpus.digest,
        "source_digest": corpus.source.digest,
        "arguments": asdict(arguments),
        "training_arguments": trainer.args.to_dict(),
        "best_epoch": next((entry["epoch"] for entry in evaluations if entry["step"] == kept_step), state.epoch),
        "dev_history": evaluations,
    }
