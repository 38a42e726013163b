import csv
import io

import pytest

from dataset_scripts.errors import InputError
from dataset_scripts.tables import write_rows


def written(rows, format="csv"):
    stream = io.StringIO()
    write_rows(iter(rows), stream, format)
    return stream.getvalue()


def test_json_lines_keep_everything():
    assert written([{"a": "=é", "b": {"c": [1]}}], "jsonl") == '{"a": "=é", "b": {"c": [1]}}\n'


def test_nested_values_and_late_keys():
    rows = [{"id": 1, "scores": {"Temporal": 0.5}}, {"id": None, "tags": ["a"], "ok": True}]
    assert written(rows) == 'id,scores.Temporal,tags,ok\n1,0.5,,\n,,"[""a""]",true\n'
    assert written(rows[:1], "tsv") == "id\tscores.Temporal\n1\t0.5\n"


def test_flattened_names_never_overwrite():
    assert written([{"scores": {"a": 1}, "scores.a": 2}]) == "scores.a,scores.a_\n1,2\n"


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@A1", "\tx", "\rx", "  =1", "\n=1", "＝1"])
def test_no_cell_or_header_can_run(text):
    assert list(csv.reader(io.StringIO(written([{text: text}])))) == [["'" + text.replace("\r", "\n")]] * 2


def test_a_carriage_return_starts_no_row():
    assert written([{"a": "x\r=1"}]) == 'a\n"x\n=1"\n'


def test_numbers_stay_numbers():
    assert written([{"a": -1.5, "b": "-2", "c": 1e-07}]) == "a,b,c\n-1.5,-2,1e-07\n"


def test_no_rows_and_an_unknown_format():
    assert written([]) == ""
    with pytest.raises(InputError, match="xml"):
        written([], "xml")
