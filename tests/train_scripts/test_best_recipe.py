"""The mask readout, trained through low-rank factors, calibrated, and stored as an adapter."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load, load_file
from transformers import AutoModel, AutoTokenizer

from idrr import InputError, Predictor
from idrr.models import load_model
from tests import tiny
from train_scripts.arguments import IpalArguments
from train_scripts.command_line import RECIPES, parse, recipe_flags

SENSES = {"unlike": "Comparison.Contrast", "hence": "Contingency.Cause", "namely": "Expansion.Instantiation"}
SENSES |= {"afterwards": "Temporal.Asynchronous", "late": "Temporal.Synchronous", "barge": "EntRel"}
BEST = ("--config", "ipal_best", "--lora_rank", 4)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """In the format of CoNLL 2016, which has types and connectives. Arg2 starts with a word that tells the sense."""
    folder = tmp_path_factory.mktemp("corpus")

    def span(text):
        return {"RawText": text, "CharacterSpanList": [[1000 * number, 1000 * number + len(text)]], "TokenList": []}

    for section, count in ((2, 240), (0, 60), (21, 60)):
        rows = []
        for number in range(count):
            cue, sense = list(SENSES.items())[number % len(SENSES)]
            words = [tiny.FILLER[(number // step) % 8] for step in (1, 5, 7)]
            rows.append(
                {
                    "DocID": f"wsj_{section:02}01",
                    "ID": 1000 * section + number,
                    "Type": "EntRel" if sense == "EntRel" else "Implicit",
                    "Sense": [sense],
                    "Arg1": span(" ".join(words)),
                    "Arg2": span(cue),
                    "Connective": span("" if sense == "EntRel" else f"as {cue}"),
                }
            )
        tiny.write_rows(folder / str(section) / "relations.json", rows)
    return folder


@pytest.fixture(scope="module")
def run(train, corpus, language_models, tmp_path_factory):
    flags = ("--data", corpus, "--encoder", language_models["roberta"], "--num_train_epochs", 12)
    return train("ipal", tmp_path_factory.mktemp("run"), *BEST, *flags, "--detect_no_relation")


def test_it_learns_the_sense_the_connective_and_when_there_is_no_relation(run):
    predictor = Predictor.from_pretrained(run)
    predictions = predictor.predict(("the baker sold", cue) for cue in SENSES)
    for (cue, sense), prediction in zip(SENSES.items(), predictions, strict=True):
        assert (prediction.no_relation > predictor.model.config.no_relation_threshold) == (sense == "EntRel")
        if sense != "EntRel":
            assert (prediction.label, prediction.sense) == (sense.partition(".")[0], sense)
            assert prediction.connective == f"as {cue}"
    assert predictor.model.config.temperature > 0


def test_the_adapter_is_the_saved_model_and_changes_linear_weights_alone(run, language_models):
    (whole, tokenizer), (adapted, its_tokenizer) = load_model(run), load_model(run / "adapter")
    torch.testing.assert_close(adapted.state_dict(), whole.state_dict())
    assert tokenizer("the mill.", "a barge") == its_tokenizer("the mill", "a  barge .")
    assert (adapted.config.temperature, adapted.config.outcomes) == (whole.config.temperature, whole.config.outcomes)

    before = load_file(f"{language_models['roberta']}/model.safetensors")
    changed = [name for name, value in whole.encoder.state_dict().items() if not value.equal(before[f"roberta.{name}"])]
    assert len(changed) == 6
    for name in changed:
        difference = whole.encoder.state_dict()[name] - before[f"roberta.{name}"]
        assert torch.linalg.matrix_rank(difference, atol=1e-4) <= 4


def test_the_commands_take_an_adapter(run, corpus, idrr, hub, tmp_path):
    recorded = json.loads((run / "results.json").read_text())["scores"]["test"]
    report = idrr.json("evaluate", "--model", run / "adapter", corpus)
    assert report["calibration_error"] == pytest.approx(recorded["calibration_error"], abs=1e-4)

    pairs = tiny.write_rows(tmp_path / "pairs.jsonl", [{"arg1": "the mill", "arg2": "hence", "sense": "mine"}])
    row = json.loads(idrr("predict", "--model", run / "adapter", pairs).out)
    assert (row["sense"], row["input_sense"]) == ("Contingency.Cause", "mine")

    assert idrr("push", run / "adapter", "org/model").status == 0
    pushed = hub.repos["org/model"].files
    torch.testing.assert_close(load(pushed["model.safetensors"]), load_file(run / "model.safetensors"))
    assert b"calibrated on its own dev" in pushed["README.md"] and "connective_head.py" in pushed


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda settings: settings | {"format_version": 99}, "Upgrade idrr"),
        (lambda settings: settings | {"encoder": "/nowhere"}, "the encoder that this model adapts"),
        (lambda settings: {"format_version": 1}, "folder is complete"),
    ],
)
def test_a_bad_adapter_gets_one_message(run, tmp_path, damage, message):
    path = shutil.copytree(run / "adapter", tmp_path / "adapter") / "adapter.json"
    path.write_text(json.dumps(damage(json.loads(path.read_text()))))
    with pytest.raises(InputError, match=message):
        load_model(path.parent)


def test_checkpoints_are_pushed_merged_and_a_pool_can_be_selected_from(train, language_models, pool, hub, tmp_path):
    flags = ("--encoder", language_models["bert"], "--pool", pool, "--selector", "rl", "--selector_guard=-1000")
    run = train("ipal", tmp_path / "run", *BEST, *flags, "--push_to_hub", "--hub_model_id", "org/model")
    names = load_file(run / "model.safetensors").keys()
    commits = hub.repos["org/model"].commits
    assert len(commits) > 1 and all(load(commit["model.safetensors"]).keys() == names for commit in commits)
    assert any(row["selected"] for row in tiny.read_rows(run / "selection.jsonl"))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--detect_no_relation", "needs Implicit, and EntRel or NoRel"),
        ("--readout first --attention self", "leave out --attention"),
        ("--word_vectors v.txt --lora_rank 2", "leave out --lora_rank"),
    ],
)
def test_flags_that_cannot_work_are_refused_before_training(train, tmp_path, flags, message):
    with pytest.raises(InputError, match=message):
        train("ipal", tmp_path / "run", *flags.split())
    assert not list(tmp_path.glob("run/*"))


def test_a_recipe_overrides_the_one_that_it_extends(tmp_path):
    (path := tmp_path / "mine.yaml").write_text("lora_rank: 2\nextends: ipal_best\n")
    assert recipe_flags(str(path)) == [*recipe_flags(str(RECIPES / "ipal_best.yaml")), "--lora_rank=2"]
    path.write_text(f"extends: {path}\n")
    with pytest.raises(InputError, match="expected `extends` among"):
        recipe_flags(str(path))


def test_a_mask_readout_over_no_language_model_gets_a_warning(train, language_models, tmp_path, caplog):
    AutoModel.from_pretrained(language_models["bert"]).save_pretrained(headless := tmp_path / "headless")
    AutoTokenizer.from_pretrained(language_models["bert"]).save_pretrained(headless)
    for name, encoder, warned in (("whole", language_models["bert"], False), ("without", headless, True)):
        train("ipal", tmp_path / name, "--readout", "mask", "--encoder", encoder, "--num_train_epochs", 1)
        assert ("not saved as a masked language model" in caplog.text) == warned


def test_the_recipe_without_non_commercial_text_is_the_shipped_one_on_fewer_genres():
    shipped, other = (
        vars(parse(IpalArguments, ["--config", name, "--output_dir=unused"])[0])
        for name in ("default_model", "without_non_commercial")
    )
    assert {name for name in shipped if shipped[name] != other[name]} == {"config", "exclude_genres", "card_license"}
    assert set(other["exclude_genres"]) >= {"essay", "fiction", "letter", "podcast", "reddit", "whow"}
