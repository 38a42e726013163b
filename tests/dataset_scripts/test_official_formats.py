import json

import pytest

from dataset_scripts.errors import InputError
from dataset_scripts.official_formats import write_conll, write_disrpt
from dataset_scripts.readers import read_relations
from tests import made_up_corpus
from tests.made_up_corpus import RELS_COLUMNS, make_corpus


def read_table(path):
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("absent", [(), ("u1_raw", "u2_raw"), ("u1_raw", "u2_raw", "rel_type", "orig_label")])
def test_disrpt_files_have_the_scorers_columns_whatever_the_release(tmp_path, absent):
    columns = [column for column in RELS_COLUMNS if column not in absent]
    relations = read_relations(made_up_corpus.write_rels(make_corpus(10), tmp_path / "in", columns), "disrpt")[:2]
    paths = write_disrpt(relations, [["Temporal", "Expansion"], ["Comparison"]], ["Expansion"] * 2, tmp_path / "out")

    assert [path.name for path in paths] == ["gold.rels", "predicted.rels"]
    gold, predicted = map(read_table, paths)
    assert gold[0] == RELS_COLUMNS
    assert [row[14:] for row in gold] == [["label"], ["Temporal"], ["Comparison"]]
    assert [row[14:] for row in predicted] == [["label"], ["Expansion"], ["Expansion"]]
    assert [row[:14] for row in gold] == [row[:14] for row in predicted]
    assert [row[12] for row in gold[1:]] == (["_", "_"] if "rel_type" in absent else ["implicit", "explicit"])
    assert [(r.id, r.arg1, r.senses) for r in read_relations(paths[0], "disrpt")] == [
        (r.id, r.arg1, r.senses) for r in relations
    ]


def test_conll_predictions_have_the_token_indices_that_the_scorer_matches(tmp_path, caplog):
    documents = make_corpus(2)
    relations = read_relations(made_up_corpus.write_conll(documents, tmp_path / "in"), "conll")
    labels = [["Expansion.Conjunction", "Temporal.Synchrony"], ["Comparison.Contrast"]]
    paths = write_conll(relations, labels, ["Temporal.Synchrony", "EntRel"], tmp_path / "out")

    assert [path.name for path in paths] == ["gold.json", "predicted.json"]
    gold, predicted = ([json.loads(line) for line in path.read_text().splitlines()] for path in paths)
    assert [record["Sense"] for record in gold] == labels
    explicit = documents[1].relations[0]
    assert predicted[1] == {
        "DocID": "wsj_0100",
        "ID": 1,
        "Type": "Explicit",
        "Sense": ["EntRel"],
        "Arg1": {"TokenList": [token.index for token in explicit.arg1]},
        "Arg2": {"TokenList": [token.index for token in explicit.arg2]},
        "Connective": {"TokenList": [explicit.signal[0].index]},
    }
    assert [token[2] for token in gold[1]["Arg2"]["TokenList"]] == predicted[1]["Arg2"]["TokenList"]
    assert not caplog.records


def test_labels_that_the_conll_scorer_ignores_get_a_warning(tmp_path, caplog):
    relations = read_relations(made_up_corpus.write_conll(make_corpus(1), tmp_path / "in"), "conll")
    write_conll(relations, [["Contingency"]], ["Expansion"], tmp_path / "out")
    assert "Contingency, Expansion" in caplog.text


@pytest.mark.parametrize("write", [write_disrpt, write_conll])
def test_records_of_another_format_are_refused(tmp_path, write):
    relations = read_relations(made_up_corpus.write_pipe(make_corpus(1), tmp_path / "in"), "pipe")
    with pytest.raises(InputError, match=r"wsj_0000\.pipe, line 1: expected a record read from"):
        write(relations, [["Expansion"]], ["Expansion"], tmp_path / "out")
    assert not (tmp_path / "out").exists()
