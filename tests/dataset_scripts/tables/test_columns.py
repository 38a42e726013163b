import json

import pytest

LABELLED = ("arg1", "arg2", "label")


@pytest.mark.parametrize(
    "header",
    [
        "Sentence 1,Sentence 2,Sense,idx",
        "text,text_pair,relation,guid",
        "text_a,text_b,prediction,ID",
        "unit1_txt,unit2_txt,label,id",
        "premise,hypothesis,gold_label,pairID",
    ],
)
def test_common_names(read, header):
    (row,) = read(f"{header}\na,b,c,d\n", LABELLED)
    assert (row.arg1, row.arg2, row.label, row.id) == ("a", "b", "c", "d")
    assert row.roles == dict(zip((*LABELLED, "id"), header.split(","), strict=True))


def test_the_canonical_name_and_a_whole_pair_win(read):
    (row,) = read("text,sentence1,sentence2,sense,label\nx,a,b,y,c\n", LABELLED)
    assert (row.arg1, row.arg2, row.label) == ("a", "b", "c")


def test_flags_name_other_columns(pairs, refusal):
    assert pairs("Left,Right\na,b\n", arg1_column="left", arg2_column=" RIGHT") == [("a", "b")]
    assert pairs("arg1,arg2\na,b\n", arg1_column="arg2", arg2_column="arg1") == [("b", "a")]
    assert "'kee'" in refusal("arg1,arg2,key\na,b,c\n", id_column="kee")
    assert "a different column" in refusal("x,y\na,b\n", arg1_column="x", arg2_column="x")


def test_a_missing_column_lists_those_found(refusal, encode):
    message = refusal(encode([{"left": "a", "arg2": "b"}]))
    assert "found 'left', 'arg2'" in message
    assert "--arg1_column" in message
    assert "--arg2_column" not in message


def test_two_candidates_matter_only_for_a_required_column(read, refusal):
    content = "arg1,arg2,sense,relation\na,b,c,d\n"
    assert "found 'sense', 'relation'. Choose one with --label_column" in refusal(content, LABELLED)
    assert read(content)[0].label == ""
    assert "found 'arg1', 'ARG1'" in refusal("arg1,ARG1,arg2\na,b,c\n")


def test_answers_beside_predictions_are_not_scored_by_mistake(read, refusal):
    content = "id,label,prediction\n1,gold,guess\n"
    assert "--label_column" in refusal(content, ("id", "label"))
    assert read(content, ("id", "label"), label_column="prediction", arg1_column="left")[0].label == "guess"


@pytest.mark.parametrize(
    "cells, labels",
    [
        ({"label": ["Temporal", None, " Expansion"]}, ("Temporal", "Expansion")),
        ({"label": "Temporal.Synchronous; expansion.conjunction"}, ("Temporal.Synchronous", "expansion.conjunction")),
        ({"label": "Temporal|Comparison|"}, ("Temporal", "Comparison")),
        ({"label": "yes|no"}, ("yes|no",)),
        ({"label": "[other]"}, ("[other]",)),
        ({"label": "['a' 'b']"}, ("a", "b")),
        ({"label": "a", "gold_labels": ["a", "b"]}, ("a", "b")),
        ({"label": "a", "gold_labels": '["a", "b"]'}, ("a", "b")),
        ({"label": "edited", "gold_labels": ["a", "b"]}, ("edited",)),
        ({"label": "cafe\u0301"}, ("caf\u00e9",)),
        ({"label": 0}, ("0",)),
        ({"label": None}, ()),
    ],
)
def test_labels(read, cells, labels):
    (row,) = read(json.dumps({"arg1": "a", "arg2": "b", **cells}), LABELLED)
    assert row.labels == labels
    assert row.label == (labels[0] if labels else "")


def test_numbers_become_the_same_text_in_every_format(read, encode):
    (row,) = read(encode([{"id": 3.0, "arg1": 1999, "arg2": 2.5, "label": 1.0}]))
    assert (row.id, row.arg1, row.arg2, row.label) == ("3", "1999", "2.5", "1")
