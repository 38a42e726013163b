"""Leaving genres out of train and dev."""

import json

import pytest

from dataset_scripts.corpus import read_corpus
from dataset_scripts.errors import InputError
from dataset_scripts.options import CorpusOptions
from dataset_scripts.pdtb import load_corpus
from dataset_scripts.pool import read_pool
from tests.tiny import make_rows, read_rows, write_rows

GENRES = ("news", "Fiction", "how, to")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("genres")
    for seed, split in enumerate(("train", "dev", "test")):
        rows = [
            row | {"genre": GENRES[number % 3], "relation_type": "Implicit" if number < 24 else "Explicit"}
            for number, row in enumerate(make_rows(30, seed))
        ]
        write_rows(folder / f"{split}.jsonl", rows)
    return folder


def test_excluded_genres_leave_train_dev_and_the_pool_but_not_test(idrr, folder, tmp_path):
    flags = [folder, "--exclude_genres", "fiction", "how, to"]
    statistics = idrr.json("stats", *flags)
    assert [split["total"] for split in statistics["splits"].values()] == [8, 8, 24]
    assert statistics["skipped"] == {"excluded genre": 32, "other type (Explicit)": 18}
    idrr("export", *flags, "--output_dir", tmp_path)
    assert {row["genre"] for row in read_rows(tmp_path / "train.jsonl")} == {"news"}
    pool = read_pool("explicit", read_corpus(folder, CorpusOptions(exclude_genres=["news,fiction"])))
    assert [row.relation.genre for row in pool] == ["how, to"] * 2


def test_the_builders_cache_tells_exclusions_apart(folder, tmp_path):
    sizes = [len(load_corpus(folder, exclude_genres=names, cache_dir=tmp_path)["train"]) for names in (None, "news")]
    assert sizes == [24, 16]


def test_genres_that_cannot_be_excluded_are_refused(idrr, folder, data):
    assert "among Fiction, how, to, news; found 'poem'" in idrr.refused("stats", folder, "--exclude_genres", "poem")
    assert "does not give genres" in idrr.refused("stats", data, "--exclude_genres", "news")
    with pytest.raises(InputError, match="Name fewer genres"):
        read_corpus(folder, CorpusOptions(exclude_genres=list(GENRES))).split("train")


def test_a_run_is_evaluated_on_its_own_dev_split_and_an_older_run_on_all(idrr, train, folder, tmp_path):
    run = train("ipal", tmp_path / "run", "--data", folder, "--exclude_genres", "news", "--max_steps", 1)
    assert idrr.json("evaluate", "--model", run, folder, "--split", "dev")["n"] == 16
    results = json.loads((run / "results.json").read_text())
    del results["arguments"]["exclude_genres"]
    (run / "results.json").write_text(json.dumps(results))
    assert idrr.json("evaluate", "--model", run, folder, "--split", "dev")["n"] == 24
