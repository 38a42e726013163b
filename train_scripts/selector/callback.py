"""Runs a selector between epochs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import broadcast_object_list
from safetensors import safe_open
from safetensors.torch import save_file
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from dataset_scripts.errors import InputError
from dataset_scripts.storage import FORMAT_VERSION
from train_scripts.selector.paper import Outputs
from train_scripts.selector.reward import RidgeProbe, Vectors
from train_scripts.trainer import RelationTrainer, Rows, labels_of

STATE_FILE = "selector.safetensors"


@contextmanager
def _own_randomness(seed: int) -> Iterator[None]:
    """An episode then repeats after a resume, and leaves the classifier's dropout as it would be without one."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


class SelectionCallback(TrainerCallback):
    """After each epoch but the last, scores the trainer's pool and selects the rows above one half.

    The first epoch trains on the labelled rows alone. `scores` holds the latest scores, `history` each episode.

    Args:
        trainer: Its `eval_dataset` gives the reward.
        selector: A module from a `RidgeProbe` to a score from 0 to 1 for each row of the pool. The numbers in its
            `report` dict, if it has one, are logged.
        frozen_vectors: For a classifier over frozen features, (rows, width) for the labelled rows, the pool and dev.
            The probe is then built once from these, instead of after each epoch from `pooled_output`.
    """

    def __init__(
        self,
        trainer: RelationTrainer,
        selector: torch.nn.Module,
        frozen_vectors: tuple[torch.Tensor, ...] | None = None,
    ) -> None:
        if not trainer.pool_dataset or trainer.eval_dataset is None:
            raise ValueError(
                "Expected a trainer with a `pool_dataset` to select from and an `eval_dataset` for the reward."
            )
        self.trainer = trainer
        self.selector = selector
        self.frozen_vectors = frozen_vectors
        self.scores = torch.zeros(len(trainer.pool_dataset))
        self._labels = labels_of(trainer.pool_dataset)
        self._frozen_probe: RidgeProbe | None = None

    @property
    def selected(self) -> torch.Tensor:
        return self.scores > 0.5

    @property
    def history(self) -> list[dict[str, float]]:
        return [entry for entry in self.trainer.state.log_history if "selector_reward" in entry]

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        if self.trainer.resumed_from is None:
            return
        self._load_from(self.trainer.resumed_from)
        # With save_strategy="steps", a checkpoint at the end of an epoch comes before that epoch's episode.
        between_epochs = state.global_step % self.trainer.sampler.steps == 0 and state.global_step < state.max_steps
        if between_epochs and all(entry["step"] != state.global_step for entry in self.history):
            self.on_epoch_end(args, state, control)

    def on_epoch_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        if control.should_training_stop:
            return
        started = time.monotonic()
        with _own_randomness(args.seed * 100_003 + state.global_step):
            # Every process helps to read the rows, and one decides.
            decide = self._ask_classifier() if getattr(self.selector, "reads_classifier", False) else self._ask_probe()
            outcome = list(decide()) if state.is_world_process_zero else [None, None]
        self.scores, report = broadcast_object_list(outcome)
        self.trainer.select(self.selected)
        report = report | self._shares() | {"seconds": round(time.monotonic() - started, 2)}

        should_log = control.should_log  # Logging clears this flag, which the Trainer has yet to act on.
        self.trainer.log({f"selector_{name}": value for name, value in report.items()})
        control.should_log = should_log

    def _ask_classifier(self) -> Any:
        def outputs(rows: Rows) -> Outputs:
            pooled, logits = self.trainer.collect_several(rows, ("pooled_output", "logits"))
            return Outputs(pooled, logits, labels_of(rows))

        pool, dev = outputs(self.trainer.pool_dataset), outputs(self.trainer.eval_dataset)
        return lambda: (self.selector(pool, dev), self.selector.report)

    def _ask_probe(self) -> Any:
        parts = (self.trainer.labelled_dataset, self.trainer.pool_dataset, self.trainer.eval_dataset)
        vectors = self.frozen_vectors or [self.trainer.collect(rows, "pooled_output") for rows in parts]
        return partial(self._decide_by_probe, vectors, parts)

    def _decide_by_probe(self, vectors: Any, parts: tuple[Rows, ...]) -> tuple[torch.Tensor, dict[str, float]]:
        if (probe := self._frozen_probe) is None:
            with _own_randomness(self.trainer.args.seed):
                probe = RidgeProbe(*(Vectors(v, labels_of(rows)) for v, rows in zip(vectors, parts, strict=True)))
            self._frozen_probe = probe if self.frozen_vectors else None
        scores = self.selector(probe)
        gain = probe.reward(scores > 0.5) - probe.reward(torch.zeros_like(self.selected))
        return scores, {"reward": gain} | getattr(self.selector, "report", {})

    def _shares(self) -> dict[str, float]:
        """The share of the pool that is selected, and each class's share of the selection."""
        counts = self._labels[self.selected].bincount(minlength=int(self._labels.max()) + 1)
        names = getattr(getattr(self.trainer.model, "config", None), "id2label", {})
        balance = (counts / counts.sum().clamp(min=1)).tolist()
        return {"share": float(self.selected.float().mean())} | {
            f"balance_{names.get(label, label)}": share for label, share in enumerate(balance)
        }

    def save_to(self, checkpoint: Path) -> None:
        tensors = {"scores": self.scores, **self.selector.state_dict()}
        save_file(tensors, checkpoint / STATE_FILE, metadata={"format_version": str(FORMAT_VERSION)})

    def _load_from(self, checkpoint: Path) -> None:
        if not (checkpoint / STATE_FILE).is_file():
            raise InputError(
                f"Expected {STATE_FILE} in {checkpoint}. Delete that folder to resume from an earlier one."
            )
        with safe_open(checkpoint / STATE_FILE, "pt") as stored:
            if (version := int(stored.metadata()["format_version"])) > FORMAT_VERSION:
                raise InputError(f"{checkpoint} has format version {version}, above {FORMAT_VERSION}. Upgrade idrr.")
            tensors = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
        self.scores = tensors.pop("scores")
        self.selector.load_state_dict(tensors)
        self.trainer.select(self.selected)
