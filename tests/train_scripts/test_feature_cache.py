from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from idrr import create_model
from idrr.tokenization import tokenize_pairs
from tests.tiny import PAIRS, SHAPES, encode, save_encoder
from train_scripts.feature_cache import FeatureCache


def cached(encoder, folder, pairs=PAIRS, **settings):
    """How many texts had to be encoded, after checking that the cached path gives the model's own logits."""
    model, tokenizer = create_model("sde", encoder, **settings)
    cache = FeatureCache(model, folder)
    vectors = cache.argument_vectors(tokenize_pairs(tokenizer, pairs))
    torch.testing.assert_close(model.head(vectors).logits, model(**encode(tokenizer, pairs)).logits)
    return cache.encoded


@pytest.mark.parametrize("shape", SHAPES)
def test_each_text_is_encoded_once(encoders, shape, tmp_path):
    assert cached(encoders[shape], tmp_path, PAIRS * 2) == 8
    assert cached(encoders[shape], tmp_path, [pair[::-1] for pair in PAIRS]) == 0
    assert cached(encoders[shape], tmp_path, [(PAIRS[0][0], "a new text"), ("\u200b", PAIRS[0][0])]) == 1


def test_other_weights_or_truncation_are_not_answered_from_the_cache(tmp_path):
    assert cached(save_encoder("bert", tmp_path / "encoder"), tmp_path) == 8
    assert cached(tmp_path / "encoder", tmp_path, max_argument_length=3) == 3
    assert cached(save_encoder("bert", tmp_path / "encoder", seed=1), tmp_path) == 8


def test_a_damaged_file_is_encoded_again(encoders, tmp_path):
    cached(encoders["bert"], tmp_path)
    (path,) = tmp_path.rglob("*.safetensors")
    path.write_bytes(path.read_bytes()[:-9])
    assert cached(encoders["bert"], tmp_path) == 8


def test_runs_that_encode_at_once_agree_on_the_older_vectors(encoders, tmp_path):
    model, tokenizer = create_model("sde", encoders["bert"])
    sequences = tokenize_pairs(tokenizer, PAIRS)
    caches = [FeatureCache(model, tmp_path) for _ in range(4)]
    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(lambda cache: cache.argument_vectors(sequences), caches)
    assert all(torch.equal(first, other) for other in others)
    caches[0].store(caches[0].texts_of(sequences[0]), torch.zeros(2, 16))
    assert torch.equal(FeatureCache(model, tmp_path).argument_vectors(sequences), first)
