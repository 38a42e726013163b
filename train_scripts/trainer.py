"""A Trainer for imbalanced classes, whose training rows can change between epochs."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor

from dataset_scripts.errors import InputError
from train_scripts.checkpoints import CheckpointingTrainer
from train_scripts.outcome_targets import auxiliary_losses
from train_scripts.sampling import SelectionSampler

Rows = Sequence[Mapping[str, Any]]
_TARGETS = ("labels", "outcome_targets")


def labels_of(rows: Rows) -> Tensor:
    return torch.tensor([int(row["labels"]) for row in rows], dtype=torch.long)


def lengths_of(rows: Rows) -> list[int] | None:
    return [len(row["input_ids"]) for row in rows] if "input_ids" in rows[0] else None


def shortest_first(rows: Rows) -> list[int]:
    lengths = lengths_of(rows) or [0] * len(rows)
    return sorted(range(len(rows)), key=lengths.__getitem__)


def require_finite(outputs: Tensor) -> Tensor:
    if not outputs.isfinite().all():
        raise InputError("Training diverged: the model's outputs are not numbers. Lower --learning_rate.")
    return outputs


def row_weights(labels: Tensor, power: float) -> Tensor:
    """Each row's class count to the power of −`power`, scaled to a mean of 1."""
    weights = labels.bincount()[labels].float() ** -power
    return weights / weights.mean()


class RelationTrainer(CheckpointingTrainer):
    """
    Args:
        train_dataset: The labelled rows: mappings of model inputs, with an integer under `labels`.
        pool_dataset: Extra rows of the same form. None is trained on until `select` picks it.
        class_weight_power: 0 weighs all rows alike, and 1 all classes alike.
        logit_adjustment: Adds this times the log of each class's share to its logit in the training loss (Menon et al.
            2021). The model then favours rare classes as with weights, but no row dominates a batch.
        train_in_bf16: Autocast the training steps alone, unlike `bf16=True`, so that every score stays float32.
        auxiliary_weight: For rows with `outcome_targets`, the weight of the level-2 and connective losses.

    Other arguments are `Trainer`'s. The model's output needs `logits`, and for a selector `pooled_output`.
    """

    def __init__(
        self,
        *args: Any,
        train_dataset: Rows,
        pool_dataset: Rows = (),
        class_weight_power: float = 0.75,
        train_in_bf16: bool = False,
        auxiliary_weight: float = 1.0,
        logit_adjustment: float = 0.0,
        **kwargs: Any,
    ) -> None:
        self.labelled_dataset, self.pool_dataset = list(train_dataset), list(pool_dataset)
        rows = self.labelled_dataset + self.pool_dataset
        super().__init__(*args, train_dataset=rows, **kwargs)
        self.model_accepts_loss_kwargs = False  # Our loss is a mean, which the Trainer must divide when it accumulates.
        self.class_weight_power, self.train_in_bf16 = class_weight_power, train_in_bf16
        self.auxiliary_weight, self.logit_adjustment = auxiliary_weight, logit_adjustment
        self._last_loss = torch.zeros((), device=self.args.device)
        self._labels = labels_of(rows)
        self.sampler = SelectionSampler(
            len(self.labelled_dataset),
            len(self.pool_dataset),
            self.args.train_batch_size,
            self.args.seed if self.args.data_seed is None else self.args.data_seed,
            lengths_of(rows),
        )
        self.select(self.sampler.selected)

    def select(self, selected: Tensor) -> None:
        """From the next epoch, train on the labelled rows and the pool's rows where `selected` is true."""
        if selected.shape != (len(self.pool_dataset),):
            raise ValueError(
                f"Expected a flag for each of {len(self.pool_dataset)} pool rows, found {tuple(selected.shape)}."
            )
        self.sampler.select(selected.bool().cpu())
        active = self._labels[self.sampler.active_rows()]
        self._class_weights = torch.ones(int(self._labels.max()) + 1)
        self._class_weights[active] = row_weights(active, self.class_weight_power)
        self._class_counts = active.bincount()

    def get_train_dataloader(self) -> Any:
        loader, batches = super().get_train_dataloader(), self.args.gradient_accumulation_steps
        self.sampler.batch_size = self._train_batch_size
        self.sampler.set_steps(
            max(1, -(-len(loader) // batches)), self._train_batch_size * batches * self.args.world_size
        )
        return loader

    def training_step(self, model: torch.nn.Module, inputs: dict[str, Any], *args: Any, **kwargs: Any) -> Tensor:
        """Skips the sampler's filler. A step without gradients changes no weight, but moves the schedule on."""
        # A run that was killed after its last save resumes with no step left.
        rows = self.sampler.rows_in_step(self.state.global_step) * (self.state.global_step < self.state.max_steps)
        # These cannot step without gradients, so they train on the filler, which repeats the rows in use.
        must_step = self.accelerator.scaler is not None or self.is_deepspeed_enabled or self.is_fsdp_enabled
        if not rows and not must_step:
            return self._last_loss  # Keeps the logged mean right.
        if 0 < rows < len(inputs["labels"]) and self.sampler.rows_per_step == self.sampler.batch_size:
            inputs = {
                name: value[:rows] if torch.is_tensor(value) and value.ndim else value for name, value in inputs.items()
            }
        self._last_loss = super().training_step(model, inputs, *args, **kwargs)
        return self._last_loss

    def _set_signature_columns_if_needed(self) -> None:
        # The Trainer drops every column that `forward` does not name.
        super()._set_signature_columns_if_needed()
        self._signature_columns: list[str] = list(dict.fromkeys([*self._signature_columns, *_TARGETS]))

    def _get_train_sampler(self, train_dataset: Any = None) -> SelectionSampler:
        return self.sampler

    def _get_dataloader(self, *args: Any, is_training: bool = False, **kwargs: Any) -> Any:
        # The Trainer would apply `dataloader_drop_last` to evaluation too, where every row must count.
        drop_last = self.args.dataloader_drop_last
        self.args.dataloader_drop_last = drop_last and is_training
        try:
            return super()._get_dataloader(*args, is_training=is_training, **kwargs)
        finally:
            self.args.dataloader_drop_last = drop_last

    def _get_eval_sampler(self, eval_dataset: Any) -> torch.utils.data.Sampler[int]:
        # Always in order, since gold senses are matched to predictions by position.
        return torch.utils.data.SequentialSampler(eval_dataset)

    def compute_loss(
        self, model: torch.nn.Module, inputs: dict[str, Any], return_outputs: bool = False, **kwargs: Any
    ) -> Any:
        labels = inputs["labels"]
        in_bf16 = self.train_in_bf16 and model.training
        with torch.autocast(labels.device.type, torch.bfloat16) if in_bf16 else nullcontext():
            outputs = model(**{name: value for name, value in inputs.items() if name not in _TARGETS})
        logits = outputs["logits"].float()
        if self.logit_adjustment and model.training:
            counts = torch.nn.functional.pad(self._class_counts, (0, logits.shape[1] - len(self._class_counts)))
            logits = logits + self.logit_adjustment * counts.clamp(min=1).log().to(logits)
        losses = torch.nn.functional.cross_entropy(
            logits, labels, reduction="none", label_smoothing=self.args.label_smoothing_factor
        )
        if "outcome_targets" in inputs:
            auxiliary = auxiliary_losses(outputs["outcome_logits"], inputs["outcome_targets"])
            losses = losses + self.auxiliary_weight * auxiliary
        loss = (losses * self._class_weights.to(labels.device)[labels] if model.training else losses).mean()
        return (loss, {"logits": outputs["logits"]}) if return_outputs else loss

    def collect(self, rows: Rows, output: str) -> Tensor:
        """One field of the model's output for each row, in order, on every process."""
        return self.collect_several(rows, (output,))[0]

    def collect_named(self, rows: Rows, fields: Sequence[str]) -> dict[str, Tensor]:
        return dict(zip(fields, self.collect_several(rows, fields), strict=True))

    @torch.no_grad()
    def collect_several(self, rows: Rows, fields: Sequence[str]) -> list[Tensor]:
        order = shortest_first(rows)
        was_training = self.model.training
        self.model.eval()
        collected: list[Tensor] = []
        done = 0
        for batch in self.get_test_dataloader([rows[index] for index in order]):
            output = self.model(
                **{name: value for name, value in self._prepare_inputs(batch).items() if name not in _TARGETS}
            )
            pieces = self.accelerator.gather_for_metrics([output[field].float() for field in fields])
            collected = collected or [torch.empty(len(rows), *piece.shape[1:]) for piece in pieces]
            for whole, piece in zip(collected, pieces, strict=True):
                whole[order[done : done + len(piece)]] = require_finite(piece.cpu())
            done += len(pieces[0])
        self.model.train(was_training)
        return collected
