import csv
import json
import subprocess
import sys

import pytest

from idrr import Predictor
from tests.tiny import PAIRS, make_rows, write_rows


def test_help_and_stats_import_no_heavy_library():
    program = (
        "import sys; from idrr_cli.main import build_parser, main; build_parser().format_help();"
        "main(['stats', 'sample']);"
        "sys.exit(' '.join({'torch', 'transformers', 'datasets', 'numpy', 'pyarrow'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("440 records")


def test_rows_come_back_in_order_with_their_other_columns(idrr, sde_run, tmp_path):
    rows = [
        {"Sentence1": a, "Sentence2": b, "id": f"00{n}", "Label": "mine", "tags": [n]} for n, (a, b) in enumerate(PAIRS)
    ]
    result = idrr("predict", "--model", sde_run, write_rows(tmp_path / "pairs.jsonl", rows))
    expected = Predictor.from_pretrained(sde_run).predict(PAIRS)
    assert [json.loads(line) for line in result.out.splitlines()] == [
        {"arg1": a, "arg2": b, "label": p.label, "scores": p.scores, "id": f"00{n}", "input_Label": "mine", "tags": [n]}
        for n, ((a, b), p) in enumerate(zip(PAIRS, expected, strict=True))
    ]


def test_standard_input_and_the_count_of_truncated_pairs(ipal_run):
    text = f"arg1;arg2\r\ncafé;hence a\r\n{'mill ' * 99};namely a\r\n".encode("utf-16")
    done = subprocess.run(
        [sys.executable, "-m", "idrr_cli", "predict", "--model", ipal_run, "-"], input=text, capture_output=True
    )
    assert [json.loads(line)["arg1"][:4] for line in done.stdout.splitlines()] == ["café", "mill"]
    assert done.stderr.decode() == "Pairs with an argument truncated to 21 tokens: 1.\n"


def test_csv_output_runs_no_cell(idrr, ipal_run, tmp_path):
    pairs = write_rows(tmp_path / "pairs.jsonl", [{"arg1": "=1+1", "arg2": "hence é"}])
    assert idrr("predict", "--model", ipal_run, pairs, "--output", tmp_path / "out.CSV").status == 0
    (row,) = csv.DictReader((tmp_path / "out.CSV").read_text(encoding="utf-8-sig").splitlines())
    assert (row["arg1"], row["arg2"]) == ("'=1+1", "hence é")
    assert float(row[f"scores.{row['label']}"]) > 0.25


def test_output_is_replaced_only_when_asked_and_only_when_whole(idrr, ipal_run, tmp_path):
    output = tmp_path / "out.jsonl"
    output.write_text("precious")
    pairs = write_rows(tmp_path / "pairs.jsonl", [*make_rows(1500, seed=0), {"arg1": "a", "arg2": ""}])
    command = ["predict", "--model", ipal_run, pairs, "--output", output]
    assert "add --overwrite" in idrr.refused(*command)
    assert "line 1501: expected text in both arguments, found an empty arg2" in idrr.refused(*command, "--overwrite")
    assert output.read_text() == "precious"
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("predict --model {run} missing.csv", "missing.csv"),
        ("predict --model ./missing {pairs}", "no folder at './missing'"),
        ("predict --model {encoder} {pairs}", "found a bert model"),
        ("predict --model {run} {pairs} --device abacus", "device 'abacus'"),
        ("predict --model {run} {pairs} --output out.xlsx", "found .xlsx"),
        ("predict --model {run} {pairs} --output_format xml", "invalid choice: 'xml'"),
        ("explain {pairs} --output out.html", "--model"),
        ("explain --model {run} {pairs} --output out.html", "trained with SDE"),
        ("evaluate --model {run} {pairs} --split dev", "expected a dev split, found test"),
        ("evaluate --model {run} {pairs} --task level2", "trained for the 4way task"),
        ("evaluate --model {run} {pairs} --official_dir out", "needs DISRPT or CoNLL data"),
        ("stats missing", "no such path"),
        ("stats {pairs} --data_format pipe", "test.jsonl"),
        ("", "COMMAND"),
    ],
)
def test_a_mistake_gets_one_message(idrr, sde_run, data, encoders, command, message):
    assert message in idrr.refused(
        *command.format(run=sde_run, pairs=data / "test.jsonl", encoder=encoders["bert"]).split()
    )
