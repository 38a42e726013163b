import pytest

from dataset_scripts.corpus import read_corpus
from dataset_scripts.mining.overlap import HeldOutText
from tests.tiny import write_rows

ROWS = [
    ("train", "Implicit", "The tanner hung nine wet hides on the long fence", "They dried"),
    ("dev", "Implicit", "The ferry wo n't sail on the decades - old route to Ostby this winter", "Ice blocks it"),
    ("test", "Explicit", "the mill closed", "the river froze"),
    ("test", "Implicit", "Rain fell", "We can not also pay the clerk $ 2,500 in May"),
]


@pytest.mark.parametrize(
    ("arg1", "arg2", "split"),
    [
        ("Sadly the ferry won't sail on the decades-old route, they say.", "Nobody minds it.", "dev"),
        ("Nobody minds it.", "The ferry won’t sail on.", "dev"),
        ("Nobody minds it.", "We cannot pay the clerk $2,500 in May or June.", "test"),
        ("She said the mill closed.", "The river froze in May.", "test"),
        ("The river froze.", "The mill closed.", "test"),
        ("The mill closed.", "The ferry won't sail on Sundays or on feast days.", None),
        ("The tanner hung nine wet hides on the long fence.", "They dried.", None),
    ],
)
def test_held_out_text_is_known_however_it_is_cut_or_tokenised(arg1, arg2, split, tmp_path):
    rows = [dict(zip(("split", "relation_type", "arg1", "arg2"), row, strict=True), label="Temporal") for row in ROWS]
    held_out = HeldOutText(read_corpus(write_rows(tmp_path / "rows.jsonl", rows)))
    assert held_out.reason_to_drop(arg1, arg2) == (split and f"overlaps the {split} split")
