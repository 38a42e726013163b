"""Train, push, then load by name with an empty cache, where our packages cannot be imported."""

import ast
import json
import sys
from types import SimpleNamespace

import pytest
import torch

from idrr import Predictor
from idrr.models import load_model
from idrr_cli.main import main as idrr_main
from model_cards.metadata import EXAMPLES
from tests import tiny
from tests.elsewhere import ROOT, V1, code_blocks, new_environment, run
from tests.stand_in_hub import TOKEN, serve_hub

PATH_MARKER, TEXT_MARKER, CONNECTIVE_MARKER = "xqzpathmark", "xqztextmark", "xqzconnective"
NAMES = ("org/ipal-bert", "org/sde-bert", "org/ipal-glove", "org/released", "org/ipal-mask")
PAIRS = [*tiny.PAIRS, ("the [SEP] mill </s> sold", "a barge"), ("the mill " * 400, "a barge")]


def write_marked_rows(path, count, seed):
    marked = {"doc": PATH_MARKER, "genre": PATH_MARKER, "connective": CONNECTIVE_MARKER}
    rows = [
        row | marked | {"id": PATH_MARKER + row["id"], "arg1": f"{TEXT_MARKER} {row['arg1']}"}
        for row in tiny.make_rows(count, seed)
    ]
    return tiny.write_rows(path, rows)


def save_marked_encoder(folder):
    """As one that was itself trained here, and remembers where."""
    tiny.save_encoder("bert", folder)
    for path in (folder / "config.json", folder / "tokenizer_config.json"):
        paths = {"_name_or_path": str(folder), "output_dir": PATH_MARKER, "trained_on": [str(folder)]}
        path.write_text(json.dumps(json.loads(path.read_text()) | paths))
    return folder


@pytest.fixture(scope="module")
def published(train, tmp_path_factory):
    private = tmp_path_factory.mktemp(PATH_MARKER)
    for seed, split in enumerate(("train", "dev", "test")):
        write_marked_rows(private / "data" / f"{split}.jsonl", 40, seed)
    shared = ("--data", private / "data", "--num_train_epochs", 2, "--keep_checkpoints")
    encoder = ("--encoder", save_marked_encoder(private / "encoder"))
    pool = ("--pool", write_marked_rows(private / "pool.jsonl", 40, 9), "--num_filters", 4, "--task", "temporal")
    vectors = ("--word_vectors", tiny.save_word_vectors(private / "vectors.txt"))

    with serve_hub(tmp_path_factory.mktemp("hub-home")) as hub:
        folders = [
            train("ipal", private / "ipal", *shared, *encoder, "--push_to_hub", "--hub_model_id", NAMES[0]),
            train("sde", private / "sde", *shared, *encoder, *pool, "--push_to_hub", "--hub_model_id", NAMES[1]),
        ]
        train("ipal", private / "clean-glove", *shared, *vectors, "--push_to_hub", "--hub_model_id", "org/clean-glove")
        sent_first = list(hub.received)
        folders += [train("ipal", private / "glove", *shared, *vectors), V1 / "run"]
        masked = tiny.save_encoder("roberta", private / "masked", masked=True)
        folders.append(
            train("ipal", private / "mask", *shared, "--config", "ipal_best", "--encoder", masked) / "adapter"
        )
        for folder, name in zip(folders[2:], NAMES[2:], strict=True):
            assert idrr_main(["push", str(folder), name]) == 0
        yield SimpleNamespace(hub=hub, folders=dict(zip(NAMES, folders, strict=True)), sent_first=sent_first)


@pytest.fixture(scope="module")
def cards(published):
    """The model, the folder to work in and the two code blocks of one local card and of each pushed one."""
    local = published.folders[NAMES[0]]
    texts = [(local, local, (local / "README.md").read_text())]
    texts += [(published.folders[name], ".", published.hub.repos[name].files["README.md"].decode()) for name in NAMES]
    return [(model, str(folder), *(code for _, code in code_blocks(text))) for model, folder, text in texts]


@pytest.fixture(scope="module")
def answers(published, cards, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stranger")
    job = {"names": NAMES, "pairs": PAIRS, "code": [(where, code) for _, where, code, _ in cards]}
    (folder / "job.json").write_text(json.dumps(job))
    command = (new_environment(folder / "venv"), "-I", ROOT / "tests/load_without_idrr.py", "job.json", "answers.json")
    run(*command, cwd=folder, environment=published.hub.environment | {"HF_HOME": str(folder / "empty-cache")})
    return json.loads((folder / "answers.json").read_text())


@pytest.mark.parametrize("name", NAMES)
def test_remote_code_gives_the_runs_logits(published, answers, name):
    model, tokenizer = load_model(published.folders[name])
    expected = model(**tiny.encode(tokenizer, PAIRS)).logits
    for logits in answers[name]["logits"]:
        torch.testing.assert_close(torch.tensor(logits), expected)
    for answer, row in zip(answers[name]["pipeline"], expected.softmax(1).tolist(), strict=True):
        scores = dict(zip(model.config.id2label.values(), row, strict=True))
        assert {entry["label"]: entry["score"] for entry in answer} == pytest.approx(scores, abs=1e-5)


def test_remote_code_does_not_run_unasked(answers):
    assert all("trust_remote_code=True" in answers[name]["refusal"] for name in NAMES[:2])


def test_no_uploaded_byte_holds_a_path_a_token_or_corpus_text(published):
    kept = b"".join(path.read_bytes() for path in published.folders[NAMES[0]].glob("*.json*"))
    assert PATH_MARKER.encode() in kept
    sent = b"".join(published.hub.received).lower()
    assert not any(secret.lower().encode() in sent for secret in (PATH_MARKER, TOKEN, str(ROOT) + "/"))
    assert TEXT_MARKER.encode() not in b"".join(published.sent_first).lower()


def test_only_a_mask_readout_publishes_the_connectives_that_it_predicts(published):
    repos = published.hub.repos
    found = {
        (repo, name)
        for repo in repos
        for name, content in repos[repo].files.items()
        if CONNECTIVE_MARKER.encode() in content
    }
    assert found == {("org/ipal-mask", "config.json")}


def test_a_word_vector_model_tells_that_its_vocabulary_has_words_of_the_corpus(published, idrr):
    files = published.hub.repos[NAMES[2]].files
    assert {name for name, content in files.items() if TEXT_MARKER.encode() in content} <= {"tokenizer.json"}
    assert b"single words of the training text" in files["README.md"]
    assert b"single words" not in published.hub.repos["org/clean-glove"].files["README.md"]
    assert "single words" in idrr("push", published.folders[NAMES[2]], NAMES[2], "--dry-run").err


def test_the_code_of_each_card_runs_as_printed(published, cards, answers, tmp_path):
    expected = [Predictor.from_pretrained(model).predict(EXAMPLES[:1])[0].label for model, *_ in cards]
    assert [ast.literal_eval(printed)["label"] for printed in answers["printed"]] == expected

    # Python starts in the run's folder, whose files have the names of our packages.
    script = "".join(code for *_, code in cards)
    environment = published.hub.environment | {"HF_HOME": str(tmp_path)}
    assert run(sys.executable, "-c", script, cwd=cards[0][1], environment=environment).splitlines() == expected
    assert not (tmp_path / "modules").exists()
