"""`idrr push` with the real client, against a Hub of our own on loopback."""

import json
import shutil
import time

import pytest
from huggingface_hub import ModelCard

from tests.elsewhere import V1
from tests.stand_in_hub import DROP, TOKEN, Repo

RUN = V1 / "run"
SDE_FILES = {"README.md", "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}
SDE_FILES |= {"configuration_sde.py", "modeling_sde.py", "pairs.py"}


@pytest.fixture(autouse=True)
def short_pauses(hub, monkeypatch):
    monkeypatch.setattr("idrr.hub.RETRY_PAUSES_SECONDS", (0, 0))


def test_a_released_run_goes_up_privately_in_one_commit_with_code_and_a_new_card(idrr, hub):
    result = idrr("push", RUN, "org/sde")
    repo = hub.repos["org/sde"]
    assert (result.status, repo.private, len(repo.commits)) == (0, True, 1)
    assert result.out.startswith(f"{hub.url}/org/sde/commit/")
    assert set(repo.files) >= SDE_FILES
    assert all(name.endswith(".py") for name in set(repo.files) - SDE_FILES)
    assert ModelCard(repo.files["README.md"].decode()).data.model_name == "org/sde"


def test_a_dry_run_lists_what_would_go_up_and_needs_no_hub(idrr, hub, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("HF_TOKEN")
        listing = idrr("push", RUN, "org/sde", "--dry-run").out
    assert not hub.received
    idrr("push", RUN, "org/sde")
    assert listing.splitlines() == [f"{name}\t{len(content)}" for name, content in hub.repos["org/sde"].files.items()]


def test_a_public_repository_must_be_asked_for(idrr, hub):
    assert idrr("push", RUN, "org/sde", "--public").status == 0
    assert not hub.repos["org/sde"].private
    assert "found it public" in idrr.refused("push", RUN, "org/sde")
    assert len(hub.repos["org/sde"].commits) == 1

    hub.repos["org/closed"] = Repo(private=True)
    assert "stays private" in idrr("push", RUN, "org/closed", "--public").err


def test_the_card_of_a_bare_model_names_its_owner_and_branch(idrr, hub):
    assert idrr("push", V1 / "ipal", "mine", "--revision", "trial/one").status == 0
    repo = hub.repos["me/mine"]
    assert not repo.files
    card = repo.branches["trial/one"]["README.md"].decode()
    assert 'from_pretrained("me/mine", revision="trial/one")' in card
    assert "No scores came with this model" in card


def test_labels_that_look_like_paths_are_kept(idrr, hub, tmp_path):
    folder = shutil.copytree(V1 / "sde", tmp_path / "model")
    labels = {"id2label": {"0": "/r/cats", "1": "file"}, "label2id": {"/r/cats": 0, "file": 1}}
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | labels))
    idrr("push", folder, "org/sde")
    assert json.loads(hub.repos["org/sde"].files["config.json"]).items() >= labels.items()


def test_mistakes_are_refused_before_anything_is_created(idrr, hub, tmp_path, monkeypatch):
    damaged = shutil.copytree(RUN, tmp_path / "damaged")
    (damaged / "results.json").write_text('{"format_version": 1}')
    assert "cannot make a card" in idrr.refused("push", damaged, "org/sde")
    assert "no such folder" in idrr.refused("push", tmp_path / "absent", "org/sde")
    assert "no config.json" in idrr.refused("push", tmp_path, "org/sde")
    assert "Expected a repository name" in idrr.refused("push", RUN, "a/b/c")
    monkeypatch.delenv("HF_TOKEN")
    assert "Expected a Hub token" in idrr.refused("push", RUN, "org/sde")
    assert not hub.received
    monkeypatch.setenv("HF_TOKEN", "hf_madeUpAndWrong")
    message = idrr.refused("push", RUN, "org/sde")
    assert "401" in message and "hf auth login" in message and "hf_madeUp" not in message


@pytest.mark.parametrize("route", ["/repos/create", "/validate-yaml", "/commit/"])
@pytest.mark.parametrize("fault", [429, 503, DROP])
def test_a_passing_fault_is_retried(idrr, hub, route, fault):
    hub.faults[route] = [fault, fault]
    result = idrr("push", RUN, "org/sde")
    assert (result.status, result.err.count("trying again"), len(hub.repos["org/sde"].commits)) == (0, 2, 1)


def test_the_pause_that_the_hub_asks_for_is_kept_unless_it_is_very_long(idrr, hub):
    hub.faults["/commit/"], hub.fault_headers = [429], {"Retry-After": "1"}
    started = time.monotonic()
    assert idrr("push", RUN, "org/sde").status == 0
    assert time.monotonic() - started >= 1
    hub.faults["/repos/create"], hub.fault_headers = [429], {"RateLimit": '"api";r=0;t=3600'}
    assert "rate limit" in idrr.refused("push", RUN, "org/sde")


@pytest.mark.parametrize(
    ("fault", "tries", "message"), [(403, 1, "may write there"), (429, 3, "rate limit"), (DROP, 3, "connection")]
)
def test_a_lasting_fault_gets_a_message_and_leaves_the_run_whole(idrr, hub, tmp_path, fault, tries, message):
    run = shutil.copytree(RUN, tmp_path / "run")
    hub.faults["/commit/"] = [fault] * 9
    result = idrr("push", run, "org/sde")
    assert (result.status, result.out, len(hub.faults["/commit/"])) == (2, "", 9 - tries)
    last = result.err.splitlines()[-1]
    assert last.startswith("error: Cannot push to org/sde") and message in last and TOKEN not in result.err
    assert {path.name: path.read_bytes() for path in run.iterdir()} == {p.name: p.read_bytes() for p in RUN.iterdir()}
