"""Loading runs no pickle, and none of a folder's code."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer, pipeline

from idrr import InputError, IpalModel, Predictor, SdeModel, create_model
from idrr.models import load_model
from tests.elsewhere import V1


class LeavesAFile:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def pickle_weights(folder, name, **extra):
    weights = {key: value.clone() for key, value in load_file(folder / "model.safetensors").items()}
    (folder / "model.safetensors").unlink()
    torch.save(weights | extra, folder / name)
    return weights


def edit(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


@pytest.mark.parametrize("name", ["sde", "ipal"])
def test_pickled_weights_are_refused(name, tmp_path):
    plain, named, sharded = (shutil.copytree(V1 / name, tmp_path / copy) for copy in ("plain", "named", "sharded"))
    pickle_weights(plain, "pytorch_model.bin")
    pickle_weights(named, "adapter_model.bin")
    edit(named / "config.json", transformers_weights="adapter_model.bin")
    index = {"metadata": {}, "weight_map": dict.fromkeys(pickle_weights(sharded, "shard.bin"), "shard.bin")}
    (sharded / "model.safetensors.index.json").write_text(json.dumps(index))
    adapted = shutil.copytree(V1 / name, tmp_path / "adapted")
    (adapted / "adapter_config.json").write_text('{"peft_type": "LORA", "target_modules": ["query"]}')
    torch.save({}, adapted / "adapter_model.bin")
    for folder in (plain, named, sharded, adapted):
        with pytest.raises(InputError, match="safetensors"):
            Predictor.from_pretrained(folder)
    with pytest.raises(OSError, match="safetensors"):
        AutoModel.from_pretrained(plain)


def test_an_encoder_may_be_pickled_tensors_but_nothing_in_it_runs(encoders, tmp_path):
    plain, active = (shutil.copytree(encoders["bert"], tmp_path / copy) for copy in ("plain", "active"))
    weights = pickle_weights(plain, "pytorch_model.bin")
    loaded = create_model("sde", plain)[0].get_input_embeddings().weight
    assert torch.equal(loaded, weights["embeddings.word_embeddings.weight"])

    pickle_weights(active, "pytorch_model.bin", extra=LeavesAFile(tmp_path / "ran"))
    with pytest.raises(InputError, match="Cannot load"):
        create_model("sde", active)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("name", "model_class"), [("sde", SdeModel), ("ipal", IpalModel)])
def test_the_installed_classes_are_used_without_a_question(name, model_class, tmp_path, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda question: pytest.fail(f"asked: {question}"))
    for part in load_model(V1 / name):
        part.save_pretrained(tmp_path)
    assert list(tmp_path.glob("*.py"))
    for path in tmp_path.glob("*.py"):
        path.write_text("raise SystemExit('the code of the folder ran')")

    AutoTokenizer.from_pretrained(tmp_path)
    models = [auto.from_pretrained(tmp_path) for auto in (AutoModel, AutoModelForSequenceClassification)]
    models += [pipeline("text-classification", str(tmp_path)).model, Predictor.from_pretrained(tmp_path).model]
    assert {type(model) for model in models} == {model_class}


def test_an_encoders_own_code_is_neither_run_nor_passed_on(encoders, tmp_path):
    encoder = shutil.copytree(encoders["bert"], tmp_path / "encoder")
    (encoder / "own.py").write_text("raise SystemExit('the code of the folder ran')")
    edit(encoder / "config.json", auto_map={"AutoConfig": "own.Config", "AutoModel": "own.Model"})
    edit(encoder / "tokenizer_config.json", auto_map={"AutoTokenizer": [None, "own.Tokenizer"]})
    for part in create_model("ipal", encoder):
        part.save_pretrained(tmp_path / "saved")
    assert AutoTokenizer.from_pretrained(tmp_path / "saved", trust_remote_code=True).split_special_tokens
    assert type(AutoModel.from_pretrained(tmp_path / "saved", trust_remote_code=True).encoder).__name__ == "BertModel"
