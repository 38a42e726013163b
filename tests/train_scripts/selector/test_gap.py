import json

import pytest
import torch
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer

from dataset_scripts.errors import InputError
from idrr import create_model
from idrr.tokenization import tokenize_pairs
from tests.tiny import PAIRS, read_rows
from train_scripts.feature_cache import FeatureCache


def masked_language_model(encoder, folder):
    """The tiny tokenizers have no mask token, so a word that no pair uses stands in."""
    AutoModelForMaskedLM.from_pretrained(encoder).save_pretrained(folder)
    AutoTokenizer.from_pretrained(encoder, mask_token="sep").save_pretrained(folder)
    return folder


@pytest.mark.parametrize(("architecture", "shape"), [("sde", "bert"), ("ipal", "roberta")])
@torch.no_grad()
def test_a_gap_vector_is_the_state_at_a_mask_between_the_nearest_words(encoders, architecture, shape, tmp_path):
    folder = masked_language_model(encoders[shape], tmp_path / "encoder")
    model, tokenizer = create_model(architecture, folder, max_argument_length=7)
    vectors = FeatureCache(model, tmp_path).gap_vectors(tokenize_pairs(tokenizer, PAIRS), tokenizer.mask_token_id)
    encoder = AutoModel.from_pretrained(folder)
    for vector, text, place in ((0, "sold a barge sep hence the mill", 4), (1, "river sep a green ferry", 2)):
        torch.testing.assert_close(vectors[vector], encoder(**tokenizer(text, return_tensors="pt"))[0][0, place])


def test_rl_reads_the_gap_by_default_only_over_a_masked_language_model(train, encoders, pool, tmp_path):
    flags = ["--pool", pool, "--num_filters", 4, "--num_train_epochs", 2]
    masked = ["--encoder", masked_language_model(encoders["bert"], tmp_path / "encoder")]
    runs = [
        train("sde", tmp_path / str(n), *flags, *more)
        for n, more in enumerate((masked, [*masked, "--selector_gap=false"], []))
    ]
    assert [json.loads((run / "results.json").read_text())["arguments"]["selector_gap"] for run in runs] == [
        True,
        False,
        False,
    ]
    assert read_rows(runs[0] / "selection.jsonl") != read_rows(runs[1] / "selection.jsonl")
    with pytest.raises(InputError, match="needs an encoder with a mask token"):
        train("sde", tmp_path / "refused", *flags, "--selector_gap=true")
