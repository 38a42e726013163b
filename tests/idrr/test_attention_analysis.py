import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score

from dataset_scripts.sources import SAMPLE_FOLDER
from idrr import InputError, Predictor, create_model
from idrr.attention_analysis import analyse_attention, baseline_attention, ndcg, read_marked_words
from idrr.word_attention import attend_to_words
from tests.tiny import SHAPES, write_rows


def marked_pairs(tmp_path, arg1, arg2):
    return read_marked_words(write_rows(tmp_path / "marks.jsonl", [{"arg1": arg1, "arg2": arg2}]))


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), min_size=1, max_size=14))
def test_ndcg_matches_scikit_learn_with_ties(words):
    weights, marked = map(np.array, zip(*words, (2, True), strict=True))
    assert ndcg(weights, marked) == pytest.approx([ndcg_score([marked], [weights], k=k) for k in range(1, 11)])


@pytest.mark.parametrize("shape", SHAPES)
@torch.no_grad()
def test_subwords_are_summed_into_words(encoders, shape):
    model, tokenizer = create_model("ipal", encoders[shape], initializer_range=0.5, max_argument_length=5)
    pair = ("the ferryman sold.", "a mill sold the green barge early")
    tokens = model(**tokenizer(*pair, return_tensors="pt"), output_attentions=True).interactive_attention[0].numpy()
    first, second = attend_to_words(Predictor(model, tokenizer), pair).arguments
    assert [first.text[start:end] for start, end in first.spans] == ["the", "ferryman", "sold", "."]
    assert first.weights["interactive_attention"] == pytest.approx([tokens[0, 0], tokens[0, 1:3].sum(), *tokens[0, 3:]])
    assert second.weights["interactive_attention"] == pytest.approx([*tokens[1], 0, 0])


def test_dominance_on_a_worked_example(encoders, tmp_path):
    pairs = marked_pairs(tmp_path, "the [[ferryman]] sold .", "nothing marked here")
    by_tokens = analyse_attention(Predictor(*create_model("ipal", encoders["bert"])), pairs)["token_count"]
    assert by_tokens == {"ndcg": [1] * 10, "marked": 0.5, "ordinary": 0.25, "divergence": 0.25}
    uniform = baseline_attention(pairs)["uniform"]
    assert (uniform["ndcg"][0], uniform["divergence"]) == pytest.approx((1 / 3, 0))


def test_random_attention_scores_as_uniform_on_the_samples_marks():
    pairs = read_marked_words(SAMPLE_FOLDER / "marked_words.jsonl")
    baselines = baseline_attention(pairs)
    assert len(pairs) == 100
    assert baselines["random"]["ndcg"] == pytest.approx(baselines["uniform"]["ndcg"], abs=0.02)


@pytest.mark.parametrize(
    ("arg1", "message"), [("it [[began to rain", "line 1: expected each"), ("it rained", "found none")]
)
def test_bad_marks_are_refused(tmp_path, arg1, message):
    with pytest.raises(InputError, match=message):
        marked_pairs(tmp_path, arg1, "we left")
