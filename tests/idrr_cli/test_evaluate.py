import json

import pytest

from tests.made_up_corpus import WRITERS, make_corpus
from tests.tiny import read_rows, write_rows


@pytest.fixture
def exported(idrr, tmp_path):
    def export(name, *flags):
        corpus = WRITERS[name](make_corpus(900), tmp_path / "corpus")
        assert idrr("export", corpus, "--output_dir", tmp_path / "export", *flags).status == 0
        return corpus, read_rows(tmp_path / "export" / "test.jsonl")

    return export


@pytest.mark.parametrize("name", ["sde_run", "ipal_run"])
def test_the_model_and_its_saved_predictions_score_as_the_run_did(idrr, request, name, data):
    run = request.getfixturevalue(name)
    expected = json.loads((run / "results.json").read_text())["scores"]["test"]
    del expected["digest"]
    assert idrr.json("evaluate", "--model", run, data) == expected
    assert idrr.json("evaluate", "--predictions", run / "predictions_test.jsonl", data) == expected
    text = idrr("evaluate", "--model", run, data).out
    assert all(
        part in text
        for part in ("Convention: any", "precision", "gold \\ predicted", f"{100 * expected['macro_f1']:.1f}")
    )


def test_a_model_is_scored_under_the_protocol_that_trained_it(idrr, train, tmp_path):
    corpus = WRITERS["pipe"](make_corpus(200), tmp_path / "corpus")
    run = train("sde", tmp_path / "run", "--data", corpus, "--protocol", "cv", "--fold", 5, "--selector", "none")
    assert idrr.json("evaluate", "--model", run, corpus)["protocol"] == "cv (fold 5)"
    assert idrr.json("evaluate", "--model", run, corpus, "--protocol", "pk")["protocol"] == "pk"


def test_another_systems_predictions_under_both_conventions(idrr, exported, tmp_path):
    corpus, rows = exported("pipe")
    answers = write_rows(
        tmp_path / "p.jsonl", [{"id": row["id"], "label": row["senses"][-1].upper()} for row in reversed(rows)]
    )
    report = idrr.json("evaluate", "--predictions", answers, corpus)
    several = sum(len(row["gold_labels"]) > 1 for row in rows)
    assert (report["n"], report["accuracy"], report["multi_sense_relations"]) == (len(rows), 1, several)
    first = idrr.json("evaluate", "--predictions", answers, corpus, "--multi_sense", "first")
    assert (
        first["accuracy"] == report["by_convention"]["first"]["accuracy"] == pytest.approx(1 - several / len(rows)) != 1
    )
    assert {scope: part["n"] for scope, part in report["by_scope"].items()} == {
        scope: sum(row["scope"] == scope for row in rows) for scope in ("between", "within")
    }


@pytest.mark.parametrize("flags", [[], ["--task", "level2"], ["--task", "expansion"], ["--relation_types", "all"]])
def test_an_export_reads_back_as_the_same_corpus(idrr, exported, tmp_path, flags):
    corpus, _ = exported("pdtb", *flags)
    assert idrr.json("stats", tmp_path / "export", *flags)["splits"] == idrr.json("stats", corpus, *flags)["splits"]
    assert "already exists" in idrr.refused("export", corpus, "--output_dir", tmp_path / "export")


def test_incomplete_or_ambiguous_predictions_are_refused(idrr, exported, tmp_path):
    corpus, rows = exported("pipe")
    good = [{"id": row["id"], "label": "Temporal"} for row in rows]
    for answers, message in (
        (good[1:], f"1 lack one, such as '{rows[0]['id']}'"),
        (good + good[:1], "found a second"),
        ([good[0] | {"label": "Time"}], "line 1: expected a label among"),
        ([row | {"prediction": "Expansion"} for row in good], "--prediction_column"),
    ):
        assert message in idrr.refused("evaluate", "--predictions", write_rows(tmp_path / "p.jsonl", answers), corpus)


@pytest.mark.parametrize(("name", "suffix"), [("disrpt", "rels"), ("conll", "json")])
def test_files_for_the_official_scorers_hold_the_scored_rows(idrr, exported, tmp_path, name, suffix):
    corpus, rows = exported(name)
    answers = write_rows(tmp_path / "p.jsonl", [{"id": row["id"], "label": "Temporal"} for row in rows])
    report = idrr.json(
        "evaluate", "--predictions", answers, corpus, "--multi_sense", "first", "--official_dir", tmp_path
    )

    def labels(file):
        lines = (tmp_path / f"{file}.{suffix}").read_text().splitlines()
        return (
            [line.split("\t")[-1] for line in lines[1:]]
            if name == "disrpt"
            else [json.loads(line)["Sense"][0] for line in lines]
        )

    assert labels("predicted") == ["Temporal"] * len(rows)
    assert labels("gold").count("Temporal") / len(rows) == report["accuracy"]


def test_gdtb_level2_names_the_classes_that_it_lacks(idrr, corpora, tmp_path):
    idrr("export", corpora / "gdtb", "--task", "level2", "--output_dir", tmp_path)
    report = idrr.json("evaluate", "--predictions", tmp_path / "test.jsonl", corpora / "gdtb", "--task", "level2")
    assert set(report["labels"]) - set(report["macro_classes"]) == {"Contingency.Cause+Belief"}
    assert report["macro_f1"] == 1
    assert all(sum(part["n"] for part in report[group].values()) == 567 for group in ("by_genre", "by_scope"))
