"""Prediction without padding must give what the model's plain `forward` gives."""

import itertools

import pytest
import torch

import idrr
from idrr import encoder_layers, predictor, unpadded
from idrr.encoder_layers import FloatLayers, layers_of
from idrr.tokenization import batches_by_length, batches_in_order
from tests import tiny
from tests.speed_models import KINDS, deeper_model, plain_scores, scores_of


@pytest.fixture
def tokens_read(monkeypatch):
    """The number of tokens in each block that reaches the layers."""
    counts, run = [], FloatLayers.__call__

    def counting(self, blocks):
        counts.extend(block.states.shape[:2].numel() for block in blocks)
        return run(self, blocks)

    monkeypatch.setattr(FloatLayers, "__call__", counting)
    return counts


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", tiny.SHAPES)
def test_scores_are_those_of_plain_forward(language_models, monkeypatch, tokens_read, shape, kind):
    monkeypatch.setattr(predictor, "_TOKENS_PER_THREAD", 150)
    monkeypatch.setattr(encoder_layers, "_TOKENS_AT_ONCE", 60)
    monkeypatch.setattr(unpadded, "_TOKENS_PER_BLOCK", 30)
    model, tokenizer = deeper_model(language_models[shape], kind)
    torch.testing.assert_close(scores_of(idrr.Predictor(model, tokenizer)), plain_scores(model, tokenizer))
    assert tokens_read


def test_no_padding_and_no_truncated_token_is_read(language_models, tokens_read):
    model, tokenizer = deeper_model(language_models["bert"], "mask", max_argument_length=4)
    labeller = idrr.Predictor(model, tokenizer)
    labeller.predict([("mill", "river"), ("the mill " * 5000, "a barge")])
    assert sorted(tokens_read) == [1 + 1 + 3, 4 + 2 + 3]
    assert labeller.truncated == 1


@pytest.mark.parametrize("kind", ["sde", "separate"])
def test_a_sentence_that_neighbours_share_is_read_once(language_models, tokens_read, kind):
    sentences = ["the mill", "a green ferry", "river", "the baker sold a barge", "late"]
    idrr.Predictor(*deeper_model(language_models["bert"], kind)).predict(itertools.pairwise(sentences))
    assert sum(tokens_read) == sum(len(sentence.split()) + 2 for sentence in sentences)


def test_the_last_layer_computes_only_the_state_that_is_read(language_models):
    model, tokenizer = deeper_model(language_models["roberta"], "mask")
    rows = []
    layers_of(model.encoder)[-1].up.register_forward_pre_hook(lambda _, inputs: rows.append(len(inputs[0])))
    idrr.Predictor(model, tokenizer).predict(tiny.PAIRS)
    assert rows == [len(tiny.PAIRS)]


@pytest.mark.parametrize("settings", [{"hidden_act": "relu"}, {"is_decoder": True}, {"model_type": "electra"}])
def test_an_unfamiliar_encoder_runs_as_it_is(language_models, settings):
    model, tokenizer = deeper_model(language_models["bert"], "joint", encoder_settings=settings)
    torch.testing.assert_close(scores_of(idrr.Predictor(model, tokenizer)), plain_scores(model, tokenizer))


def test_the_model_is_left_whole_and_later_changes_to_it_count(language_models):
    model, tokenizer = deeper_model(language_models["bert"], "joint")
    names, labeller = list(model.state_dict()), idrr.Predictor(model, tokenizer)
    before = scores_of(labeller)
    assert list(model.state_dict()) == names
    with torch.no_grad():
        layers_of(model.encoder)[0].down.weight.neg_()
    assert not torch.allclose(scores_of(labeller), before)


def test_batches_keep_to_the_budget():
    lengths = [3, 9, 2, 2, 30, 4]
    assert list(batches_in_order(lengths, 20)) == [[0, 1], [2, 3], [4], [5]]
    assert list(batches_by_length(lengths, 20)) == [[2, 3, 0, 5], [1], [4]]


@pytest.mark.parametrize("kind", KINDS)
def test_bf16_is_close_to_float32(language_models, monkeypatch, kind):
    monkeypatch.setattr(predictor, "has_bf16", lambda device: True)
    model, tokenizer = deeper_model(language_models["roberta"], kind)
    error = (scores_of(idrr.Predictor(model, tokenizer, bf16=True)) - plain_scores(model, tokenizer)).abs().max()
    assert 1e-5 < error < 0.03


def test_bf16_without_the_hardware_warns_and_changes_nothing(idrr, ipal_run, data, monkeypatch):
    monkeypatch.setattr(predictor, "has_bf16", lambda device: False)
    command = ("predict", "--model", ipal_run, data / "dev.jsonl")
    asked = idrr(*command, "--bf16")
    assert "no bf16 instructions" in asked.err
    assert asked.out == idrr(*command).out
