"""How a training script starts and talks: results on standard output, all else on standard error."""

import ctypes
import logging
import os
import platform
import sys
from collections.abc import Callable
from typing import Any

import psutil
import torch
from tqdm import tqdm
from transformers import ProgressCallback, TrainerControl, TrainerState, TrainingArguments
from transformers.utils import logging as transformers_logging

from dataset_scripts.errors import run_command

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4
_SHOWN = {
    "loss": "training loss {:.3f}",
    "eval_macro_f1": "dev macro-F1 {:.1%}",
    "eval_f1": "dev F1 {:.1%}",
    "selector_share": "selected {:.0%} of the pool",
    "selector_reward": "reward {:+.4f} against none",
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


def _launcher_chose_threads() -> bool:
    """`accelerate launch` sets OMP_NUM_THREADS=1 unless told otherwise, which would leave all cores but one idle."""
    if "ACCELERATE_MIXED_PRECISION" not in os.environ or torch.get_num_threads() > 1:
        return False
    try:
        launcher = psutil.Process(os.getppid())
        return "OMP_NUM_THREADS" not in launcher.environ() and "--num_cpu_threads_per_process" not in launcher.cmdline()
    except psutil.Error:
        return False


def use_cores(threads: int | None) -> None:
    if threads is None and _launcher_chose_threads():
        cores = psutil.cpu_count(logical=False) or 1
        if hasattr(os, "sched_getaffinity"):
            cores = min(cores, len(os.sched_getaffinity(0)))
        threads = max(1, cores // int(os.environ.get("LOCAL_WORLD_SIZE", "1")))
    if threads:
        torch.set_num_threads(threads)


def _reuse_freed_memory() -> None:
    """glibc hands each large tensor back to the system, and a step then spends much of its time in page faults."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**30)


def run_script(main: Callable[[], object]) -> None:
    _reuse_freed_memory()
    transformers_logging.disable_progress_bar()
    if int(os.environ.get("RANK", "0")):
        logging.getLogger("idrr").disabled = True
    sys.exit(run_command(main))
