import bz2

import pytest

from dataset_scripts.mining import passages
from dataset_scripts.mining.passages import read_passages

FROZE = "(S1 (S (NP-SBJ#12 (DT The) (NN river)) (VP (VBD froze) (NP (-NONE- *T*-1))) (. .)))"
CLOSED = (
    "(S1 (S (RB However) (, *COMMA*) (NP (NP (NNP Okoro) (POS 's)) (`` ``) (NN mill) ('' '') (-LRB- -LRB-) ($ $) "
    "(CD 1\\/2) (-RRB- -RRB-)) (VP (VBD did) (RB n't) (VB close)) (. .)))"
)
SENTENCES = ["The river froze.", "However, Okoro's \"mill\" ($1/2) didn't close."]


def record(name, *trees):
    return f"{len(trees)} {name}\n" + "".join(f"-1.5 -20.25\n{tree}\n" for tree in trees)


def read(path):
    found = [each for passage in read_passages(path, "file") for each in passage.sentences()]
    return [(sentence.text, [before.text for before in context], doc) for sentence, context, doc in found]


@pytest.mark.parametrize(
    "text", [f"{FROZE}\n{CLOSED}\n", f"\n{FROZE}{CLOSED}", f"{FROZE} {CLOSED}".replace(" (", "\n (")]
)
def test_trees_of_the_first_release_give_natural_sentences_in_any_layout(text, tmp_path):
    (tmp_path / "w7_001.000").write_text(text)
    assert read(tmp_path / "w7_001.000") == [(SENTENCES[0], [], "file"), (SENTENCES[1], SENTENCES[:1], "file")]


@pytest.mark.parametrize("separator", ["", "\n"])
@pytest.mark.parametrize("passage_size", [1, 100_000])
def test_ranked_parses_give_the_best_and_link_only_consecutive_sentences(
    separator, passage_size, tmp_path, monkeypatch
):
    monkeypatch.setattr(passages, "PASSAGE_CHARACTERS", passage_size)
    records = [record("nyt_a_0"), record("nyt_a_1", FROZE, CLOSED), record("nyt_a_2", CLOSED, FROZE)]
    records += [record("nyt_a_3"), record("nyt_a_4", CLOSED), record("nyt_b_5", CLOSED)]
    (tmp_path / "1.bz2").write_bytes(bz2.compress(separator.join(records).encode()))
    assert read(tmp_path / "1.bz2") == [
        (SENTENCES[0], [], "nyt_a"),
        (SENTENCES[1], SENTENCES[:1], "nyt_a"),
        (SENTENCES[1], [], "nyt_a"),
        (SENTENCES[1], [], "nyt_b"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{FROZE}\n{CLOSED[:-9]}", "line 2: expected a whole tree"),
        (record("a_1", FROZE) + "2 a_2\n-1 -2\n" + FROZE, "line 4: expected 2 parses"),
        (record("a_1", FROZE) + "garbage\n", "line 4: expected COUNT"),
    ],
)
def test_damage_is_placed(text, message, tmp_path):
    (tmp_path / "bad").write_text(text)
    assert message in list(read_passages(tmp_path / "bad", "bad"))[-1].damage
