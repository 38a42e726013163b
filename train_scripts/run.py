"""One training run, from checked arguments to a finished folder."""

import logging
import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from transformers import PreTrainedTokenizerBase, PrinterCallback, ProgressCallback, TrainingArguments, set_seed

from dataset_scripts.corpus import Corpus, read_corpus
from dataset_scripts.errors import InputError
from dataset_scripts.options import CorpusOptions, pick
from dataset_scripts.pool import PoolRow, read_pool
from dataset_scripts.sources import digest_of
from dataset_scripts.statistics import warnings_about
from dataset_scripts.storage import write_json_lines
from idrr.adapter import save_adapter
from idrr.hardware import has_bf16
from idrr.loading import commit_of
from idrr.models import RelationModel
from idrr.predictor import output_fields
from idrr.provenance import card_facts
from idrr.reports import format_report
from modeling_ipal import IpalModel
from modeling_sde import SdeModel
from train_scripts import run_folder
from train_scripts.arguments import IpalArguments, RunArguments
from train_scripts.checkpoints import writing
from train_scripts.command_line import parse
from train_scripts.console import EpochProgress
from train_scripts.hardware import check_processes, use_cores
from train_scripts.low_rank import merge_factors
from train_scripts.model_inputs import Collator, ModelInputs, build_inputs, labelled_share
from train_scripts.model_setup import set_up_model
from train_scripts.no_relation import related_or_not
from train_scripts.publishing import Publisher
from train_scripts.run_scores import dev_metrics, score_split
from train_scripts.selector.callback import SelectionCallback
from train_scripts.selector.gap import is_masked_language_model
from train_scripts.selector.registry import SELECTORS
from train_scripts.selector.report import keep_rates, plot_selection, selection_rows, verdict
from train_scripts.trainer import RelationTrainer, shortest_first
from train_scripts.tuning import tune_no_relation, tune_scores

logger = logging.getLogger("idrr")

# Below this width, converting to bf16 costs more than it saves.
_BF16_WIDTH = 256


def train(arguments_class: type[RunArguments], argv: Sequence[str] | None = None) -> None:
    started = time.monotonic()
    arguments, training = parse(arguments_class, argv)
    check_processes(training)
    use_cores(arguments.cpu_threads)
    folder, resume = Path(training.output_dir), training.resume_from_checkpoint
    run_folder.check_output_folder(folder, resume)

    corpus = _read_corpus(arguments)
    pool = _read_pool(arguments, corpus)
    scored = ["dev"] if arguments.dev_only else [split for split in corpus.splits if split != "train"]
    splits = {split: corpus.splits[split] for split in scored}
    splits["train"] = labelled_share(corpus.splits["train"], arguments.train_fraction, training.seed)
    if arguments.word_vectors and arguments.corpus_words is None:
        # They would be published with the model, and SDE, whose vectors are frozen, has no use for them.
        arguments.corpus_words = arguments.architecture == "ipal" and not training.push_to_hub
    ipal = arguments if isinstance(arguments, IpalArguments) else IpalArguments()
    typed_pairs = related_or_not(corpus, splits["train"]) if ipal.detect_no_relation else None
    set_seed(training.seed)
    model, tokenizer = set_up_model(arguments, corpus, splits["train"])
    publisher = Publisher.from_arguments(training)
    facts = card_facts(corpus, asdict(arguments))
    inputs = build_inputs(model, tokenizer, splits, pool, training, _reads_gap(arguments, model, tokenizer))
    trainer = _create_trainer(arguments, training, model, corpus, inputs)
    selection = _add_selector(arguments, trainer, inputs)
    if publisher:
        trainer.add_callback(publisher.callback(model, tokenizer, facts))

    trainer.accelerator.wait_for_everyone()
    if training.should_save:
        run_folder.begin(folder, arguments, training, {"data_digest": corpus.digest, "pool_digest": pool_digest(pool)})
    trainer.accelerator.wait_for_everyone()
    trainer.train(run_folder.checkpoint_to_resume(folder, resume))

    # Saved scores are those that the saved model gives, whatever precision trained it.
    trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)
    factors = merge_factors(model) if isinstance(model, IpalModel) and ipal.lora_rank else None
    tune_scores(model, trainer, corpus, inputs.rows["dev"], ipal.calibrate)
    if typed_pairs and isinstance(model, IpalModel):
        facts["no_relation"] = tune_no_relation(model, tokenizer, trainer, typed_pairs)
    outputs = {split: trainer.collect_named(inputs.rows[split], output_fields(model.config)) for split in scored}
    if not training.should_save:
        return

    with writing(folder):
        run_folder.save_model(folder, model, tokenizer)
        if factors and isinstance(model, IpalModel) and arguments.encoder:
            revision = commit_of(arguments.encoder, arguments.encoder_revision)
            save_adapter(folder / run_folder.ADAPTER_FOLDER, model, tokenizer, factors, arguments.encoder, revision)
        reports = {
            split: score_split(folder, corpus, split, outputs[split], model.config, arguments.multi_sense)
            for split in scored
        }
        results = _describe(arguments, trainer, corpus) | facts | {"scores": reports, "truncated": inputs.truncated}
        results |= _report_selection(folder, pool, selection, always=isinstance(model, SdeModel))
        results["seconds"] = round(time.monotonic() - started, 1)
        run_folder.finish(folder, results, arguments.keep_checkpoints)
    print("\n\n".join(format_report(report, details=False) for report in reports.values()))
    logger.info("Saved the model of epoch %.3g to %s.", results["best_epoch"], folder)
    if publisher:
        publisher.push_run(folder)


def pool_digest(pool: Sequence[PoolRow]) -> str:
    return digest_of((row.relation.arg1, row.relation.arg2, row.label) for row in pool)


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


def _reads_gap(arguments: RunArguments, model: RelationModel, tokenizer: PreTrainedTokenizerBase) -> bool:
    if arguments.selector not in ("rl", "random"):
        return False
    if arguments.selector_gap is None:
        arguments.selector_gap = tokenizer.mask_token_id is not None and is_masked_language_model(
            model.config.encoder_config
        )
    if arguments.selector_gap and tokenizer.mask_token_id is None:
        raise InputError("--selector_gap needs an encoder with a mask token, and this model has none. Leave it out.")
    return arguments.selector_gap


def _create_trainer(
    arguments: RunArguments, training: TrainingArguments, model: RelationModel, corpus: Corpus, inputs: ModelInputs
) -> RelationTrainer:
    rows = inputs.rows
    if training.learning_rate is None:
        training.learning_rate = arguments.default_learning_rate(model.config)
    if training.num_train_epochs is None:
        steps = math.ceil(len(rows["train"]) / training.per_device_train_batch_size)
        # Defaults may differ between releases, and a resumed run keeps its own.
        planned = run_folder.planned(Path(training.output_dir)).get("num_train_epochs")
        training.num_train_epochs = planned or arguments.default_epochs(steps)
    if rows["pool"] and training.num_train_epochs <= 1:
        logger.warning("warning: the selector runs between epochs, so a single epoch trains on no row of the pool.")
    if isinstance(model, SdeModel) or model.config.encoder_config is None:
        # No transformer is trained, so there are no activations to spare.
        training.activation_checkpointing = training.gradient_checkpointing = False

    wants_bf16 = isinstance(arguments, IpalArguments) and arguments.auto_bf16 and not arguments.word_vectors
    wants_bf16 = wants_bf16 and model.config.state_size >= _BF16_WIDTH and not (training.bf16 or training.fp16)

    order = shortest_first(rows["dev"])  # Rows of vectors have no length, and keep their order.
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
        logit_adjustment=arguments.logit_adjustment,
        train_in_bf16=wants_bf16 and has_bf16(training.device),
        auxiliary_weight=getattr(arguments, "auxiliary_weight", 0.0),
        compute_metrics=dev_metrics(gold, corpus.task, arguments.multi_sense),
    )
    trainer.remove_callback(PrinterCallback if training.disable_tqdm else ProgressCallback)
    trainer.add_callback(EpochProgress)
    return trainer


def _add_selector(arguments: RunArguments, trainer: RelationTrainer, inputs: ModelInputs) -> SelectionCallback | None:
    if not inputs.rows["pool"]:
        return None
    # SDE's probe reads the argument vectors alone: convolving a large pool after each epoch would take minutes.
    frozen = tuple(inputs.vectors[part].flatten(1) for part in ("train", "pool", "dev")) if inputs.vectors else None
    selection = SelectionCallback(trainer, SELECTORS[arguments.selector](arguments, inputs), frozen)
    trainer.add_callback(selection)
    return selection


def _report_selection(
    folder: Path, pool: Sequence[PoolRow], selection: SelectionCallback | None, always: bool
) -> dict[str, Any]:
    if pool or always:
        write_json_lines(
            folder / "selection.jsonl", selection_rows(pool, selection.scores if selection else torch.empty(0))
        )
    if not selection or not selection.history:
        return {"selection": []}
    rates = keep_rates(pool, selection.selected)
    plot_selection(folder / "selection.png", selection.history, rates)
    if finding := verdict(selection.history[-1]):
        logger.info(finding)
    return {"selection": selection.history, "selection_by_connective": rates}


def _describe(arguments: RunArguments, trainer: RelationTrainer, corpus: Corpus) -> dict[str, Any]:
    state = trainer.state
    evaluations = [entry for entry in state.log_history if "eval_score" in entry]
    kept_step = state.best_global_step if trainer.args.load_best_model_at_end else state.global_step
    return {
        "architecture": arguments.architecture,
        "seed": trainer.args.seed,
        "processes": trainer.args.world_size,
        "trained_in_bf16": trainer.train_in_bf16 or trainer.accelerator.mixed_precision == "bf16",
        "cpu_threads": torch.get_num_threads(),
        "data_digest": corpus.digest,
        "source_digest": corpus.source.digest,
        "arguments": asdict(arguments),
        "training_arguments": trainer.args.to_dict(),
        "best_epoch": next((entry["epoch"] for entry in evaluations if entry["step"] == kept_step), state.epoch),
        "dev_history": evaluations,
    }
