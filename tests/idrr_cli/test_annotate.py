import json
import random
import signal
import subprocess
import sys
from dataclasses import asdict
from html.parser import HTMLParser
from itertools import count, islice

import pytest
import torch
from filelock import FileLock

from idrr import Annotator, InputError, Predictor, create_model
from idrr.annotation import output, relations
from tests.elsewhere import ROOT
from tests.tiny import FILLER, read_rows

TEXT = "Zoë’s mill\r\nshut early. The baker sold a barge. But the river froze.\r\n\r\nA ferry sank. The mill shut."
WINDOW = 7
# Dies with the third window's rows on disk, but before its place is saved.
KILLED = f"""
import os, signal, sys
from idrr.annotation import relations, unfinished
from idrr_cli.main import main
relations.PAIRS_PER_WINDOW = {WINDOW}
steps = iter([unfinished.write_json] * 2 + [lambda *_: os.kill(os.getpid(), signal.SIGKILL)])
unfinished.write_json = lambda *arguments: next(steps)(*arguments)
main(sys.argv[1:])
"""


def make_predictor(language_models, seed=0, **settings):
    torch.manual_seed(seed)
    return Predictor(*create_model("ipal", language_models["bert"], readout="mask", **settings))


def saved(predictor, folder):
    predictor.model.save_pretrained(folder)
    predictor.tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def model(language_models, tmp_path_factory):
    return saved(make_predictor(language_models, no_relation_threshold=0.99), tmp_path_factory.mktemp("model"))


@pytest.fixture
def texts(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    (folder / "1-bad.txt").write_bytes(b"\0\0")
    rng = random.Random(0)
    for number in range(8):
        sentences = (" ".join(rng.choices(FILLER, k=rng.randint(3, 12))).capitalize() + " mill." for _ in range(5))
        (folder / f"{number}.txt").write_text(" ".join(sentences))
    return folder


def test_the_command_and_python_give_the_models_answers_with_offsets(idrr, model, tmp_path):
    (path := tmp_path / "a.txt").write_bytes(TEXT.encode("utf-8-sig"))
    rows = [json.loads(line) for line in idrr("annotate", "--model", model, path).out.splitlines()]
    assert [row["type"] for row in rows] == ["implicit", "explicit", "implicit"]
    assert all(TEXT[row[f"{a}_start"] : row[f"{a}_end"]] == row[a] for row in rows for a in ("arg1", "arg2"))
    assert [rows[1][name] for name in ("connective", "label", "sense")] == [
        "but",
        "Comparison",
        "Comparison.Concession",
    ]

    predictor = Predictor.from_pretrained(model)
    for row in rows[::2]:
        (expected,) = predictor.predict([(row["arg1"], row["arg2"])])
        assert (row["label"], row["sense"], row["connective"]) == (expected.label, expected.sense, expected.connective)
        assert row["probability"] == pytest.approx(expected.scores[expected.label], abs=1e-3)
    annotator = Annotator(predictor)
    for annotations in (annotator.annotate({path: TEXT}), annotator.annotate_files(path)):
        assert [asdict(each) | {"format_version": 1} for each in annotations] == rows
    with pytest.raises(InputError, match="annotate_files"):
        list(annotator.annotate(path))


def test_the_models_threshold_decides_that_there_is_no_relation(language_models):
    annotator = Annotator(make_predictor(language_models, no_relation_threshold=0.01))
    first, second, _ = annotator.annotate(TEXT)
    assert (first.type, first.label, first.sense, first.connective, second.type) == ("none", *[None] * 3, "explicit")
    assert first.probability == pytest.approx(
        annotator.predictor.predict([(first.arg1, first.arg2)])[0].no_relation, abs=1e-3
    )


def test_a_plain_level2_model_serves_with_one_notice(encoders, caplog):
    annotator = Annotator(Predictor(*create_model("sde", encoders["bert"], ["Temporal.A", "Temporal.B"])))
    for text in (TEXT, TEXT):
        first, *_ = annotator.annotate(text)
    assert (first.type, first.label, first.connective, first.probability) == ("implicit", "Temporal", None, 1)
    assert first.sense in ("Temporal.A", "Temporal.B")
    assert caplog.text.count("--detect_no_relation") == 1


def test_endless_documents_stream_in_shared_batches(model, monkeypatch, caplog):
    monkeypatch.setattr(relations, "PAIRS_PER_WINDOW", WINDOW)
    annotator, sizes = Annotator(Predictor.from_pretrained(model)), []
    predict = annotator.predictor.predict
    monkeypatch.setattr(annotator.predictor, "predict", lambda pairs: sizes.append(len(pairs)) or predict(pairs))
    endless = (None if number == 1 else "The mill shut. A ferry sank." for number in count())
    assert [each.doc for each in islice(annotator.annotate(endless), 9)] == list("023456789")
    assert sizes == [WINDOW, WINDOW]
    assert "Document 1: expected a text, found None" in caplog.text


def test_a_killed_run_resumes_only_with_the_same_inputs_and_model(idrr, model, language_models, texts, monkeypatch):
    monkeypatch.setattr(relations, "PAIRS_PER_WINDOW", WINDOW)
    unbroken = idrr("annotate", texts, "--model", model).out
    result = texts / "0-result.jsonl"
    command = ["annotate", texts, "--output", result, "--model"]
    killed = subprocess.run([sys.executable, "-c", KILLED, *command, model], cwd=ROOT, capture_output=True)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert not result.exists()

    other = saved(make_predictor(language_models, seed=1, no_relation_threshold=0.99), texts.parent / "other")
    assert "another model" in idrr.refused(*command, other)
    original = (texts / "7.txt").read_text()
    (texts / "7.txt").write_text(original[::-1])
    assert "other files" in idrr.refused(*command, model, "--overwrite")
    (texts / "7.txt").write_text(original)
    with FileLock(texts / ".0-result.jsonl.unfinished/lock"):
        assert "Another process" in idrr.refused(*command, model)

    resumed = idrr(*command, model)
    assert f"Resuming after {2 * WINDOW} pairs" in resumed.err
    assert "1-bad.txt" in resumed.err
    assert result.read_text() == unbroken
    assert not list(texts.glob(".*"))


def test_files_are_kept_and_the_output_is_not_read(idrr, model, texts, monkeypatch):
    monkeypatch.setattr(output, "_SECONDS_BETWEEN_REPORTS", (0, 0))
    (notes := texts / "notes.txt").write_text("My own notes. They matter.")
    command = ["annotate", "--model", model, "--output", notes]
    assert "already exists" in idrr.refused(*command, texts)
    assert "both an input and the output" in idrr.refused(*command, notes, "--overwrite")
    assert "no such path" in idrr.refused(*command, texts, texts / "missing", "--overwrite")
    assert "binary data" in idrr.refused(*command, texts / "1-bad.txt", "--overwrite")
    assert notes.read_text() == "My own notes. They matter."

    log = idrr(*command, texts, "--overwrite").err
    assert {row["doc"] for row in read_rows(notes)} == {str(texts / f"{number}.txt") for number in range(8)}
    assert "of 9 files" in log
    assert "Documents: 8. Pairs of sentences: 32. Files or rows skipped, as named above: 1." in log


def test_the_page_keeps_markup_as_text(model, tmp_path):
    name, sentences = "<i>one", ["The <script>alert(1)</script> mill &amp; barge shut.", "But <img src=x> we left."]
    (table := tmp_path / "a.jsonl").write_text(json.dumps({"id": name, "text": " ".join(sentences)}))
    Annotator(Predictor.from_pretrained(model)).save(table, page := tmp_path / "a.html")
    parser, tags, shown = HTMLParser(), [], []
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), shown.append
    parser.feed(page.read_text())
    assert {name, *sentences, "but"} <= set(shown)
    assert not {"script", "img", "link"} & set(tags)
