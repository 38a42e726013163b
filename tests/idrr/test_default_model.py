"""The model that ships in the package, over its real encoder."""

import json
import re
import subprocess
import sys

import pytest
from transformers import pipeline

from dataset_scripts.corpus import read_corpus
from idrr import Annotator, Predictor
from idrr.adapter import DEFAULT_FOLDER, SETTINGS_FILE
from idrr.runs import read_results
from model_cards.metadata import EXAMPLES
from tests.elsewhere import ROOT, code_blocks, run
from train_scripts.arguments import IpalArguments
from train_scripts.command_line import parse

CLEAR_CASES = {
    ("The pipes froze overnight.", "The cafe could not open on Monday."): "Contingency.Cause",
    ("The northern route is short and steep.", "The southern route is long and flat."): "Comparison.Contrast",
    ("She rinsed the rice.", "She left it to soak for an hour."): "Temporal.Asynchronous",
    ("His van carried all kinds of tools.", "There were wrenches and torches."): "Expansion.Instantiation",
}


@pytest.fixture(scope="module")
def predictor(default_encoder):
    return Predictor.from_pretrained()


def test_it_is_small_pinned_and_made_by_its_recipe():
    assert sum(path.stat().st_size for path in DEFAULT_FOLDER.iterdir()) <= 10_000_000
    settings, results = json.loads((DEFAULT_FOLDER / SETTINGS_FILE).read_bytes()), read_results(DEFAULT_FOLDER)
    arguments, training = parse(IpalArguments, ["--config=default_model", "--output_dir=unused"])
    assert re.fullmatch("[0-9a-f]{40}", settings["revision"]) and settings["revision"] == arguments.encoder_revision
    assert results["arguments"].items() <= vars(arguments).items()
    for name in ("learning_rate", "num_train_epochs", "per_device_train_batch_size", "seed"):
        assert results["training_arguments"][name] == getattr(training, name)


def test_it_gets_clear_cases_right_in_any_spelling(predictor):
    predictions = predictor.predict(CLEAR_CASES)
    assert [each.sense for each in predictions] == list(CLEAR_CASES.values())
    assert all(each.sense.startswith(each.label) and each.connective for each in predictions)
    respelled = predictor.predict((arg1.replace(".", " ."), arg2.removesuffix(".")) for arg1, arg2 in CLEAR_CASES)
    assert respelled == predictions


def test_it_annotates_raw_text(predictor):
    pairs = list(Annotator(predictor).annotate((ROOT / "examples/story.txt").read_text()))
    assert [pair.type for pair in pairs] == ["implicit"] * 3 + ["explicit"] + ["implicit"] * 2
    assert (pairs[0].connective, pairs[3].connective) == ("so", "but")


def test_a_saved_copy_gives_the_pipeline_the_same_scores(predictor, tmp_path):
    predictor.model.save_pretrained(tmp_path)
    predictor.tokenizer.save_pretrained(tmp_path)
    classify = pipeline("text-classification", str(tmp_path), top_k=None, device="cpu")
    for (arg1, arg2), prediction in zip(CLEAR_CASES, predictor.predict(CLEAR_CASES), strict=True):
        scores = {row["label"]: row["score"] for row in classify({"text": arg1, "text_pair": arg2})}
        assert scores == pytest.approx(prediction.scores, abs=1e-4)


def test_its_card_runs_without_asking_the_hub_once_the_encoder_is_cached(predictor, default_encoder, hub):
    ((_, code),) = code_blocks((DEFAULT_FOLDER / "README.md").read_text(encoding="utf-8"))
    environment = hub.environment | {"HF_HUB_CACHE": str(default_encoder.parents[2])}
    printed = run(sys.executable, "-c", code, cwd=DEFAULT_FOLDER, environment=environment)
    assert f"sense={predictor.predict([EXAMPLES[0]])[0].sense!r}" in printed
    assert hub.received == []


def test_it_gives_its_recorded_dev_scores(predictor, corpora):
    # Comparison is the smallest class, so this takes seconds.
    rows = [each.relation for each in read_corpus(corpora / "gdtb").splits["dev"] if each.labels == ("Comparison",)]
    labels = [each.label for each in predictor.predict((row.arg1, row.arg2) for row in rows)]
    recorded = read_results(DEFAULT_FOLDER)["scores"]["dev"]["confusion_matrix"][0]
    assert [labels.count(label) for label in predictor.task.labels] == recorded


def test_without_its_encoder_there_is_one_message(hub):
    command = [sys.executable, "-m", "idrr_cli", "predict", "examples/pairs.csv"]
    done = subprocess.run(command, cwd=ROOT, env=hub.environment, capture_output=True, text=True)
    (message,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "") and "FacebookAI/roberta-base" in message
