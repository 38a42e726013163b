"""The training scripts, from flags to a finished folder."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import psutil
import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoConfig

from dataset_scripts.corpus import read_corpus
from dataset_scripts.errors import InputError
from idrr import Predictor
from tests.made_up_corpus import IMPLICIT_CONNECTIVES, WRITERS, make_corpus
from tests.tiny import make_rows, read_rows, write_rows
from train_scripts import RelationTrainer, model_inputs
from train_scripts.arguments import IpalArguments, SdeArguments
from train_scripts.command_line import RECIPES, parse
from train_scripts.console import EpochProgress
from train_scripts.model_inputs import labelled_share

SCRIPTS = Path(model_inputs.__file__).parent


def results_of(run):
    return json.loads((run / "results.json").read_text())


def same_weights(a, b):
    first, second = (load_file(run / "model.safetensors") for run in (a, b))
    return all(torch.equal(first[name], second[name]) for name in first)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["sde_run", "ipal_run"])
def test_a_run_learns_and_holds_what_its_model_predicts(request, name, data):
    run = request.getfixturevalue(name)
    assert results_of(run)["scores"]["test"]["macro_f1"] > 0.6
    assert {path.suffix for path in run.iterdir()} - {".png"} == {".json", ".jsonl", ".safetensors", ".md", ".py"}
    rows, saved = read_rows(data / "test.jsonl"), read_rows(run / "predictions_test.jsonl")
    predictions = Predictor.from_pretrained(run).predict((row["arg1"], row["arg2"]) for row in rows)
    for row, entry, prediction in zip(rows, saved, predictions, strict=True):
        assert (entry["id"], entry["gold_labels"], entry["format_version"]) == (row["id"], [row["label"]], 1)
        assert entry["scores"] == pytest.approx(prediction.scores, abs=1e-5)


@pytest.mark.parametrize("architecture", ["sde", "ipal"])
def test_the_seed_decides_the_result(train, architecture, pool, tmp_path):
    flags = ["--pool", pool, "--selector", "rl", "--num_train_epochs", 2]
    a, b, c = (train(architecture, tmp_path / str(n), *flags, "--seed", seed) for n, seed in enumerate((1, 1, 2)))
    assert same_weights(a, b) and not same_weights(a, c)
    assert read_rows(a / "selection.jsonl") == read_rows(b / "selection.jsonl") != read_rows(c / "selection.jsonl")


@pytest.mark.parametrize("architecture", ["sde", "ipal"])
def test_the_best_epoch_is_kept(train, architecture, tmp_path):
    # Dev disagrees with train, so that training on makes it worse.
    write_rows(tmp_path / "data" / "train.jsonl", make_rows(64, seed=0))
    write_rows(tmp_path / "data" / "dev.jsonl", make_rows(60, seed=1, flipped=1))
    flags = ["--data", tmp_path / "data", "--num_train_epochs", 6, "--learning_rate", 0.01]
    results = results_of(train(architecture, tmp_path / "run", *flags))
    history = [entry["eval_macro_f1"] for entry in results["dev_history"]]
    assert results["scores"]["dev"]["macro_f1"] == max(history) > history[-1]
    assert results["best_epoch"] == history.index(max(history)) + 1


def test_dropped_pool_rows_are_listed_and_never_reach_the_trainer(train, tmp_path, monkeypatch):
    rows = [make_rows(1, seed=2)[0], *make_rows(3, seed=7), {"id": "x", "arg1": "a", "arg2": "a", "label": "Temporal"}]
    sizes = []
    monkeypatch.setattr(
        RelationTrainer,
        "select",
        lambda self, flags, select=RelationTrainer.select: (sizes.append(len(self.pool_dataset)), select(self, flags)),
    )
    run = train("sde", tmp_path / "run", "--pool", write_rows(tmp_path / "pool.jsonl", rows), "--selector", "all")
    selection = [
        (row["id"], row["selected"], row["score"], row.get("reason")) for row in read_rows(run / "selection.jsonl")
    ]
    kept = [(f"7-{n}", True, 1, None) for n in range(3)]
    assert selection == [("2-0", False, 0, "in the test split"), *kept, ("x", False, 0, "equal arguments")]
    assert set(sizes) == {3}


def test_no_pool_and_truncation_are_reported(train, tmp_path, caplog):
    run = train("sde", tmp_path, "--max_argument_length", 8, "--dev_only")
    long = sum(len(row["arg1"].split()) > 8 for row in make_rows(96, seed=0))
    assert "There is no pool" in caplog.text
    assert f"truncated to 8 tokens: {long} in train" in caplog.text
    assert list(results_of(run)["scores"]) == ["dev"]


@pytest.mark.parametrize("name", ["pipe", "disrpt"])
def test_a_model_reads_only_the_arguments_and_trains_on_every_sense(train, name, tmp_path, monkeypatch):
    documents, seen = make_corpus(200), []
    tokenize = model_inputs.tokenize_pairs
    monkeypatch.setattr(
        model_inputs, "tokenize_pairs", lambda tokenizer, pairs: seen.append(pairs) or tokenize(tokenizer, pairs)
    )
    path = WRITERS[name](documents, tmp_path / "data")
    results = results_of(train("sde", tmp_path / "run", "--data", path, "--protocol", "ji", "--task", "level2"))

    def implicit(sections):
        return [r for d in documents if d.section in sections for r in d.relations if r.type == "Implicit"]

    def pair_of(relation):
        return tuple(" ".join(token.text for token in argument) for argument in (relation.arg1, relation.arg2))

    level2 = [pair_of(r) for r in implicit(range(2, 21)) for _ in {tuple(sense.split(".")[:2]) for sense in r.senses}]
    assert sorted(seen[0]) == sorted(level2)
    assert not any(word in text for part in seen for pair in part for text in pair for word in IMPLICIT_CONNECTIVES)
    assert results["scores"]["test"]["n"] == len(implicit({21, 22}))


@pytest.mark.parametrize("architecture", ["sde", "ipal"])
def test_one_vs_rest_saves_the_threshold_that_dev_chose(train, idrr, architecture, data, tmp_path):
    run = train(architecture, tmp_path, "--task", "comparison", "--class_weight_power", 0, "--learning_rate", 0.001)
    config, results = AutoConfig.from_pretrained(run), results_of(run)
    assert config.id2label == {0: "Other", 1: "Comparison"}
    assert config.decision_threshold != pytest.approx(0.5, abs=0.001)
    best = max(entry["eval_f1"] for entry in results["dev_history"])
    assert (
        idrr.json("evaluate", "--model", run, data, "--split", "dev")["f1"]
        == results["scores"]["dev"]["f1"]
        == pytest.approx(best)
    )


@pytest.mark.parametrize("architecture", ["sde", "ipal"])
def test_an_interrupted_run_resumes_to_the_same_result(train, architecture, pool, tmp_path, monkeypatch):
    flags = ["--pool", pool, "--selector", "rl", "--num_train_epochs", 4, "--load_best_model_at_end", "false"]
    whole = train(architecture, tmp_path / "whole", *flags)

    def interrupt(self, args, state, control, **keywords):
        if state.epoch > 2.3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(EpochProgress, "on_step_begin", interrupt)
        train(architecture, tmp_path / "broken", *flags)
    with pytest.raises(InputError, match="unfinished run"):
        train(architecture, tmp_path / "broken", *flags)
    with pytest.raises(InputError, match="was started with seed 42, not 1"):
        train(architecture, tmp_path / "broken", *flags, "--seed", 1, "--resume_from_checkpoint", "last")
    resumed = train(architecture, tmp_path / "broken", *flags, "--resume_from_checkpoint", "last")
    assert same_weights(whole, resumed)
    assert read_rows(whole / "selection.jsonl") == read_rows(resumed / "selection.jsonl")


@pytest.mark.parametrize("architecture", ["sde", "ipal"])
@pytest.mark.parametrize(
    "flags",
    [
        "--dataloader_drop_last --activation_checkpointing --eval_on_start --train_sampling_strategy group_by_length",
        "--eval_strategy no --max_steps 20 --bf16",
        "--save_strategy no --num_train_epochs 1.5 --gradient_accumulation_steps 3 --label_smoothing_factor 0.1",
        "--eval_strategy steps --save_strategy steps --eval_steps 2 --save_steps 2 --metric_for_best_model loss",
    ],
)
def test_other_trainer_flags_still_score_every_row(train, architecture, flags, pool, tmp_path):
    run = train(
        architecture, tmp_path, "--pool", pool, "--selector", "confidence", "--num_train_epochs", 2, *flags.split()
    )
    assert [report["n"] for report in results_of(run)["scores"].values()] == [40, 40]
    assert any(row["selected"] for row in read_rows(run / "selection.jsonl"))


@pytest.mark.parametrize("selector", ["none", "rl"])
def test_divergence_gets_a_message(train, selector, pool, tmp_path):
    with pytest.raises(InputError, match="diverged"):
        train("ipal", tmp_path, "--pool", pool, "--selector", selector, "--learning_rate", 1e30)


def test_a_finished_run_or_a_strangers_model_is_never_overwritten(train, sde_run, encoders):
    for folder, message in ((sde_run, "finished run"), (Path(encoders["bert"]), "already holds config.json")):
        before = contents(folder)
        for flags in ([], ["--resume_from_checkpoint", "last"]):
            with pytest.raises(InputError, match=message):
                train("ipal", folder, *flags)
        assert contents(folder) == before


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--data missing", "no such path as 'missing'"),
        ("--pool missing.csv --selector rl", "no such path as 'missing.csv'"),
        ("--encoder ./missing", "no folder at './missing'"),
        ("--config missing.yaml", "YAML file or one of default_model, ipal_best"),
        ("--word_vectors missing.txt", "a file or one of glove.6B.50d"),
        ("--selector best", "invalid choice: 'best'"),
        ("--optim fast", "invalid choice: 'fast'"),
        ("--learning_rate fast", "invalid float value"),
        ("--learning_rate nan", "--learning_rate of at least 0"),
        ("--num_train_epochs 0", "--num_train_epochs of at least"),
        ("--per_device_train_batch_size 0", "at least 1; found 0"),
        ("--dropout 1.5", "--dropout from 0 to 0.99"),
        ("--seed -1", "--seed from 0"),
        ("--max_argument_length 500", "at most 21"),
        ("--attention multihead --num_heads 5", "divide the width, 16"),
        ("--save_strategy steps", "save and eval strategy to match"),
        ("--metric_for_best_model bleu", "found 'bleu'"),
        ("--protocol whole", "expected a train split"),
        ("--epochs 3", "unrecognized arguments: --epochs"),
        ("--train_fraction 10", "--train_fraction from"),
        ("--resume_from_checkpoint nowhere", "last or a checkpoint folder"),
    ],
)
def test_a_mistake_gets_one_message_and_writes_nothing(train, tmp_path, flags, message):
    with pytest.raises(InputError, match=re.escape(message)) as error:
        train("ipal", tmp_path / "run", *flags.split())
    assert "\n" not in str(error.value)
    assert not (tmp_path / "run").exists()


def test_flags_override_the_recipe_and_the_recipe_the_defaults(tmp_path):
    (tmp_path / "r.yaml").write_text(
        "learning_rate: 1e-3\ndropout: 0.3\nrelation_types: [Implicit, AltLex]\ndev_only: true\n"
    )
    arguments, training = parse(
        SdeArguments, ["--dropout", "0.2", "--config", str(tmp_path / "r.yaml"), "--output_dir", "x"]
    )
    assert (arguments.dropout, arguments.relation_types, arguments.dev_only) == (0.2, ["Implicit", "AltLex"], True)
    assert (training.learning_rate, training.optim) == (0.001, "adagrad")


@pytest.mark.parametrize("recipe", sorted(path.stem for path in RECIPES.glob("*_paper*.yaml")))
def test_the_papers_recipes_parse(recipe):
    arguments, training = parse(
        SdeArguments if "sde" in recipe else IpalArguments, ["--config", recipe, "--output_dir", "x"]
    )
    assert (arguments.model_settings()["dropout"], training.per_device_train_batch_size) == (0.1, 32)


def test_accelerate_launch_prints_only_results_to_standard_output(encoders, tmp_path):
    command = [sys.executable, "-m", "accelerate.commands.launch", "--num_processes", "1", SCRIPTS / "train_sde.py"]
    flags = ["--encoder", encoders["roberta"], "--num_train_epochs", "2", "--output_dir", tmp_path]
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    done = subprocess.run([*command, *flags], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("dev: 60 relations")
    assert "Epoch 1: selected" in done.stderr
    assert len(read_rows(tmp_path / "selection.jsonl")) == 100
    if sys.platform == "linux":
        assert results_of(tmp_path)["cpu_threads"] == min(psutil.cpu_count(logical=False), len(os.sched_getaffinity(0)))


def test_an_encoder_that_cannot_be_fetched_gets_one_message(loopback_hub, tmp_path):
    command = [sys.executable, SCRIPTS / "train_ipal.py", "--encoder", "org/none", "--output_dir", tmp_path / "run"]
    done = subprocess.run(command, env=loopback_hub[1], capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("error: Cannot load 'org/none' as a BERT-like encoder")
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("architecture", "selector"), [("sde", "confidence"), ("ipal", "paper")])
def test_a_run_reports_its_selection(train, architecture, selector, tmp_path):
    rows = [row | {"connective": ("so", "$\\bad$")[n % 2]} for n, row in enumerate(make_rows(80, seed=9, flipped=0.4))]
    run = train(
        architecture, tmp_path / "run", "--pool", write_rows(tmp_path / "pool.jsonl", rows), "--selector", selector
    )
    results, selection = results_of(run), read_rows(run / "selection.jsonl")
    kept = [row for row in selection if row["selected"]]
    assert len(results["selection"]) == 2 and kept
    last = results["selection"][-1]
    assert last["selector_share"] == pytest.approx(len(kept) / 80)
    assert last["selector_balance_Expansion"] == pytest.approx(
        sum(row["label"] == "Expansion" for row in kept) / len(kept)
    )
    assert results["selection_by_connective"]["so"] == {
        "rows": 40,
        "keep_rate": sum(row["connective"] == "so" for row in kept) / 40,
    }
    assert (run / "selection.png").read_bytes().startswith(b"\x89PNG")
    # Dev rewards the paper's selector without a guard, so it must not choose the epoch as well.
    assert results["training_arguments"]["load_best_model_at_end"] == (selector != "paper")


def test_a_share_of_the_labelled_pairs_keeps_each_class(data):
    examples = read_corpus(data).splits["train"]
    shares = [labelled_share(examples, 0.25, seed) for seed in (1, 1, 2)]
    assert shares[0] == shares[1] != shares[2] and labelled_share(examples, 1, 1) == examples
    counts = Counter(example.labels for example in examples)
    assert Counter(example.labels for example in shares[0]) == {label: round(n / 4) for label, n in counts.items()}
