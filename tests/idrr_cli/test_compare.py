import json

import pytest

from tests.tiny import make_rows, read_rows, write_data, write_rows


def test_runs_and_their_files_compare_alike(idrr, sde_run, ipal_run):
    scores = [
        json.loads((run / "results.json").read_text())["scores"]["test"]["macro_f1"] for run in (ipal_run, sde_run)
    ]
    (runs,) = idrr.json("compare", "--a", ipal_run, "--b", sde_run)["comparisons"]
    (files,) = idrr.json(
        "compare", "--a", ipal_run / "predictions_test.jsonl", "--b", sde_run / "predictions_test.jsonl"
    )["comparisons"]
    assert runs["a"] + runs["b"] == pytest.approx(scores)
    assert all(runs[name] == files[name] for name in ("difference", "interval", "p_bootstrap", "p_randomisation"))


def test_several_systems_are_corrected_and_bare_files_need_the_corpus(idrr, ipal_run, data, tmp_path):
    constant = write_rows(
        tmp_path / "c.jsonl", [{"id": row["id"], "label": "Expansion"} for row in read_rows(data / "test.jsonl")]
    )
    command = ["compare", "--a", ipal_run, ipal_run, "--b", constant, "--b", ipal_run]
    assert "Name the corpus with --data" in idrr.refused(*command)
    weaker, same = idrr.json(*command, "--data", data)["comparisons"]
    assert weaker["p_randomisation_corrected"] == 2 * weaker["p_randomisation"] < 0.01
    assert (same["difference"], same["p_bootstrap_corrected"]) == (0, 1)
    assert "Holm's correction for 2" in idrr(*command, "--data", data).out


def test_runs_on_different_data_are_refused(idrr, train, sde_run, tmp_path):
    # The same ids and labels, so that only the text differs.
    other = write_data(tmp_path / "data")
    write_rows(other / "test.jsonl", [row | {"arg1": "a mill"} for row in make_rows(40, seed=2)])
    edited = train("sde", tmp_path / "edited", "--data", other)
    assert "different data" in idrr.refused("compare", "--a", sde_run, "--b", edited)
    assert "different data" in idrr.refused("compare", "--a", sde_run, "--b", sde_run, "--data", other)
    assert "different data" in idrr.refused("compare", "--a", sde_run, "--b", sde_run / "predictions_dev.jsonl")
    assert "it has dev, test" in idrr.refused("compare", "--a", sde_run, "--b", sde_run, "--split", "test2")
