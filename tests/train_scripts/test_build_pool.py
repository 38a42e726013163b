import gzip
import json
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from dataset_scripts.corpus import read_corpus
from dataset_scripts.errors import InputError
from dataset_scripts.mining import passages
from dataset_scripts.pool import read_pool
from tests.made_up_text import make_paragraphs
from train_scripts import build_pool

PAIR = "The river froze. However, the mill opened.\n\n"
# Saves after every passage, and then hangs part of the way through the text, for the test to kill.
HANGING_RUN = """
import runpy, sys, time
from dataset_scripts.mining import journal, passages
passages.PASSAGE_CHARACTERS, journal.SECONDS_BETWEEN_SAVES = 2000, 0
save = journal.Journal.save
def save_or_hang(self):
    if self.progress.files == 1 and self.progress.file_passages == 4:
        print("hanging", flush=True)
        time.sleep(60)
    save(self)
journal.Journal.save = save_or_hang
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


@pytest.fixture
def text(tmp_path, monkeypatch):
    monkeypatch.setattr(passages, "PASSAGE_CHARACTERS", 2000)
    (tmp_path / "text").mkdir()
    return tmp_path / "text"


def flags(text, folder, processes=1):
    return ["--text", str(text), "--output_dir", str(folder), "--num_proc", str(processes)]


def mine(text, folder, *others, processes=1):
    build_pool.main([*flags(text, folder, processes), *map(str, others)])
    return json.loads((folder / "pool.json").read_text())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_every_connective_gives_a_row_or_a_counted_reason(text, tmp_path, capsys):
    dev = read_corpus("sample").splits["dev"][0].relation
    others = ["The mill closed but the mill closed.", f"{dev.arg1} However, {dev.arg2}", "It was so cold."]
    (text / "news.txt").write_text(PAIR + PAIR.upper().replace("HOWEVER", "However") + "\n\n".join(others))
    summary = mine(text, tmp_path / "pool")
    reasons = ["duplicate", "equal arguments", "not a discourse connective", "overlaps the dev split"]
    assert (summary["pairs"], summary["dropped"]) == (1, dict.fromkeys(reasons, 1))
    assert "overlaps the dev split" in capsys.readouterr().out
    row = json.loads((tmp_path / "pool" / "pairs.jsonl").read_text())
    assert (row["connective"], row["source"], 0.5 < row["confidence"] <= 1) == ("however", "text/news.txt:1", True)
    for pool in (tmp_path / "pool", tmp_path / "pool" / "pairs.jsonl"):
        (read,) = read_pool(str(pool), read_corpus("sample"))
        assert (read.relation.arg2, read.relation.connective, read.label) == (
            "The mill opened.",
            "however",
            "Comparison",
        )


def test_a_file_damaged_at_its_end_is_named_and_leaves_no_trace(text, tmp_path, caplog):
    (text / "b.txt").write_text(PAIR)
    sound = mine(text, tmp_path / "sound")
    (text / "a.gz").write_bytes(gzip.compress((PAIR + "".join(make_paragraphs(600))).encode())[:-30])
    summary = mine(text, tmp_path / "pool")
    assert "a.gz" in caplog.text
    assert ["a.gz" in message for message in summary["skipped_files"]] == [True]
    assert (summary["dropped"], summary["sentences"]) == (sound["dropped"], sound["sentences"])
    assert contents(tmp_path / "pool")["pairs.jsonl"] == contents(tmp_path / "sound")["pairs.jsonl"]


def test_a_killed_run_on_two_processes_continues_to_the_same_pool(text, tmp_path, caplog):
    for name, seed in {"a": 0, "b": 1, "c": 0}.items():
        (text / name).write_text("".join(make_paragraphs(2000 if seed else 200, seed)))
    assert mine(text, tmp_path / "whole")["pairs"] == 1100

    pool = tmp_path / "pool"
    command = [sys.executable, "-c", HANGING_RUN, build_pool.__file__, *flags(text, pool, 2)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2]) as run:
        try:
            assert run.stdout.readline() == "hanging\n"
            workers = psutil.Process(run.pid).children()
            with pytest.raises(InputError, match="another run is mining"):
                mine(text, pool)
        finally:
            run.kill()
    assert len(workers) >= 2
    deadline = time.monotonic() + 20
    while any(map(is_alive, workers)):
        assert time.monotonic() < deadline, "workers outlived their parent"
        time.sleep(0.05)
    with pytest.raises(InputError, match="expected a finished pool"):
        read_pool(str(pool), read_corpus("sample"))
    with pytest.raises(InputError, match="one has changed"):
        mine(text / "a", pool)

    with caplog.at_level("INFO", "idrr"):
        mine(text, pool, processes=2)
    assert "Continuing after" in caplog.text
    assert contents(pool) == contents(tmp_path / "whole")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_finished_pool_is_never_overwritten(text, tmp_path):
    (text / "a").write_text(PAIR)
    assert mine(text, tmp_path / "pool") == mine(text, tmp_path / "pool")
    before = contents(tmp_path / "pool")
    (text / "a").write_text(PAIR * 2)
    with pytest.raises(InputError, match="found a pool of other text"):
        mine(text, tmp_path / "pool")
    with pytest.raises(InputError, match="expected a new or empty folder"):
        mine(text / "a", text)
    assert contents(tmp_path / "pool") == before


def test_a_corpus_without_connectives_can_borrow_a_labeller(text, data, tmp_path):
    (text / "a").write_text(PAIR + "The mill closed. Moreover, the ferry sank.")
    labeller = Path(__file__).parents[1] / "fixtures" / "v1" / "pool"
    summary = mine(text, tmp_path / "pool", "--data", data, "--labeller", labeller)
    assert (summary["pairs"], summary["dropped"]) == (1, {"connective unknown to the labeller": 1})


def test_missing_or_barren_text_is_refused_and_the_folder_stays_usable(text, tmp_path):
    with pytest.raises(InputError, match="found no such path"):
        mine(text / "a", tmp_path / "pool")
    (text / "a").write_text("Der Fluss fror zu.")
    with pytest.raises(InputError, match="found no pair"):
        mine(text, tmp_path / "pool")
    (text / "a").write_text(PAIR)
    assert mine(text, tmp_path / "pool")["pairs"] == 1


def test_only_the_first_process_of_a_launch_mines(text, tmp_path, monkeypatch):
    (text / "a").write_text(PAIR)
    monkeypatch.setenv("RANK", "1")
    build_pool.main(flags(text, tmp_path / "pool"))
    assert not (tmp_path / "pool").exists()
