"""Two real CPU processes, started with the launch config that we ship."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from accelerate.commands.config import load_config_from_file

import train_scripts
from idrr import Predictor
from tests.tiny import make_rows, read_rows, write_rows

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
LAUNCH = Path(train_scripts.__file__).with_name("launch")


@pytest.fixture(scope="module")
def launched(encoders, pool, tmp_path_factory):
    folder, data = tmp_path_factory.mktemp("runs"), tmp_path_factory.mktemp("data")
    # No split divides evenly among processes and batches.
    for seed, (split, count) in enumerate({"train": 75, "dev": 41, "test": 37}.items()):
        write_rows(data / f"{split}.jsonl", make_rows(count, seed))
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "accelerate.commands.launch", "--config_file", LAUNCH / "cpu_processes.yaml"]
    command += [
        "--main_process_ip",
        "127.0.0.1",
        "--main_process_port",
        port,
        Path(__file__).with_name("on_each_rank.py"),
    ]
    command += [folder, "--data", data, "--encoder", encoders["bert"], "--pool", pool, "--selector", "rl"]
    command += ["--selector_guard=-1000", "--num_train_epochs", 3, "--learning_rate", 0.02]
    command += ["--per_device_train_batch_size", 8, "--per_device_eval_batch_size", 8]
    environment = {"GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": "", "PYTHONPATH": str(LAUNCH.parents[1])}
    environment["IDRR_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    done = subprocess.run(
        list(map(str, command)), env=os.environ | environment, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    return folder, data, [json.loads((folder / f"rank{rank}.json").read_text()) for rank in (0, 1)], done.stdout


def test_the_ranks_share_the_encoding_and_the_selection_and_one_writes(launched):
    _, _, (first, second), printed = launched
    assert first["world_size"] == second["world_size"] == 2
    assert first["selections"] == second["selections"] and 0 < sum(first["selections"][-1]) < 120
    assert first["weights"] == second["weights"]
    texts = [set(map(tuple, rank["stored"])) for rank in (first, second)]
    assert not texts[0] & texts[1] and min(map(len, texts)) > 0.6 * max(map(len, texts))
    assert first["written"] and set(second["written"]) <= {"rng_state_1.pth"}
    assert printed.count("test: 37 relations") == 2  # Once for each script.


@pytest.mark.parametrize("architecture", ["sde", "ipal"])
def test_evaluation_equals_that_of_one_process(launched, idrr, architecture):
    run, data = launched[0] / architecture, launched[1]
    results = json.loads((run / "results.json").read_text())
    assert results["processes"] == 2
    for split in ("dev", "test"):
        pairs = [(row["arg1"], row["arg2"]) for row in read_rows(data / f"{split}.jsonl")]
        saved = read_rows(run / f"predictions_{split}.jsonl")
        for entry, prediction in zip(saved, Predictor.from_pretrained(run).predict(pairs), strict=True):
            assert entry["scores"] == pytest.approx(prediction.scores, abs=1e-5)
    alone = idrr.json("evaluate", "--model", run, data, "--split", "dev")["macro_f1"]
    assert max(entry["eval_macro_f1"] for entry in results["dev_history"]) == pytest.approx(alone)


@pytest.mark.parametrize(("name", "processes"), [("cpu", 1), ("cpu_processes", 2), ("gpus", 2), ("machines", 8)])
def test_accelerate_reads_each_launch_config(name, processes):
    assert load_config_from_file(str(LAUNCH / f"{name}.yaml")).num_processes == processes
