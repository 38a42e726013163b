from pathlib import Path

import pytest
import torch
from transformers import AutoModel

from idrr import create_model
from idrr.models import load_model
from idrr.word_vector_model import create_word_vector_model
from modeling_sde.modeling_sde import InteractionConvolution
from tests.tiny import PAIRS, SHAPES, encode


@pytest.mark.parametrize("shape", SHAPES)
@torch.no_grad()
def test_logits_follow_equation_1(encoders, shape):
    model, tokenizer = create_model("sde", encoders[shape], num_filters=5, kernel_width=6)
    encoder, head = AutoModel.from_pretrained(encoders[shape]), model.head
    for pair, logits in zip(PAIRS, model(**encode(tokenizer, PAIRS)).logits, strict=True):
        image = torch.stack([encoder(**tokenizer(text, return_tensors="pt"))[0][0].mean(0) for text in pair])
        interaction = [
            max((kernel * image[:, start : start + 6]).sum() + bias for start in range(16 - 6 + 1))
            for kernel, bias in zip(head.convolution.weight, head.convolution.bias, strict=True)
        ]
        multi_level = torch.cat([torch.tensor(interaction), image[0], image[1]])
        torch.testing.assert_close(logits, head.classifier.weight @ multi_level.tanh() + head.classifier.bias)


@pytest.mark.parametrize(("width", "kernel_width", "filters"), [(768, 200, 290), (17, 17, 3), (15, 1, 2)])
def test_convolution_equals_conv2d_in_value_and_gradient(width, kernel_width, filters):
    torch.manual_seed(0)
    convolution = InteractionConvolution(2, filters, kernel_width)
    vectors, upstream = torch.randn(5, 2, width, requires_grad=True), torch.randn(5, filters)
    expected = torch.conv2d(vectors.unsqueeze(1), convolution.weight.unsqueeze(1), convolution.bias).amax((2, 3))
    with torch.no_grad():
        torch.testing.assert_close(convolution(vectors), expected)
    torch.testing.assert_close(convolution(vectors), expected)
    inputs = (vectors, *convolution.parameters())
    torch.testing.assert_close(
        torch.autograd.grad(convolution(vectors), inputs, upstream), torch.autograd.grad(expected, inputs, upstream)
    )


def test_encoder_stays_frozen_after_loading(sde_run):
    model, tokenizer = load_model(sde_run)
    model.train()
    model(**encode(tokenizer, PAIRS), labels=torch.arange(4)).loss.backward()
    assert not model.encoder.training
    assert all(parameter.grad is None for parameter in model.encoder.parameters())
    assert all(parameter.grad.abs().sum() > 0 for parameter in model.head.parameters())


def test_word_vectors_are_averaged_and_an_unknown_word_adds_nothing(word_vectors, tmp_path):
    model, tokenizer = create_word_vector_model(word_vectors, [], architecture="sde", representation="pair")
    model.save_pretrained(tmp_path)
    table = {
        line.split()[0]: torch.tensor([*map(float, line.split()[1:])])
        for line in Path(word_vectors).read_text().splitlines()
    }
    pairs = [("mill zzz river", "barge"), ("the the the the the", "zzz")]
    expected = [[(table["mill"] + table["river"]) / 3, table["barge"]], [table["the"], torch.zeros(6)]]
    for each in (model, AutoModel.from_pretrained(tmp_path)):
        pooled = each(**encode(tokenizer, pairs)).pooled_output
        torch.testing.assert_close(pooled, torch.stack([torch.cat(pair) for pair in expected]).tanh())
