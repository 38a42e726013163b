import shutil
from pathlib import Path

import pytest

from dataset_scripts.corpus import read_corpus
from dataset_scripts.errors import InputError
from dataset_scripts.mining.labeller import Labeller
from dataset_scripts.options import CorpusOptions
from dataset_scripts.pool import read_pool
from tests.tiny import write_rows

POOL = Path(__file__).parents[2] / "fixtures" / "v1" / "pool"


@pytest.mark.parametrize(
    ("task", "labels"),
    [
        ("4way", ["Comparison", "Contingency", "Temporal"]),
        ("temporal", ["Other", "Other", "Temporal"]),
        ("level2", ["Comparison.Contrast", "Contingency.Cause", "Temporal.Asynchronous"]),
    ],
)
def test_a_pool_of_format_1_always_opens_for_every_task(task, labels):
    pool = read_pool(str(POOL), read_corpus("sample", CorpusOptions(task=task)))
    assert [(row.label, row.dropped) for row in pool] == [(label, None) for label in labels]
    assert [row.relation.connective for row in pool] == ["however", "because", "after"]


def test_a_labeller_of_format_1_always_gives_the_same_answer():
    answer = Labeller.load(POOL).label("however", False, "The river froze overnight.", "The ferry sailed at dawn.")
    assert answer == ("Comparison.Contrast", pytest.approx(0.9683, abs=1e-4))


def test_a_pool_is_checked_against_the_corpus_that_it_is_used_with(tmp_path):
    row = {"arg1": "By then the river froze overnight ,", "arg2": "the ferry sailed", "label": "Temporal"}
    corpus = read_corpus(write_rows(tmp_path / "dev.jsonl", [row]))
    assert [row.dropped for row in read_pool(str(POOL), corpus)] == ["overlaps the dev split", None, None]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("pool.json", None, "expected a finished pool"),
        ("pool.json", lambda text: text.replace('version": 1', 'version": 2'), "Upgrade idrr"),
        ("pairs.jsonl", lambda text: text[:-20], "line 3: expected a JSON object"),
        ("pairs.jsonl", lambda text: text.partition("\n")[2], "expected the 3 pairs"),
    ],
)
def test_an_unfinished_newer_or_damaged_pool_is_refused(name, change, message, tmp_path):
    file = shutil.copytree(POOL, tmp_path / "pool") / name
    if change:
        file.write_text(change(file.read_text()))
    else:
        file.unlink()
    with pytest.raises(InputError, match=message):
        read_pool(str(file.parent), read_corpus("sample"))
