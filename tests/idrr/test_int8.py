"""Prediction in int8, on the real runtime."""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from idrr import InputError, Predictor, int8
from idrr.encoder_layers import layers_of
from idrr.int8_graph import quantise_weights
from tests import tiny
from tests.speed_models import KINDS, PAIRS, deeper_model, plain_scores, scores_of


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("IDRR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "int8"


@pytest.fixture
def exports(monkeypatch):
    calls, export = [], int8._export
    monkeypatch.setattr(int8, "_export", lambda *arguments: calls.append(1) or export(*arguments))
    return calls


@pytest.fixture
def parts(language_models):
    return deeper_model(language_models["roberta"], "mask")


def relative_error(model, tokenizer):
    """Against how much the scores differ between pairs, which is the error of ignoring the text."""
    expected = plain_scores(model, tokenizer)
    return (scores_of(Predictor(model, tokenizer, int8=True)) - expected).norm() / (expected - expected.mean(0)).norm()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", tiny.SHAPES)
def test_scores_are_close_to_float32(language_models, shape, kind):
    assert 1e-3 < relative_error(*deeper_model(language_models[shape], kind)) < 0.05


@torch.no_grad()
def test_outlying_channels_do_not_drown_the_rest(language_models):
    """As in RoBERTa. The next layer undoes the change, so the model computes what it did."""
    model, tokenizer = deeper_model(language_models["roberta"], "joint")
    for layer in layers_of(model.encoder):
        layer.value.weight[3] *= 100
        layer.value.bias[3] *= 100
        layer.mix.weight[:, 3] /= 100
        layer.value.bias[5] += 100
        layer.mix.bias -= 100 * layer.mix.weight[:, 5]
    assert relative_error(model, tokenizer) < 0.05


def test_neighbouring_weights_cannot_overflow_16_bits():
    torch.manual_seed(0)
    weight = torch.cat([torch.randn(200, 64), torch.ones(1, 64), torch.zeros(1, 64)])
    integers, scale = quantise_weights(weight)
    assert 255 * integers.int().view(-1, 2).sum(1).abs().max() < 2**15
    assert ((integers * scale.unsqueeze(1) - weight).abs() <= 0.501 * scale.unsqueeze(1)).all()


def test_a_score_depends_on_neither_its_batch_nor_the_threads(parts, monkeypatch):
    predictor = Predictor(*parts, int8=True)
    alone = torch.cat([scores_of(predictor, [pair]) for pair in PAIRS])
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    torch.testing.assert_close(scores_of(predictor), alone)


def test_a_model_is_exported_once_wherever_it_lies(parts, exports, tmp_path):
    for folder in ("here", "there"):
        for part in parts:
            part.save_pretrained(tmp_path / folder)
    first, second = (Predictor.from_pretrained(tmp_path / folder, int8=True) for folder in ("here", "there"))
    assert len(exports) == 1
    assert first.predict(PAIRS) == second.predict(PAIRS)


@pytest.mark.parametrize("change", ["weight", "config", "runtime"])
def test_a_change_is_exported_anew(parts, exports, monkeypatch, change):
    model, tokenizer = parts
    Predictor(model, tokenizer, int8=True)
    if change == "weight":
        layers_of(model.encoder)[-1].down.weight.data[-1, -1] += 0.01
    elif change == "config":
        model.config.encoder_config.num_attention_heads = 4
    else:
        monkeypatch.setattr("onnxruntime.__version__", "99")
    Predictor(model, tokenizer, int8=True)
    assert len(exports) == 2


@pytest.mark.parametrize("damage", ["cut", "flipped"])
def test_a_damaged_file_is_replaced(parts, cache, damage):
    expected = Predictor(*parts, int8=True).predict(PAIRS)
    (path,) = cache.glob("*.onnx")
    whole = path.read_bytes()
    path.write_bytes(whole[:100] if damage == "cut" else whole[:-900] + bytes([whole[-900] ^ 64]) + whole[-899:])
    assert Predictor(*parts, int8=True).predict(PAIRS) == expected
    assert [path.read_bytes() for path in cache.glob("*.onnx")] == [whole]


def test_two_starts_at_once_export_once(language_models, cache, exports, monkeypatch):
    both_missed, lock = threading.Barrier(2, timeout=60), int8.FileLock

    def lock_together(path):
        both_missed.wait()
        return lock(path)

    monkeypatch.setattr(int8, "FileLock", lock_together)
    models = [deeper_model(language_models["bert"], "joint") for _ in range(2)]
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(lambda parts: Predictor(*parts, int8=True).predict(PAIRS), models)
    assert first == second
    assert len(exports) == len(list(cache.glob("*.onnx"))) == 1


def test_a_cache_that_cannot_be_written_only_warns(parts, tmp_path, monkeypatch, caplog):
    expected = Predictor(*parts, int8=True).predict(PAIRS)
    (tmp_path / "file").touch()
    monkeypatch.setenv("IDRR_CACHE", str(tmp_path / "file"))
    assert Predictor(*parts, int8=True).predict(PAIRS) == expected
    assert "Set IDRR_CACHE" in caplog.text


def test_models_that_it_cannot_serve_are_refused(language_models, parts):
    with pytest.raises(InputError, match="another kind of bert encoder"):
        Predictor(*deeper_model(language_models["bert"], "joint", {"hidden_act": "relu"}), int8=True)
    model, tokenizer = parts
    with pytest.raises(InputError, match="in float32"):
        Predictor(model.bfloat16(), tokenizer, int8=True)
    with pytest.raises(InputError, match="runs on the CPU"):
        Predictor(model.to("meta"), tokenizer, int8=True)


def test_the_commands_take_the_flag(idrr, ipal_run, data, exports):
    command = ("predict", "--model", ipal_run, data / "dev.jsonl")
    exact, fast = ([*map(json.loads, idrr(*command, *flags).out.splitlines())] for flags in ([], ["--int8"]))
    assert fast != exact
    assert [row["label"] for row in fast] == [row["label"] for row in exact]
    assert idrr.json("evaluate", "--model", ipal_run, data, "--int8")["n"] == 40
    assert len(exports) == 1


def test_the_commands_refuse_in_one_message(idrr, train, ipal_run, data, word_vectors, tmp_path, monkeypatch):
    command = ("predict", data / "dev.jsonl", "--int8", "--model")
    run = train("ipal", tmp_path / "run", "--word_vectors", word_vectors, "--num_train_epochs", 1)
    assert "has word vectors" in idrr.refused(*command, run)
    assert "found both" in idrr.refused(*command, ipal_run, "--bf16")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "pip install 'idrr[int8]'" in idrr.refused(*command, ipal_run)
