import pytest

from dataset_scripts.corpus import read_corpus
from dataset_scripts.errors import InputError
from dataset_scripts.mining.labeller import Labeller, train_labeller
from tests.tiny import write_rows


def explicit(connective, arg2, label, split="train"):
    row = {"arg1": "It froze.", "arg2": arg2, "label": label, "connective": connective}
    return row | {"relation_type": "Explicit", "split": split}


def test_labels_are_learned_from_the_connective_and_its_neighbours_in_training_only(tmp_path):
    rows = [explicit("Then", "we left", "Temporal.Asynchronous.Precedence")] * 20
    rows += [explicit("then", "you must leave", "Contingency.Cause")] * 10
    rows += [explicit("but", "we left", "Comparison.Contrast"), explicit("so", "we left", "Contingency", "dev")]
    rows += [explicit("", "we left", "Temporal") | {"relation_type": "Implicit"}]
    train_labeller(read_corpus(write_rows(tmp_path / "rows.jsonl", rows))).save(tmp_path / "labeller.json")
    labeller = Labeller.load(tmp_path)
    assert labeller.label("then", False, "Rain fell.", "We left early.")[0] == "Temporal.Asynchronous"
    assert labeller.label("but", False, "Rain fell.", "We left early.")[0] == "Comparison.Contrast"
    sense, confidence = labeller.label("then", False, "Rain fell.", "You must stay.")
    assert (sense, 0.5 < confidence < 1) == ("Contingency.Cause", True)
    assert not labeller.knows("so")


def test_a_corpus_without_explicit_connectives_is_refused(data):
    with pytest.raises(InputError, match=r"expected explicit training relations.*--labeller"):
        train_labeller(read_corpus(data))


def test_another_file_is_refused_as_a_labeller(tmp_path):
    (tmp_path / "labeller.json").write_text('{"format_version": 1, "senses": ["A"], "weights": {"but": [1, 2]}}')
    with pytest.raises(InputError, match="expected a labeller"):
        Labeller.load(tmp_path)
