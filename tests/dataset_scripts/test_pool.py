import pytest

from dataset_scripts.corpus import read_corpus
from dataset_scripts.errors import InputError
from dataset_scripts.pool import read_pool
from tests.made_up_corpus import WRITERS, make_corpus
from tests.tiny import make_rows, write_rows


def test_rows_are_dropped_with_a_reason(data, tmp_path):
    good, held_out = {"arg1": "a", "arg2": "b", "label": "temporal.synchrony"}, make_rows(1, seed=2)[0]
    changes = [
        {},
        {},
        {"arg2": "A."},
        {"arg2": ""},
        {"label": "Other"},
        held_out | {"arg1": held_out["arg1"].upper() + " ."},
    ]
    pool = read_pool(write_rows(tmp_path / "pool.jsonl", [good | change for change in changes]), read_corpus(data))
    reasons = [None, "duplicate", "equal arguments", "empty argument", "sense out of inventory", "in the test split"]
    assert [row.dropped for row in pool] == reasons
    assert pool[0].label == "Temporal"


def test_a_pool_of_other_labels_is_refused(data, tmp_path):
    with pytest.raises(InputError, match="found none of them"):
        read_pool(write_rows(tmp_path / "pool.jsonl", [{"arg1": "a", "arg2": "b", "label": "yes"}]), read_corpus(data))


def test_the_explicit_pool_comes_from_training_documents_and_never_holds_its_connective(tmp_path):
    pipe, rels = (read_corpus(WRITERS[name](make_corpus(400), tmp_path / name)) for name in ("pipe", "disrpt"))
    pool = read_pool("explicit", pipe)
    assert {row.relation.type for row in pool} == {"Explicit"}
    assert {row.relation.section for row in pool} == set(range(2, 21))
    assert {row.dropped for row in read_pool("explicit", rels)} == {"connective left in the arguments"}
