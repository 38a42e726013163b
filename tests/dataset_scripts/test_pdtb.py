import os

from idrr import load_corpus
from tests.made_up_corpus import WRITERS, make_corpus
from tests.tiny import write_rows


def test_the_sample_loads_as_a_dataset_dict(tmp_path):
    corpus = load_corpus("sample", cache_dir=str(tmp_path))
    assert corpus.num_rows == {"train": 220, "dev": 60, "test": 60}
    names = corpus["dev"].features["label"].names
    assert names == ["Comparison", "Contingency", "Expansion", "Temporal"]
    assert all(row["senses"][0].startswith(names[row["label"]]) for row in corpus["dev"])


def test_options_are_not_answered_from_each_others_cache(tmp_path):
    path = WRITERS["pipe"](make_corpus(400), tmp_path / "pdtb")
    ji, lin = (load_corpus(path, protocol=name, task="level2", cache_dir=str(tmp_path / "c")) for name in ("ji", "lin"))
    assert [{doc[4:6] for doc in corpus["test"]["doc"]} for corpus in (ji, lin)] == [{"21", "22"}, {"23"}]
    assert max(len(labels) for labels in ji["train"]["gold_labels"]) == 2


def test_an_edit_is_seen_even_at_the_same_size_and_time(tmp_path):
    for word in ("old", "new"):
        rows = [{"arg1": word, "arg2": "b", "label": label} for label in ("2", "1")]
        os.utime(write_rows(tmp_path / "data" / "train.jsonl", rows), (0, 0))
        train = load_corpus(tmp_path / "data", cache_dir=str(tmp_path / "cache"))["train"]
        assert (train[0]["arg1"], train.features["label"].int2str(train[0]["label"])) == (word, "2")
