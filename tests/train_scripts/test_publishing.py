"""`--push_to_hub` in the training scripts, against a Hub of our own on loopback."""

import threading

import pytest
from safetensors.torch import load, load_file

from idrr import InputError
from tests.stand_in_hub import TOKEN

PUSH = ("--push_to_hub", "--hub_model_id", "org/model")


@pytest.mark.parametrize(("strategy", "commits"), [("end", 1), ("every_save", 3), ("all_checkpoints", 3)])
def test_the_strategy_decides_what_is_pushed_and_the_finished_model_comes_last(train, hub, tmp_path, strategy, commits):
    run = train("sde", tmp_path / "run", *PUSH, "--hub_strategy", strategy, "--num_train_epochs", 2, "--num_filters", 4)
    repo = hub.repos["org/model"]
    assert (repo.private, len(repo.commits)) == (True, commits)
    finished = load_file(run / "model.safetensors")
    assert all(weights.equal(finished[name]) for name, weights in load(repo.files["model.safetensors"]).items())
    assert b"model-index" in repo.files["README.md"]
    for checkpoint in repo.commits[:-1]:
        assert checkpoint.keys() == repo.commits[-1].keys()
        assert load(checkpoint["model.safetensors"]).keys() == finished.keys()
        assert b"had not finished" in checkpoint["README.md"]
    assert len({commit["model.safetensors"] for commit in repo.commits[:-1]}) == commits - 1


def test_the_hub_flags_are_honoured_and_the_token_reaches_no_file(train, hub, tmp_path, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    flags = ("--hub_token", TOKEN, "--hub_private_repo", "false", "--hub_revision", "trial", "--keep_checkpoints")
    run = train("ipal", tmp_path / "named", "--push_to_hub", *flags, "--num_train_epochs", 1)
    repo = hub.repos["me/named"]
    assert not repo.private and not repo.files and "model.safetensors" in repo.branches["trial"]
    assert list(run.glob("checkpoint-*/training_args.bin"))
    assert not any(TOKEN.encode() in path.read_bytes() for path in run.rglob("*") if path.is_file())
    assert not any(TOKEN.encode() in content for content in hub.received)


def test_a_missing_token_stops_the_run_before_training(train, hub, tmp_path, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(InputError, match="Expected a Hub token"):
        train("ipal", tmp_path / "run", *PUSH)
    assert not hub.received and not (tmp_path / "run").exists()


def test_failed_pushes_cost_no_training(train, idrr, hub, tmp_path, caplog):
    hub.faults["/commit/"] = [403] * 3
    with pytest.raises(InputError, match=r"403.*push it with: idrr push \S+ org/model$"):
        train("ipal", tmp_path / "run", *PUSH, "--num_train_epochs", 2)
    assert caplog.text.count("training goes on") == 2
    assert (tmp_path / "run/results.json").exists()
    assert idrr("push", tmp_path / "run", "org/model").status == 0


def test_training_does_not_wait_for_a_slow_upload(train, hub, tmp_path, monkeypatch):
    monkeypatch.setattr("train_scripts.publishing._PATIENCE_SECONDS", 0)
    hub.accepts_commits.clear()

    def accept_once_finished():
        while not hub.accepts_commits.wait(0.05):
            if (tmp_path / "run/results.json").exists():
                hub.accepts_commits.set()

    threading.Thread(target=accept_once_finished, daemon=True).start()
    train("ipal", tmp_path / "run", *PUSH)
    assert [b"model-index" in commit["README.md"] for commit in hub.repos["org/model"].commits] == [False, True]
