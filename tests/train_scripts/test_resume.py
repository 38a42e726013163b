"""Real kills, writes that fail, and damaged checkpoints."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from dataset_scripts.errors import InputError
from train_scripts.checkpoints import finished_checkpoints, require_whole, writing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and SIGKILL")


@pytest.fixture(scope="module")
def worker():
    environment = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, Path(__file__).with_name("killable.py")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        yield process
        process.stdin.close()


@pytest.fixture
def attempt(worker, encoders, data, pool, tmp_path):
    def run(architecture, name, *flags, **failure):
        shared = ["--data", data, "--encoder", encoders["bert"], "--pool", pool, "--selector_guard", -1000, "--use_cpu"]
        shared += ["--num_train_epochs", 4, "--learning_rate", 0.02, "--resume_from_checkpoint", "last"]
        shared += ["--num_filters", 4] if architecture == "sde" else []
        flags = [str(flag) for flag in (*shared, "--output_dir", tmp_path / name, *flags)]
        (log := tmp_path / "log").write_text("")
        print(
            json.dumps({"architecture": architecture, "flags": flags, "log": str(log), **failure}),
            file=worker.stdin,
            flush=True,
        )
        return int(worker.stdout.readline()), log.read_text()

    return run


def outcome(run):
    return [(run / name).read_bytes() for name in ("model.safetensors", "selection.jsonl", "predictions_test.jsonl")]


KILLS = [
    ("step", 2),
    ("episode", 1),
    ("optimiser saved", 6),
    ("selector saved", 2),
    ("step", 4),
    ("checkpoint whole", 1),
    ("final model", 1),
]
# Seven steps make an epoch: one checkpoint falls before an episode, and the others inside an epoch.
BY_STEPS = "--selector random --save_strategy steps --save_steps 1 --load_best_model_at_end false"


@pytest.mark.parametrize(
    ("architecture", "flags", "kills"),
    [
        ("ipal", "--selector rl", KILLS),
        ("ipal", "--readout first --lora_rank 2 --calibrate --selector all", [("step", 9), ("final model", 1)]),
        ("sde", "--selector paper", [("step", 5), ("old checkpoint half deleted", 1)]),
        ("sde", BY_STEPS, [("episode", 1), ("step", 3), ("checkpoint whole", 2), ("final model", 1)]),
    ],
)
def test_a_killed_run_resumes_to_the_same_weights_and_selection(attempt, architecture, flags, kills, tmp_path):
    assert attempt(architecture, "whole", *flags.split())[0] == 0
    for kill in kills:
        status, log = attempt(architecture, "killed", *flags.split(), kill=kill)
        assert status == -signal.SIGKILL, (kill, log)
    status, log = attempt(architecture, "killed", *flags.split())
    assert status == 0 and "Epoch 1: training loss" not in log, log
    assert outcome(tmp_path / "killed") == outcome(tmp_path / "whole")
    assert {path.name for path in (tmp_path / "killed").iterdir()} == {
        path.name for path in (tmp_path / "whole").iterdir()
    }


def test_failed_writes_and_damage_get_a_message_and_spare_the_last_good_checkpoint(attempt, tmp_path):
    flags, run = ["--selector", "rl"], tmp_path / "run"
    attempt("ipal", "whole", *flags)
    attempt("ipal", "run", *flags, kill=("episode", 3))
    good, last = finished_checkpoints(run)

    # A limit on file size fails a write part-way, as a full disk does: first the weights, then the optimiser's state.
    weights = (last / "model.safetensors").stat().st_size
    for limit in (weights // 2, weights + 100):
        status, log = attempt("ipal", "run", *flags, file_size=limit)
        assert status == 2 and "Traceback" not in log and "error: Cannot write" in log, log
        assert sorted(run.glob("checkpoint-*")) == sorted([good, last])
        require_whole(last)

    os.truncate(last / "optimizer.pt", 100)
    status, log = attempt("ipal", "run", *flags)
    assert status == 2 and "Traceback" not in log
    assert "optimizer.pt, found 100. Delete that folder, and resuming will go on from " + good.name in log
    shutil.rmtree(last)
    run.rename(tmp_path / "moved")
    assert attempt("ipal", "moved", *flags)[0] == 0
    assert outcome(tmp_path / "moved") == outcome(tmp_path / "whole")


def test_a_changed_byte_or_a_newer_format_is_refused(train, tmp_path):
    checkpoint = finished_checkpoints(train("ipal", tmp_path, "--num_train_epochs", 1, "--keep_checkpoints"))[-1]
    weights = checkpoint / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"\xff" * 4)
    with pytest.raises(InputError, match=r"model\.safetensors has changed"):
        require_whole(checkpoint)
    (checkpoint / "checkpoint.json").write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="Upgrade idrr"):
        require_whole(checkpoint)


def test_a_fault_of_the_program_is_not_blamed_on_the_disk(tmp_path):
    with pytest.raises(RuntimeError, match="shapes"), writing(tmp_path):
        raise RuntimeError("shapes differ")
