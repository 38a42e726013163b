"""Trains in forked processes that kill themselves at a chosen moment, so that the imports are paid for once.

Standard input has a line of JSON for each attempt. Standard output gets each one's exit status.
"""

import json
import os
import resource
import signal
import sys
from pathlib import Path

import torch
from transformers import Trainer

from train_scripts import checkpoints, run_folder, train_ipal, train_sde
from train_scripts.console import run_script
from train_scripts.selector.callback import SelectionCallback

MOMENTS = {
    "step": (Trainer, "training_step"),
    "episode": (SelectionCallback, "_shares"),
    "optimiser saved": (torch, "save"),
    "selector saved": (SelectionCallback, "save_to"),
    "checkpoint whole": (checkpoints, "_delete_old"),
    "old checkpoint half deleted": (checkpoints.shutil, "rmtree"),
    "final model": (run_folder, "finish"),
}


def die_at(moment, call):
    owner, name = MOMENTS[moment]
    original, calls = getattr(owner, name), []

    def counted(*arguments, **keywords):
        calls.append(None)
        if len(calls) == call:
            if moment == "optimiser saved":
                Path(arguments[1]).write_bytes(b"PK half a file")
            os.kill(os.getpid(), signal.SIGKILL)
        return original(*arguments, **keywords)

    setattr(owner, name, counted)


def attempt(architecture, flags, log, kill=None, file_size=None):
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), stream)
    if kill:
        die_at(*kill)
    if file_size:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))
    run_script(lambda: (train_sde if architecture == "sde" else train_ipal).main(flags))


if __name__ == "__main__":
    import matplotlib.figure  # noqa: F401
    import transformers.models.bert.modeling_bert  # noqa: F401

    while line := sys.stdin.readline():
        if not (child := os.fork()):
            attempt(**json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
