import json
import shutil

import pytest

from dataset_scripts.errors import InputError
from tests.made_up_corpus import WRITERS, make_corpus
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
