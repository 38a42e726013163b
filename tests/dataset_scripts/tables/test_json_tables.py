import json

import pytest

from dataset_scripts.limits import MAX_NESTING

FIRST, SECOND = {"arg1": "a", "arg2": "b"}, {"arg1": "c", "arg2": "d"}
LINE = json.dumps(FIRST) + "\n"


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [
        [FIRST, {}, SECOND],
        [FIRST, {" ARG2": "d", "Arg 1": "c"}],
        {"version": 1, "authors": [{"name": "x"}], "data": [FIRST, SECOND]},
        {"arg1": ["a", "c"], "arg2": ["b", "d"]},
        {"arg1": {"0": "a", "1": "c"}, "arg2": {"1": "d", "0": "b"}},
        {"columns": ["arg1", "arg2"], "index": [0, 1], "data": [["a", "b"], ["c", "d"]]},
        {"x": FIRST, "y": SECOND},
    ],
)
def test_layouts(pairs, document, indent):
    assert pairs(json.dumps(document, indent=indent)) == [("a", "b"), ("c", "d")]


def test_one_record_is_not_taken_for_a_wrapper(pairs):
    assert pairs(json.dumps({**FIRST, "tokens": [SECOND]})) == [("a", "b")]


def test_an_array_on_one_line_may_exceed_the_line_limit(read):
    rows = read(json.dumps([{"arg1": "a" * 90_000, "arg2": "b"}] * 120))
    assert rows[-1].origin.endswith("line 1, record 120")


def test_a_missing_key_is_an_empty_cell(read):
    records = [FIRST, {**FIRST, "label": "y", "sense": "z"}, {**FIRST, "sense": "x"}]
    assert [row.label for row in read(json.dumps(records), ["arg1", "label"])] == ["", "y", ""]


def test_numbers_that_json_cannot_hold_become_null(read):
    (row,) = read('{"arg1": NaN, "arg2": "b", "x": [1e999]}')
    assert (row.arg1, row.columns) == ("", {"arg1": None, "arg2": "b", "x": [None]})


@pytest.mark.parametrize(
    "content, message",
    [
        (LINE + '\n{"arg1": "a", "arg2":\n' + LINE, "line 3: expected valid JSON"),
        (LINE + '{"arg1": "a", "arg2": "b', "line 2: expected valid JSON"),
        (LINE + "[1]\n", "line 2: expected an object"),
        (LINE + '{"x": 1}', "line 2: expected a column for 'arg1'"),
        (LINE + '{"arg1": "a", "arg1": "b"}', "line 2: expected distinct names"),
        (LINE + '{"arg1": "a", "arg1 ": "b"}', "line 2: expected distinct names"),
        (LINE + '{"arg1": "\\ud83d", "arg2": "b"}', "line 2: expected text, found half of a character"),
        ('{"arg1": {"text": "a"}, "arg2": {"text": "b"}}', "expected text for arg1, found an object"),
        ('{"arg1": "a", "arg2": ["b"]}', "expected text for arg2, found a list"),
        ('{"arg1": ["a", "c"], "arg2": ["b"]}', "the same rows in every column"),
        ('{"columns": ["arg1", "arg2"], "data": [["a"]]}', "record 1: expected a list of 2 cells"),
        (json.dumps({"train": [FIRST], "test": [SECOND]}), "found 'train', 'test'"),
        (json.dumps({"data": [FIRST, 3]}), "record 2: expected an object"),
        (f"[{LINE}", "found the end of the file"),
        (f"[{LINE}][{LINE}]", "nothing after the array"),
        ("// note\n" + LINE, "line 1: expected an object"),
        pytest.param('{"id": ' + "9" * 5000 + "}", "number too long", id="long number"),
    ],
)
def test_refusals(refusal, content, message):
    assert message in refusal(content, name="pairs.json")


def test_nesting(pairs, refusal):
    def nested(levels):
        return '{"arg1": "a", "arg2": "b", "x": ' + "[" * (levels - 1) + "]" * (levels - 1) + "}"

    assert pairs(nested(MAX_NESTING)) == [("a", "b")]
    for levels in (MAX_NESTING + 1, 100_000):
        assert "levels of nesting" in refusal(nested(levels))
