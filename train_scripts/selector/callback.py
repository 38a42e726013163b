"""Runs a selector between epochs."""

from pathlib import Path
from typing import Any

import torch
from accelerate.utils import broadcast_object_list
from safetensors.torch import load_file, save_file
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from dataset_scripts.storage import FORMAT_VERSION, atomic_path
from train_scripts.selector.reward import RidgeProbe, Vectors
from train_scripts.trainer import RelationTrainer, labels_of

STATE_FILE = "selector.safetensors"


class SelectionCallback(TrainerCallback):
    """After each epoch but the last, scores the trainer's pool and selects the rows above one half.

    The first epoch trains on the labelled rows alone. `scores` holds the latest scores, `history` each episode.

    Args:
        trainer: Its `eval_dataset` gives the reward.
        selector: A module from a `RidgeProbe` to a score from 0 to 1 for each row of the pool.
    """

    def __init__(self, trainer: RelationTrainer, selector: torch.nn.Module) -> None:
        if not trainer.pool_dataset or trainer.eval_dataset is None:
            raise ValueError(
                "Expected a trainer with a `pool_dataset` to select from and an `eval_dataset` for the reward."
            )
        self.trainer = trainer
        self.selector = selector
        self.scores = torch.zeros(len(trainer.pool_dataset))

    @property
    def selected(self) -> torch.Tensor:
        return self.scores > 0.5

    @property
    def history(self) -> list[dict[str, float]]:
        return [entry for entry in self.trainer.state.log_history if "selector_reward" in entry]

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        if state.global_step:
            tensors = load_file(self.trainer.resumed_from / STATE_FILE)
            self.scores = tensors.pop("scores")
            self.selector.load_state_dict(tensors)
            self.trainer.select(self.selected)

    def on_epoch_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        if control.should_training_stop:
            return
        trainer = self.trainer
        train, pool, dev = (
            Vectors(trainer.collect(rows, "pooled_output"), labels_of(rows))
            for rows in (trainer.labelled_dataset, trainer.pool_dataset, trainer.eval_dataset)
        )
        outcome: list[Any] = [None, None]
        if state.is_world_process_zero:
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(args.seed * 100_003 + state.global_step)
                probe = RidgeProbe(train, pool, dev)
                scores = self.selector(probe)
            outcome = [scores, probe.reward(scores > 0.5) - probe.reward(torch.zeros_like(self.selected))]
        self.scores, gain = broadcast_object_list(outcome)
        trainer.select(self.selected)

        should_log = control.should_log  # Logging clears this flag, which the Trainer has yet to act on.
        trainer.log({"selector_reward": gain, "selector_share": float(self.selected.float().mean())})
        control.should_log = should_log

    def on_save(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        if state.is_world_process_zero:
            with atomic_path(Path(args.output_dir) / f"checkpoint-{state.global_step}" / STATE_FILE) as scratch:
                tensors = {"scores": self.scores, **self.selector.state_dict()}
                save_file(tensors, scratch, metadata={"format_version": str(FORMAT_VERSION)})
