"""What was released keeps working: the interface, and the files of format version 1."""

import json
import shutil

import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from idrr.models import load_model
from tests import public_surface
from tests.elsewhere import V1
from tests.tiny import encode

EXPECTED = json.loads((V1 / "expected.json").read_text())
RELEASED = json.loads(public_surface.PINNED.read_text())


def test_the_public_interface_has_lost_nothing():
    assert list(public_surface.losses(RELEASED, public_surface.describe())) == []


def test_only_a_loss_counts_as_a_change_of_interface():
    before = {"f": {"ordered": ["a", "b"], "named": ["--x"], "required": ["a"]}}
    grown = {"f": {"ordered": ["a", "b", "c"], "named": ["--x", "--y"]}, "g": {}}
    assert list(public_surface.losses(before, grown)) == []
    assert len(list(public_surface.losses(grown, before))) == 4


@pytest.mark.parametrize("name", EXPECTED["logits"])
def test_released_models_give_their_logits_and_gain_code_when_saved(name, tmp_path):
    for model, tokenizer in (
        load_model(V1 / name),
        (AutoModel.from_pretrained(V1 / name), AutoTokenizer.from_pretrained(V1 / name)),
    ):
        logits = model(**encode(tokenizer, EXPECTED["pairs"])).logits
        torch.testing.assert_close(logits, torch.tensor(EXPECTED["logits"][name]), atol=1e-4, rtol=0)
    model.save_pretrained(tmp_path)
    auto_map = json.loads((tmp_path / "config.json").read_text())["auto_map"]
    assert set(auto_map) == {"AutoConfig", "AutoModel", "AutoModelForSequenceClassification"}
    assert all((tmp_path / f"{target.split('.')[0]}.py").is_file() for target in auto_map.values())


def test_a_released_run_is_evaluated_and_compared(idrr):
    run = V1 / "run"
    recorded = json.loads((run / "results.json").read_text())["scores"]["test"]
    for system in (["--model", run], ["--predictions", run / "predictions_test.jsonl"]):
        assert idrr.json("evaluate", *system, V1 / "data")["confusion_matrix"] == recorded["confusion_matrix"]
    assert idrr("compare", "--a", run, "--b", run).status == 0


@pytest.mark.parametrize("file", ["config.json", "results.json"])
def test_a_newer_format_is_refused(idrr, hub, tmp_path, file):
    run = shutil.copytree(V1 / "run", tmp_path / "run")
    (run / file).write_text(json.dumps(json.loads((run / file).read_text()) | {"format_version": 99}))
    assert "Upgrade idrr" in idrr.refused("evaluate", "--model", run, V1 / "data")
    assert "Upgrade idrr" in idrr.refused("push", run, "org/model")
    assert not hub.repos
