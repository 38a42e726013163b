"""The readouts that classify one state, against the encoders' own heads."""

import pytest
import torch
from transformers import AutoModelForMaskedLM

from idrr import InputError, Predictor, create_model, explain
from tests.tiny import CUES, PAIRS, SHAPES, encode

OUTCOMES = [(label, f"{label}.One", cue) for label, cue in CUES.items()] + [("Temporal", "Temporal.Two", "late")]


@pytest.mark.parametrize("shape", SHAPES)
@torch.no_grad()
def test_the_untrained_mask_head_is_the_language_model_summed_over_connectives(language_models, shape):
    model, tokenizer = create_model("ipal", language_models[shape], readout="mask", outcomes=OUTCOMES)
    language_model = AutoModelForMaskedLM.from_pretrained(language_models[shape]).eval()
    output = model(**encode(tokenizer, PAIRS))
    for row, pair in enumerate(PAIRS):
        first, second = tokenizer(list(pair), add_special_tokens=False)["input_ids"]
        ids = [tokenizer.cls_token_id, *first, tokenizer.mask_token_id, *second, tokenizer.sep_token_id]
        words = language_model(torch.tensor([ids])).logits[0, 1 + len(first)]
        expected = words[tokenizer.convert_tokens_to_ids([connective for _, _, connective in OUTCOMES])]
        torch.testing.assert_close(output.outcome_logits[row], expected, atol=1e-3, rtol=0)
        by_label = torch.cat([expected[:3], expected[3:].exp().sum().log()[None]])
        torch.testing.assert_close(output.logits[row], by_label, atol=1e-3, rtol=0)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_first_readout_is_the_first_state_of_the_pair_as_tokenized(encoders, shape):
    model, tokenizer = create_model("ipal", encoders[shape], readout="first")
    inputs = encode(tokenizer, PAIRS)
    torch.testing.assert_close(model(**inputs).pooled_output, model.encoder(**inputs).last_hidden_state[:, 0])


def test_a_temperature_divides_the_logits(encoders):
    model, tokenizer = create_model("ipal", encoders["bert"])
    before = model(**encode(tokenizer, PAIRS)).logits
    model.config.temperature = 4.0
    torch.testing.assert_close(model(**encode(tokenizer, PAIRS)).logits, before / 4)


def test_a_readout_that_the_model_cannot_have_is_refused(encoders, language_models):
    with pytest.raises(InputError, match="mask token"):
        create_model("ipal", encoders["bert"], readout="mask")
    with pytest.raises(InputError, match="joint"):
        create_model("ipal", language_models["bert"], readout="mask", encoding="separate")
    with pytest.raises(InputError, match="mask readout"):
        explain(Predictor(*create_model("ipal", language_models["bert"], readout="mask")), PAIRS)
