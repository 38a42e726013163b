"""One epoch in float32 under either trainer, with the same model, rows, batch size and optimiser."""

import tempfile
import time
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import transformers
import yaml
from torch import nn

from dataset_scripts.corpus import Example
from idrr.adapter import is_adapter, model_source
from idrr.models import load_model
from idrr.tokenization import tokenize_pairs
from train_scripts.hardware import reuse_freed_memory
from train_scripts.low_rank import add_factors
from train_scripts.model_inputs import Collator
from train_scripts.trainer import RelationTrainer

BATCH_SIZE = 16


def _follow_recipe(model: Any) -> None:
    """An adapter is trained through low-rank factors, under both trainers."""
    recipe = yaml.safe_load((files("train_scripts") / "recipes" / "ipal_best.yaml").read_text(encoding="utf-8"))
    for module in model.encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = recipe.get("encoder_dropout", module.p)
    add_factors(model, recipe["lora_rank"])


def time_epoch(name: str, examples: Sequence[Example], stock: bool) -> float:
    transformers.logging.disable_progress_bar()
    model, tokenizer = load_model(name)
    if is_adapter(model_source(name)):
        _follow_recipe(model)
    sequences = tokenize_pairs(tokenizer, [(example.relation.arg1, example.relation.arg2) for example in examples])
    rows = [
        {"input_ids": ids, "labels": model.config.label2id[example.labels[0]]}
        for ids, example in zip(sequences, examples, strict=True)
    ]
    with tempfile.TemporaryDirectory() as folder:
        settings = {"save_strategy": "no", "logging_strategy": "no", "disable_tqdm": True, "use_cpu": True}
        training = transformers.TrainingArguments(
            folder, num_train_epochs=1, per_device_train_batch_size=BATCH_SIZE, **settings
        )
        if stock:
            trainer_class, collator = transformers.Trainer, transformers.DataCollatorWithPadding(tokenizer)
        else:
            reuse_freed_memory()  # As every training script does.
            trainer_class, collator = RelationTrainer, Collator(model.config.pad_token_id)
        trainer = trainer_class(model=model, args=training, data_collator=collator, train_dataset=rows)
        trainer.remove_callback(transformers.PrinterCallback)
        started = time.perf_counter()
        trainer.train()
        return time.perf_counter() - started
