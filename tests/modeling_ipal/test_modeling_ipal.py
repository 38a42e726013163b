import pytest
import torch
from transformers import AutoModel

from idrr import create_model
from idrr.word_vector_model import create_word_vector_model
from modeling_ipal.configuration_ipal import ATTENTION_VARIANTS
from tests.tiny import PAIRS, SHAPES, encode

SETTINGS = {"initializer_range": 0.5, "evidence_scale": 0.3}


def reference_summary(model, states):
    kind = ATTENTION_VARIANTS[model.config.attention][0]
    if kind == "mean":
        return states.mean(0), None
    if kind == "self":
        alpha = (model.summary.score.weight[0] @ (model.summary.projection.weight @ states.T).tanh()).softmax(0)
        return alpha @ states, alpha
    layer = model.summary.attention
    projected = (states @ layer.in_proj_weight.T + layer.in_proj_bias).chunk(3, dim=1)
    heads = list(zip(*(part.chunk(model.config.num_heads, dim=1) for part in projected), strict=True))
    weights = [(query @ key.T / key.shape[1] ** 0.5).softmax(1) for query, key, _ in heads]
    attended = torch.cat([weight @ head[2] for weight, head in zip(weights, heads, strict=True)], dim=1)
    return layer.out_proj(attended).mean(0), torch.stack(weights).mean((0, 1))


def assert_matches_reference(model, tokenizer, states_of):
    output = model(**encode(tokenizer, PAIRS), output_attentions=True)
    for row, pair in enumerate(PAIRS):
        states = states_of(pair)
        vectors, alpha = zip(*(reference_summary(model, side) for side in states), strict=True)
        beta = [None, None]
        if model.config.attention in ("interactive", "ipal", "ipal_multihead"):
            for side, channel in enumerate(model.interaction):
                scores = states[side] @ channel.bilinear.weight @ (0.3 * vectors[1 - side])
                beta[side] = (scores + channel.position_bias[: len(scores)]).tanh().softmax(0)
            vectors = [beta[side] @ states[side] for side in (0, 1)]
        torch.testing.assert_close(output.logits[row], model.classifier(torch.cat(list(vectors))))
        for found, expected in ((output.self_attention, alpha), (output.interactive_attention, beta)):
            assert (found is None) == (expected[0] is None)
            for side in (0, 1) if found is not None else ():
                length = len(states[side])
                torch.testing.assert_close(found[row, side, :length], expected[side])
                assert not found[row, side, length:].any()
                assert output.argument_mask[row, side].sum() == length


@pytest.mark.parametrize("attention", ATTENTION_VARIANTS)
@pytest.mark.parametrize("encoding", ["joint", "separate"])
@pytest.mark.parametrize("shape", SHAPES)
@torch.no_grad()
def test_variants_over_an_encoder_match_a_naive_reference(encoders, shape, encoding, attention):
    model, tokenizer = create_model("ipal", encoders[shape], encoding=encoding, attention=attention, **SETTINGS)
    encoder = AutoModel.from_pretrained(encoders[shape])

    def states_of(pair):
        if encoding == "separate":
            return [encoder(**tokenizer(text, return_tensors="pt"))[0][0, 1:-1] for text in pair]
        inputs = tokenizer(*pair, return_tensors="pt")
        return [encoder(**inputs)[0][0, [owner == side for owner in inputs.sequence_ids()]] for side in (0, 1)]

    assert_matches_reference(model, tokenizer, states_of)


@pytest.mark.parametrize("attention", ATTENTION_VARIANTS)
@torch.no_grad()
def test_variants_over_word_vectors_match_a_naive_reference(word_vectors, attention):
    model, tokenizer = create_word_vector_model(word_vectors, [], attention=attention, lstm_size=4, **SETTINGS)
    lstm = torch.nn.LSTM(6, 4, bidirectional=True)
    reverse = {f"{name}_reverse": weight for name, weight in model.encoder.backward_lstm.state_dict().items()}
    lstm.load_state_dict(model.encoder.forward_lstm.state_dict() | reverse)

    def states_of(pair):
        ids = [torch.tensor(tokenizer(text, add_special_tokens=False)["input_ids"]) for text in pair]
        return [lstm(model.encoder.embeddings(side))[0] for side in ids]

    assert_matches_reference(model, tokenizer, states_of)


@torch.no_grad()
def test_arg2_moves_the_interactive_but_not_the_self_attention_of_arg1(encoders):
    model, tokenizer = create_model("ipal", encoders["bert"], encoding="separate", attention="ipal", **SETTINGS)
    output = model(**encode(tokenizer, [(PAIRS[0][0], "hence"), (PAIRS[0][0], "a barge")]), output_attentions=True)
    torch.testing.assert_close(output.self_attention[0, 0], output.self_attention[1, 0])
    assert (output.interactive_attention[0, 0] - output.interactive_attention[1, 0]).abs().max() > 0.01


@pytest.mark.parametrize("attention", ATTENTION_VARIANTS)
def test_every_parameter_gets_a_gradient(encoders, attention):
    model, tokenizer = create_model("ipal", encoders["bert"], attention=attention)
    output = model.train()(**encode(tokenizer, PAIRS), labels=torch.arange(4))
    output.loss.backward()
    assert output.interactive_attention is None
    assert [name for name, p in model.named_parameters() if p.grad is None or not p.grad.isfinite().all()] == []
