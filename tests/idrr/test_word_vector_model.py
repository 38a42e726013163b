import pytest

from dataset_scripts.word_vectors import read_word_vectors
from idrr import Predictor
from idrr.runs import read_results
from idrr.word_vector_model import create_word_vector_model
from tests import tiny


def test_the_model_starts_from_the_files_vectors(word_vectors):
    model, tokenizer = create_word_vector_model(word_vectors, ["twice once", "Twice"])
    row = model.encoder.embeddings.weight[tokenizer.convert_tokens_to_ids("ferry")]
    assert row.tolist() == read_word_vectors(word_vectors)["ferry"].tolist()
    assert tokenizer.tokenize("The FERRY, twice once") == ["the", "ferry", ",", "twice", "[UNK]"]


def test_typed_and_pre_tokenised_text_give_the_same_words(tmp_path):
    words = ["wo", "n't", "'s", "mill", "Mill", "."]
    (tmp_path / "cased.txt").write_text("".join(f"{word} 0.5 1\n" for word in words))
    _, tokenizer = create_word_vector_model(tmp_path / "cased.txt", [])
    expected = ["Mill", "'s", "mill", "wo", "n't", "."]
    assert tokenizer.tokenize("Mill’s mill won't.") == tokenizer.tokenize("Mill 's mill wo n't .") == expected


def test_a_trained_model_needs_no_vector_file(train, tmp_path):
    run = train(
        "ipal", tmp_path / "run", "--word_vectors", tiny.save_word_vectors(tmp_path / "v.txt"), "--num_train_epochs", 8
    )
    (tmp_path / "v.txt").unlink()
    pairs = [(row["arg1"], row["arg2"]) for row in tiny.make_rows(40, seed=2)]
    for found, saved in zip(
        Predictor.from_pretrained(run).predict(pairs), tiny.read_rows(run / "predictions_test.jsonl"), strict=True
    ):
        assert found.scores == pytest.approx(saved["scores"], abs=1e-5)
    assert read_results(run)["scores"]["test"]["accuracy"] > 0.9
