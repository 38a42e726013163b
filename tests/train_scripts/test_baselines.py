"""The table of baselines, and the benchmark that shares its systems."""

import csv
import json
import shutil
from statistics import mean, stdev

import pytest

from benchmarks import held_out_genres
from dataset_scripts.errors import InputError
from idrr import Predictor
from idrr.scoring import score
from tests.made_up_corpus import WRITERS, make_corpus
from tests.tiny import CUES, make_rows, write_rows
from train_scripts import reproduce, train_ipal
from train_scripts.experiments import grid
from train_scripts.experiments.latex import latex_text
from train_scripts.experiments.markdown import markdown_text


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def shared(language_models, data):
    return ["--data", data, "--encoder", language_models["bert"], "--max_steps", 2, "--disable_tqdm=true"]


@pytest.fixture
def table(shared, out, capsys):
    def run(flags, *more):
        capsys.readouterr()
        defaults = ["--output_dir", out, *shared, "--tasks", "4way", "--seeds", 1]
        reproduce.main([str(flag) for flag in ("baselines", *defaults, *flags.split(), *more)])
        return capsys.readouterr().out

    return run


@pytest.fixture
def forbid_training(monkeypatch):
    return lambda: monkeypatch.setattr(grid, "train", lambda *arguments: pytest.fail("trained"))


@pytest.fixture(scope="module")
def pdtb(tmp_path_factory):
    return WRITERS["pipe"](make_corpus(300), tmp_path_factory.mktemp("pdtb"))


def results(out, cell):
    return json.loads((out / "runs" / cell / "results.json").read_text())


def csv_rows(out):
    with (out / "baselines.csv").open(encoding="utf-8-sig", newline="") as stream:
        return {(row["split"], row["task"], row["system"], row["metric"]): row for row in csv.DictReader(stream)}


def test_each_system_is_trained_as_named_and_all_formats_agree(table, out, pdtb, forbid_training):
    flags = ["--data", pdtb, "--num_filters", 4, "--attention", "self", "--set", "plain.learning_rate=0.5"]
    report = table("--keep_runs", *flags)
    runs = {name: results(out, f"4way-{name}-1") for name in ("plain", "plain_weighted", "sde", "ipal", "best")}
    given = [[run["arguments"].get(key) for key in ("readout", "attention", "num_filters")] for run in runs.values()]
    assert given == [["first", None, None]] * 2 + [[None, None, 4], [None, "self", None], ["mask", None, None]]
    assert [runs[name]["arguments"]["class_weight_power"] for name in ("plain", "plain_weighted")] == [0, 0.75]
    assert [name for name, run in runs.items() if run["training_arguments"]["learning_rate"] == 0.5] == ["plain"]

    f1, accuracy = (100 * runs["sde"]["scores"]["test"][name] for name in ("macro_f1", "accuracy"))
    assert f"| SDE | {f1:.1f} | {accuracy:.1f} |" in report.partition("on test")[2]
    assert rf"SDE & {f1:.1f} & {accuracy:.1f} \\" in (out / "baselines.tex").read_text()
    row = csv_rows(out)["test", "4way", "sde", "macro_f1"]
    assert (float(row["mean"]), row["deviation"], row["protocol"]) == (round(f1, 2), "", "ji")
    assert "One seed (1), so no deviation" in report and "for plain: --learning_rate=0.5" in report
    assert not any(str(out.parent.parent) in path.read_text() for path in (*out.glob("*.*"), *out.glob("records/*")))

    forbid_training()
    for folder in ("records", "runs"):  # Either is enough.
        shutil.rmtree(out / folder)
        assert table("", *flags) == report
    assert "| not run | not run |" in table("--tasks 4way level2 --report_only", *flags)


def test_a_seed_counts_only_with_all_its_folds(table, out, pdtb):
    flags = f"--data {pdtb} --protocol cv --systems plain --tasks level2 --seeds 1 2 --learning_rate 0.05"
    assert "cv (only folds 2, 12 of 12)" in table(flags, "--folds", 12, 2, "--keep_runs")
    runs = [[results(out, f"level2-plain-fold{fold}-{seed}") for fold in (2, 12)] for seed in (1, 2)]
    assert [run["arguments"]["fold"] for run in runs[0]] == [2, 12]
    seeds = [mean(100 * run["scores"]["test"]["accuracy"] for run in folds) for folds in runs]
    row = csv_rows(out)["test", "level2", "plain", "accuracy"]
    assert [float(row["mean"]), float(row["deviation"])] == pytest.approx([mean(seeds), stdev(seeds)], abs=0.006)

    shutil.rmtree(out / "runs")
    (out / "records/level2-plain-fold12-2.json").unlink()
    assert f"| {seeds[0]:.1f} (1 of 2 seeds) |" in table(flags, "--folds", 2, 12, "--report_only")
    assert "| unfinished (3 of 24 runs) |" in table(flags, "--report_only")
    assert {row["mean"] for row in csv_rows(out).values()} == {""}


def test_a_record_notices_its_recipe_and_its_table(table, out, tmp_path, data):
    recipe = tmp_path / "recipe.yaml"
    recipe.write_text("readout: first")
    flags = f"--systems plain --set plain.config={recipe}"
    report = table(flags)
    assert not any((out / "runs").iterdir())

    path = out / "records/4way-plain-1.json"
    record = json.loads(path.read_text())
    del record["settings"]["lora_rank"]  # As if it were a newer option.
    path.write_text(json.dumps(record))
    assert table(flags, "--report_only") == report
    recipe.write_text("readout: first\nlora_rank: 2")
    with pytest.raises(InputError, match="was made with lora_rank None, not 2"):
        table(flags)

    path.rename(out / "records/4way-ipal-42.json")
    with pytest.raises(InputError, match="another kind of table"):
        reproduce.main(["ipal-ablation", f"--output_dir={out}", f"--data={data}", "--tasks=4way", "--variants=ipal"])


def test_an_outside_run_is_recorded_only_if_the_table_would_have_trained_it(table, shared, out, forbid_training):
    run = out.parent / "elsewhere"
    (out / "runs").mkdir(parents=True)
    (out / "runs/4way-best-1").symlink_to(run)
    train_ipal.main(
        [
            str(flag)
            for flag in (
                *shared,
                "--config=ipal_best",
                "--seed=1",
                "--card_license=mit",
                "--dev_only",
                "--output_dir",
                run,
            )
        ]
    )
    forbid_training()
    stored = (run / "results.json").read_text()
    for part, name, value in [
        ("training_arguments", "learning_rate", 0.123),
        ("training_arguments", "num_train_epochs", 77),
        ("arguments", "encoder", "other/encoder"),
        (None, "seed", 2),
        (None, "data_digest", "0"),
    ]:
        changed = json.loads(stored)
        changed.get(part, changed)[name] = value
        (run / "results.json").write_text(json.dumps(changed))
        with pytest.raises(InputError, match=f"was trained with {name} {value!r}, not"):
            table("--systems plain best")
    (run / "results.json").write_text(stored)

    assert "test" not in table("--systems best --dev_only")
    assert "test" not in json.loads((out / "records/4way-best-1.json").read_text())["predicted"]
    table("--systems best")
    rows = make_rows(40, seed=2)
    labels = [each.label for each in Predictor.from_pretrained(run).predict((r["arg1"], r["arg2"]) for r in rows)]
    accuracy = mean(label == row["label"] for label, row in zip(labels, rows, strict=True))
    assert float(csv_rows(out)["test", "4way", "best", "accuracy"]["mean"]) == pytest.approx(100 * accuracy)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--tasks level2 4way", "cannot give level 2, so use --tasks 4way"),
        ("--folds 1", "belongs to --protocol cv"),
        ("--class_weight_power 1", "--set SYSTEM.class_weight_power"),
        ("--systems plain --num_filters 4", "--num_filters is for sde"),
        ("--set sde.lora_rank=2", "The system sde: unrecognized"),
        ("--set best.encoder=other", "best sets encoder, which all must share"),
        ("--set learning_rate=1", "Expected --set SYSTEM.FLAG=VALUE"),
        ("--seeds 1 -1", "Expected --seeds from 0"),
    ],
)
def test_a_mistake_is_refused_before_any_training(table, forbid_training, flags, message):
    forbid_training()
    with pytest.raises(InputError, match=message):
        table(flags)


def test_a_users_text_stays_text(table, data, out, tmp_path):
    name = "=1+1 <b>_50%_&{x}|"
    report = table("--systems plain --report_only --data", shutil.copytree(data, tmp_path / name))
    assert r"of =1+1 \<b\>\_50%\_\&{x}\|," in report
    assert r"of =1+1 \textless{}b\textgreater{}\_50\%\_\&\{x\}\textbar{}," in (out / "baselines.tex").read_text()
    assert {row["corpus"] for row in csv_rows(out).values()} == {"'" + name}
    assert latex_text("\\input{a}\n\n--b ± ~") == r"\textbackslash{}input\{a\} -{}-b $\pm$ \textasciitilde{}"
    assert markdown_text("a_b\n# [c](d)") == r"a_b \# \[c\](d)"


def test_held_out_genres_are_scored_and_not_trained_on(shared, out, tmp_path, capsys, forbid_training):
    splits = {
        split: [row | {"genre": "fiction" if n % 4 == 3 else "news"} for n, row in enumerate(make_rows(40, seed))]
        for seed, split in enumerate(("train", "dev", "test"))
    }
    for split, rows in splits.items():
        write_rows(tmp_path / f"data/{split}.jsonl", rows)
    flags = [*shared, "--data", tmp_path / "data", "--output_dir", out, "--exclude_genres", "fiction", "--seeds", 1]
    flags = [str(flag) for flag in (*flags, "--keep_runs")]
    held_out_genres.main(flags)
    report = capsys.readouterr().out

    unseen = [row for row in splits["dev"] + splits["train"] if row["genre"] == "fiction"]
    scores = []
    for cell in ("4way-plain_weighted-1", "4way-best-1"):
        predictions = Predictor.from_pretrained(out / "runs" / cell).predict((r["arg1"], r["arg2"]) for r in unseen)
        gold, labels = [(row["label"],) for row in unseen], [prediction.label for prediction in predictions]
        scores.append(100 * score(gold, labels, tuple(CUES), resamples=0)["macro_f1"])
        assert {split: each["n"] for split, each in results(out, cell)["scores"].items()} == {"dev": 30}
    assert f"| 20 | {scores[0]:.1f} | {scores[1]:.1f} | {scores[1] - scores[0]:+.1f} (" in report

    shutil.rmtree(out / "runs")
    forbid_training()
    held_out_genres.main(flags)
    assert capsys.readouterr().out == report
    splits["train"][3]["arg1"] = "another text"
    write_rows(tmp_path / "data/train.jsonl", splits["train"])
    with pytest.raises(InputError, match="was made with held_out_digest"):
        held_out_genres.main(flags)
