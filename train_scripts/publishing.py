"""`--push_to_hub` for the training scripts. The Trainer's own would upload the whole run folder.

A run calls, on every process:

    publisher = Publisher.from_arguments(training)  # before the Trainer exists, with or without --push_to_hub
    facts = card_facts(corpus, asdict(arguments))   # from idrr.provenance, once `arguments.encoder` is settled
    if publisher:
        trainer.add_callback(publisher.callback(model, tokenizer, facts))
    ...                                             # merge `facts` into the results before `render_card(results)`
    if publisher:
        publisher.push_run(folder)                  # last, when the run is finished and its scores are printed

`--hub_strategy end` pushes only then. The others also push the model at each save, as a commit of its own.
Optimiser and Trainer state never go up, so `checkpoint` is `every_save`, and `all_checkpoints` is that with no save
skipped while the last upload is still under way.
"""

import logging
import shlex
from collections.abc import Mapping
from contextlib import ExitStack
from copy import deepcopy
from pathlib import Path
from threading import Thread
from typing import Any, Self

from transformers import PreTrainedTokenizerBase, TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from dataset_scripts.errors import InputError
from idrr.clean_export import Export
from idrr.hub import Repository
from idrr.models import RelationModel
from modeling_ipal import IpalModel
from train_scripts.low_rank import has_factors, merge_factors

logger = logging.getLogger("idrr")

# How long training waits for the last upload before it skips a save.
_PATIENCE_SECONDS = 5


class Publisher:
    def __init__(self, repository: Repository, strategy: str, private: bool, skips: bool) -> None:
        self.repository, self.strategy, self.private, self.skips = repository, strategy, private, skips
        self._upload: Thread | None = None

    @classmethod
    def from_arguments(cls, training: TrainingArguments) -> Self | None:
        """Create the repository now, so that a bad name or token costs no training. `None` except on the first process.

        It always takes `push_to_hub` and the token out of `training`, which the Trainer pickles into each checkpoint.
        """
        wanted, token = training.push_to_hub, training.hub_token
        training.push_to_hub, training.hub_token = False, None
        if not wanted or training.process_index != 0:
            return None
        private, strategy = training.hub_private_repo is not False, training.hub_strategy.value
        name = training.hub_model_id or Path(training.output_dir).resolve().name
        repository = Repository.open(name, private=private, revision=training.hub_revision, token=token)
        logger.info("The model will be pushed to %s.", repository.name)
        if "checkpoint" in strategy:
            logger.warning("warning: only the model of each checkpoint is pushed. Resuming needs the local folder.")
        return cls(repository, strategy, private, skips=strategy != "all_checkpoints" and not training.hub_always_push)

    def callback(
        self, model: RelationModel, tokenizer: PreTrainedTokenizerBase, facts: Mapping[str, Any]
    ) -> TrainerCallback:
        """`model` is the whole model, even where the Trainer holds only its head."""
        return TrainerCallback() if self.strategy == "end" else _PushAtSaves(self, Export(model, tokenizer, facts))

    def push_checkpoint(self, export: Export, step: int) -> None:
        """Write the model now, and upload it while training goes on. A failure is only a warning."""
        if not self._wait(_PATIENCE_SECONDS if self.skips else None):
            logger.warning("warning: step %d is not pushed, since the last upload is still under way.", step)
            return
        scratch = ExitStack()
        try:
            folder = scratch.enter_context(export.written(self.repository.name, self.repository.revision))
        except Exception as error:  # On a full disk, safetensors raises an error of its own.
            logger.warning("warning: step %d is not pushed, and training goes on: %s", step, error)
            return

        def upload() -> None:
            with scratch:
                try:
                    self.repository.upload(folder, f"Training in progress, step {step}")
                except InputError as error:
                    logger.warning("warning: step %d is not pushed, and training goes on. %s", step, error)

        self._upload = Thread(target=upload, daemon=True)
        self._upload.start()

    def push_run(self, folder: Path) -> None:
        self._wait(None)  # Or a checkpoint could land on top of the finished model.
        try:
            with Export.of_run(folder).written(self.repository.name, self.repository.revision) as files:
                logger.info("Pushed %s", self.repository.upload(files, "Upload the trained model"))
        except (InputError, OSError) as error:
            command = ["idrr", "push", str(folder), self.repository.name, *([] if self.private else ["--public"])]
            command += ["--revision", self.repository.revision] if self.repository.revision else []
            raise InputError(f"{error} The run itself is finished; push it with: {shlex.join(command)}") from error

    def _wait(self, seconds: float | None) -> bool:
        """Whether no upload is under way any more."""
        if self._upload:
            self._upload.join(seconds)
        return not (self._upload and self._upload.is_alive())


class _PushAtSaves(TrainerCallback):
    def __init__(self, publisher: Publisher, export: Export) -> None:
        self.publisher, self.export = publisher, export

    def on_save(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        export = self.export
        if isinstance(export.model, IpalModel) and has_factors(export.model):
            merge_factors(plain := deepcopy(export.model))
            export = Export(plain, export.tokenizer, export.results)
        self.publisher.push_checkpoint(export, state.global_step)
