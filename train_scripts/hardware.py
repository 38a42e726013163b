"""Processes, threads, memory and precision: getting from a launcher what the user meant."""

import atexit
import ctypes
import gc
import logging
import os
import platform
import re

import psutil
import torch
from transformers import TrainingArguments

from dataset_scripts.errors import InputError

logger = logging.getLogger("idrr")

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def _launched_processes() -> int:
    return int(os.environ.get("WORLD_SIZE", "1")) if "RANK" in os.environ else 1


def several_cpu_processes() -> bool:
    """Unless they are told to use the CPU, such processes each take themselves for the only one."""
    return _launched_processes() > 1 and not torch.accelerator.is_available()


@atexit.register
def _leave_process_group() -> None:
    """A gloo thread that outlives the interpreter aborts its process, and the launcher then kills the one saving."""
    distributed = torch.distributed
    if distributed.is_available() and distributed.is_initialized() and distributed.get_backend() == "gloo":
        gc.collect()  # A finished Trainer still holds the group.
        distributed.destroy_process_group()


def check_processes(training: TrainingArguments) -> None:
    if training.world_size < _launched_processes():
        raise InputError(
            f"Expected the {_launched_processes()} launched processes to train together, found a world size of "
            f"{training.world_size}. Launch with one of the configs in train_scripts/launch."
        )
    asked = re.search(r"--num[_-]processes[ =](\d+)", " ".join(_launcher_flags()))
    if asked and int(asked[1]) > training.world_size:
        logger.warning(
            "warning: accelerate started one process only. For several on a CPU, add --multi_gpu and drop --cpu."
        )
    elif training.world_size > 1:
        logger.info("Training on %d processes.", training.world_size)


def _launcher_flags() -> list[str]:
    try:
        return psutil.Process(os.getppid()).cmdline() if "ACCELERATE_MIXED_PRECISION" in os.environ else []
    except psutil.Error:
        return []


def _launcher_chose_threads() -> bool:
    """`accelerate launch` sets OMP_NUM_THREADS=1 unless told otherwise, which would leave all cores but one idle."""
    if "ACCELERATE_MIXED_PRECISION" not in os.environ or torch.get_num_threads() > 1:
        return False
    try:
        inherited = psutil.Process(os.getppid()).environ()
        return "OMP_NUM_THREADS" not in inherited and "--num_cpu_threads_per_process" not in _launcher_flags()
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


def reuse_freed_memory() -> None:
    """glibc hands each large tensor back to the system, and a step then spends much of its time in page faults."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**30)


def return_freed_memory() -> None:
    """After a large block that nothing will reuse, which `reuse_freed_memory` would otherwise hold on to."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
