import json
import shutil

import pytest

from dataset_scripts.errors import InputError
from idrr.models import load_model
from tests.made_up_corpus import WRITERS, make_corpus
from tests.tiny import make_rows, write_rows
from train_scripts import reproduce


@pytest.fixture
def run(word_vectors, data, tmp_path, capsys):
    def reproduce_table(table, *flags):
        shared = ["--data", data, "--word_vectors", word_vectors, "--num_train_epochs", 1, "--disable_tqdm=true"]
        reproduce.main([str(flag) for flag in (table, "--output_dir", tmp_path / "out", *shared, *flags)])
        return capsys.readouterr().out

    return reproduce_table


def test_the_ablation_resumes_from_its_records_alone(run, tmp_path):
    flags = ["--tasks", "4way", "--variants", "none", "ipal"]
    first = run("ipal-ablation", *flags, "--seeds", 1)
    results = json.loads((tmp_path / "out/runs/4way-ipal-1/results.json").read_text())
    assert f"| ipal | {100 * results['scores']['test']['macro_f1']:.1f} |" in first
    assert "| ipal − none |" in first
    assert first == (tmp_path / "out/ipal-ablation.md").read_text()
    assert str(tmp_path.parent) not in (tmp_path / "out/records/4way-ipal-1.json").read_text()

    shutil.rmtree(tmp_path / "out/runs")
    assert "(1 of 2 seeds)" in run("ipal-ablation", *flags, "--seeds", 1, 2, "--report_only")
    assert " ± " in run("ipal-ablation", *flags, "--seeds", 1, 2).partition("## Scores")[2]
    assert sorted(path.name for path in (tmp_path / "out/runs").iterdir()) == ["4way-ipal-2", "4way-none-2"]
    with pytest.raises(InputError, match="was made with flags"):
        run("ipal-ablation", *flags, "--seeds", 1, "--dropout", 0.5)


def test_the_papers_figures_appear_on_pdtb_only(run, tmp_path):
    flags = ["--tasks", "temporal", "--variants", "ipal"]
    assert "paper" not in run("ipal-ablation", *flags)
    shutil.rmtree(tmp_path / "out")
    assert "(paper, GloVe: 37.56)" in run(
        "ipal-ablation", *flags, "--data", WRITERS["pipe"](make_corpus(300), tmp_path / "p")
    )


def test_attention_figures_have_their_baselines(run, tmp_path):
    report = run("ipal-attention", "--variants", "self", "ipal")
    names = list(json.loads((tmp_path / "out/attention.json").read_text())["attention"])
    assert names == ["self: self", "ipal: self", "ipal: interactive", "uniform over tokens", "uniform", "random"]
    assert all(f"| {name} |" in report for name in names)
    assert all((tmp_path / "out" / name).read_bytes().startswith(b"\x89PNG") for name in ("ndcg.png", "dominance.png"))


def test_a_flag_that_the_experiment_varies_is_refused(run):
    with pytest.raises(InputError, match="Use --seeds"):
        run("ipal-ablation", "--seed", 3)


@pytest.fixture
def run_sde(encoders, data, tmp_path, capsys):
    def reproduce_table(table, *flags):
        shared = ["--data", data, "--encoder", encoders["bert"], "--num_train_epochs", 2, "--num_filters", 4]
        reproduce.main([str(flag) for flag in (table, "--output_dir", tmp_path / "out", *shared, *flags)])
        return capsys.readouterr().out

    return reproduce_table


def test_the_selection_table_has_every_control_and_knows_its_pool(run_sde, tmp_path):
    pool = write_rows(tmp_path / "a|b.jsonl", make_rows(60, seed=9, flipped=0.4))
    flags = ["--pools", pool, "--fractions", 0.5]
    report = run_sde("sde-selection", *flags, "--keep_runs")
    rows = {line.split(" | ")[0][2:]: line[:-2].split(" | ")[1:] for line in report.splitlines() if line[:2] == "| "}
    assert list(rows) == ["selector", "none", "all", "random", "confidence", "paper", "rl"]
    none, everything = (
        100
        * json.loads((tmp_path / f"out/runs/4way-0.5-{name}-42/results.json").read_text())["scores"]["test"]["macro_f1"]
        for name in ("none", "a-b.jsonl-all")
    )
    assert rows["all"][1] == f"{everything:.1f}" and rows["all"][2].startswith(f"{everything - none:+.1f} (")
    assert (rows["none"][3], rows["all"][3], rows["random"][3]) == ("0%", "100%", rows["rl"][3])

    shutil.rmtree(tmp_path / "out/runs")
    assert run_sde("sde-selection", *flags) == report and not (tmp_path / "out/runs").exists()
    write_rows(tmp_path / "a|b.jsonl", make_rows(60, seed=8))
    with pytest.raises(InputError, match="was made with pool_digest"):
        run_sde("sde-selection", *flags)
    with pytest.raises(InputError, match="Expected pairs to select from in the pool explicit"):
        run_sde("sde-selection")


def test_each_level_of_representation_is_trained_as_named(run_sde, word_vectors, tmp_path):
    report = run_sde("sde-representations", "--word_vectors", word_vectors, "--keep_runs")
    assert "|  | word_vectors | pair | interaction | multi_level |" in report and "paper" not in report
    widths = [
        load_model(tmp_path / f"out/runs/4way-{level}-42")[0].head.classifier.in_features
        for level in ("word_vectors", "pair", "interaction", "multi_level")
    ]
    assert widths == [2 * 6, 2 * 16, 4, 4 + 2 * 16]


@pytest.mark.parametrize(
    ("table", "flags", "figure"),
    [
        ("sde-tasks", "--tasks temporal 4way", "| paper, test | 39.52 | 51.16 |"),
        ("sde-representations", "--representations pair", "| paper: macro-F1 | 42.18 |"),
        ("sde-selection", "--selectors none", "the paper reports 51.16"),
    ],
)
def test_sde_tables_set_the_papers_figures_beside_ours_on_pdtb(run_sde, table, flags, figure, tmp_path):
    pdtb = WRITERS["pipe"](make_corpus(300), tmp_path / "p")
    assert figure in run_sde(table, "--data", pdtb, *flags.split())
    assert not any((tmp_path / "out/runs").iterdir())
