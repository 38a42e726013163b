"""How a training script starts and talks: results on standard output, all else on standard error."""

import logging
import os
import sys
from collections.abc import Callable
from typing import Any

from tqdm import tqdm
from transformers import ProgressCallback, TrainerControl, TrainerState, TrainingArguments
from transformers.utils import logging as transformers_logging

from dataset_scripts.errors import run_command
from train_scripts.hardware import reuse_freed_memory

_SHOWN = {
    "loss": "training loss {:.3f}",
    "eval_macro_f1": "dev macro-F1 {:.1%}",
    "eval_f1": "dev F1 {:.1%}",
    "selector_share": "selected {:.0%} of the pool",
    "selector_reward": "reward {:.4f}",
    "selector_held_out_gain": "held-out gain {:+.4f}",
    "selector_held_out_error": "standard error {:.4f}",
}


def bar_interval() -> float:
    """Seconds between updates of a progress bar: a log file wants few."""
    return 0.1 if sys.stderr.isatty() else 10


class EpochProgress(ProgressCallback):
    """One bar, and a short line for each log entry."""

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        self.training_bar = tqdm(
            total=state.max_steps,
            desc="Training",
            dynamic_ncols=True,
            mininterval=bar_interval(),
            disable=args.disable_tqdm or not state.is_world_process_zero,
        )
        self.current_step = 0

    def on_prediction_step(self, *args: Any, **kwargs: Any) -> None:
        """Dev is small, and a second bar would only flicker."""

    def on_log(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        logs = kwargs["logs"]
        parts = [text.format(logs[name]) for name, text in _SHOWN.items() if name in logs]
        if parts and state.is_world_process_zero:
            tqdm.write(f"Epoch {state.epoch:.3g}: {', '.join(parts)}", file=sys.stderr)


def run_script(main: Callable[[], object]) -> None:
    reuse_freed_memory()
    transformers_logging.disable_progress_bar()
    if int(os.environ.get("RANK", "0")):
        logging.getLogger("idrr").disabled = True
    sys.exit(run_command(main))
