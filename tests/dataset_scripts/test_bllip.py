import bz2
from pathlib import Path

from dataset_scripts.bllip import Bllip
from tests.tiny import write_rows

POOL = Path(__file__).parents[1] / "fixtures" / "v1" / "pool"


def test_the_builder_mines_with_a_checkpoint_and_notices_changes(tmp_path):
    def load(*sentences, **options):
        trees = ("(S1 " + " ".join(f"(X {word})" for word in sentence.split()) + ")" for sentence in sentences)
        records = "".join(f"1 nyt_{number}\n-1 -2\n{tree}\n" for number, tree in enumerate(trees))
        (tmp_path / "1.bz2").write_bytes(bz2.compress(records.encode()))
        builder = Bllip(tmp_path / "1.bz2", labeller=POOL, cache_dir=str(tmp_path / "cache"), **options)
        builder.download_and_prepare()
        return builder.as_dataset()["train"]

    text = ["The river froze .", "However *COMMA* the mill opened ."]
    pairs = load(*text)
    (row,) = pairs
    assert (row["arg1"], row["arg2"], row["source"]) == ("The river froze.", "The mill opened.", "1.bz2:4")
    assert (pairs.features["label"].int2str(row["label"]), row["connective"]) == ("Comparison", "however")

    text.append("We left early because it was cold .")
    assert len(load(*text)) == 2
    dev = write_rows(tmp_path / "dev.jsonl", [{"arg1": "we left early", "arg2": "it was cold", "label": "Temporal"}])
    assert len(load(*text, data=dev)) == 1
