"""What both models promise, over every shape of encoder."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer, pipeline

import modeling_ipal.pairs
import modeling_sde.pairs
from idrr import InputError, Predictor, create_model
from idrr.word_vector_model import create_word_vector_model
from tests.tiny import PAIRS, SHAPES, encode

KINDS = [(kind, shape) for kind in ("sde", "joint", "separate", "mask") for shape in SHAPES]
KINDS += [("bilstm", None), ("first", "bert")]


@pytest.fixture(params=KINDS, ids=str)
def fresh(request, encoders, language_models, word_vectors):
    """Not reloaded, since reloading hides an encoder that ignores its padding mask."""
    kind, shape = request.param
    torch.manual_seed(0)
    with torch.no_grad():
        if kind == "bilstm":
            yield create_word_vector_model(word_vectors, [], max_argument_length=12, initializer_range=0.5)
        elif kind in ("mask", "first"):
            settings = {"readout": kind, "normalise_spelling": True, "initializer_range": 0.5}
            yield create_model("ipal", language_models[shape], max_argument_length=12, **settings)
        elif kind == "sde":
            yield create_model("sde", encoders[shape], max_argument_length=12)
        else:
            yield create_model("ipal", encoders[shape], max_argument_length=12, encoding=kind, initializer_range=0.5)


def test_padding_and_batch_order_change_no_score(fresh):
    model, tokenizer = fresh
    alone = torch.cat([model(**tokenizer(*pair, return_tensors="pt")).logits for pair in PAIRS])
    assert (alone[0] - alone[1]).abs().max() > 0.01
    torch.testing.assert_close(model(**encode(tokenizer, PAIRS)).logits, alone)
    torch.testing.assert_close(model(**encode(tokenizer, PAIRS[::-1])).logits.flip(0), alone)
    torch.testing.assert_close(
        model(**encode(tokenizer, PAIRS, padding_side="left", pad_to_multiple_of=64)).logits, alone
    )
    torch.testing.assert_close(model(encode(tokenizer, PAIRS)["input_ids"]).logits, alone)


def test_auto_classes_and_pipeline_give_the_saved_logits(fresh, tmp_path):
    model, tokenizer = fresh
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    pairs = [*PAIRS, ("the [SEP] mill </s> sold", "a barge"), ("the mill " * 400, "a barge")]
    expected = model(**encode(tokenizer, pairs)).logits

    assert AutoConfig.from_pretrained(tmp_path).format_version == 1
    inputs = encode(AutoTokenizer.from_pretrained(tmp_path), pairs)
    for auto_class in (AutoModel, AutoModelForSequenceClassification):
        torch.testing.assert_close(auto_class.from_pretrained(tmp_path)(**inputs).logits, expected)
    classify = pipeline("text-classification", str(tmp_path), top_k=None, device="cpu")
    answers = classify([{"text": arg1, "text_pair": arg2} for arg1, arg2 in pairs])
    predictions = Predictor.from_pretrained(tmp_path).predict(pairs)
    for answer, prediction, logits in zip(answers, predictions, expected, strict=True):
        scores = dict(zip(model.config.id2label.values(), logits.softmax(0).tolist(), strict=True))
        assert {entry["label"]: entry["score"] for entry in answer} == pytest.approx(scores, abs=1e-5)
        assert prediction.scores == pytest.approx(scores, abs=1e-5)
        assert prediction.label == answer[0]["label"]
    assert str(tmp_path.parent) not in "".join(path.read_text() for path in tmp_path.glob("*.json"))


def test_each_argument_is_truncated_by_itself_and_counted(fresh):
    predictor = Predictor(*fresh)
    cut, whole, other = predictor.predict(
        [("mill " * 99, "a barge"), ("mill " * 12, "a barge"), ("mill " * 99, "hence")]
    )
    assert cut.scores == pytest.approx(whole.scores, abs=1e-6)
    assert cut.scores != pytest.approx(other.scores, abs=1e-4)
    assert predictor.truncated == 2


def test_a_separator_in_the_text_stays_text(fresh):
    _, tokenizer = fresh
    separators = [tokenizer(text, "a")["input_ids"].count(tokenizer.sep_token_id) for text in ("a", "[SEP] </s>")]
    assert separators[0] == separators[1]


def test_an_argument_without_tokens_is_unknown_and_a_single_text_is_refused(fresh):
    model, tokenizer = fresh
    logits = model(**encode(tokenizer, [("", "a mill"), ("zzz", "a mill")])).logits
    torch.testing.assert_close(logits[0], logits[1])
    with pytest.raises(ValueError, match="two non-empty arguments"):
        model(**tokenizer("a mill", return_tensors="pt"))


@pytest.mark.parametrize("architecture", ["sde", "ipal"])
@torch.no_grad()
def test_the_threshold_decides_inside_forward(encoders, architecture):
    model, tokenizer = create_model(architecture, encoders["bert"], ("Other", "Temporal"))
    inputs = encode(tokenizer, PAIRS)
    raw = model(**inputs).logits.softmax(1)[:, 1]
    model.config.decision_threshold = raw.sort().values[1:3].mean().item()
    assert model(**inputs).logits.argmax(1).tolist() == (raw > model.config.decision_threshold).tolist()


def test_the_two_copies_of_the_pair_code_are_equal():
    assert Path(modeling_sde.pairs.__file__).read_text() == Path(modeling_ipal.pairs.__file__).read_text()


@pytest.mark.parametrize("run", ["sde_run", "ipal_run"])
def test_damaged_or_newer_models_are_refused(request, run, tmp_path):
    def copy(name):
        return shutil.copytree(request.getfixturevalue(run), tmp_path / name)

    newer, cut, partial, mute = map(copy, ("newer", "cut", "partial", "mute"))
    config = json.loads((newer / "config.json").read_text())
    (newer / "config.json").write_text(json.dumps(config | {"format_version": 2}))
    (cut / "model.safetensors").write_bytes((cut / "model.safetensors").read_bytes()[:-100])
    weights = {
        name: value for name, value in load_file(partial / "model.safetensors").items() if "classifier" not in name
    }
    save_file(weights, partial / "model.safetensors")
    for path in mute.glob("tokenizer*"):
        path.unlink()
    for folder, message in (
        (newer, "Upgrade idrr"),
        (cut, "Cannot load"),
        (partial, "lacks 2 weights"),
        (mute, "Cannot load"),
    ):
        with pytest.raises(InputError, match=message):
            Predictor.from_pretrained(folder)


@pytest.mark.parametrize("pair", ["ab", ("a", " "), ("a", None), ("a", "b", "c"), {"arg1": "a", "arg2": "b"}])
def test_the_predictor_names_a_bad_pair(ipal_run, pair):
    with pytest.raises(InputError, match="Pair 2: expected"):
        Predictor.from_pretrained(ipal_run).predict([("a", "b"), pair])


def test_the_predictor_streams(ipal_run):
    pairs = iter(PAIRS * 2000)
    next(Predictor.from_pretrained(ipal_run).stream(pairs))
    assert len(list(pairs)) > 6000
