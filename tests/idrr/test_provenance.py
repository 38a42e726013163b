import pytest

from dataset_scripts.corpus import read_corpus
from idrr.provenance import card_facts, recover_card_facts
from model_cards.corpora import CORPORA
from tests import tiny
from tests.made_up_corpus import WRITERS, make_corpus


def kind_of(data):
    kind = card_facts(read_corpus(data), {})["provenance"]["corpus"]
    assert kind in CORPORA
    return kind


@pytest.mark.parametrize(("document", "kind"), [("GUM_bio_x", "gdtb"), ("talk_1_de", "ted-mdb"), ("mine", "own")])
def test_a_corpus_is_told_by_its_documents(tmp_path, document, kind):
    tiny.write_rows(tmp_path / "train.jsonl", [row | {"doc": document} for row in tiny.make_rows(8, 0)])
    assert kind_of(tmp_path) == kind


def test_the_sample_and_licensed_corpora_are_told(tmp_path):
    assert kind_of("sample") == "sample"
    assert kind_of(WRITERS["standoff"](make_corpus(100), tmp_path)) == "ldc"


def test_only_a_downloaded_encoder_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    for file in ("refs/main", "snapshots/abc/config.json"):
        (tmp_path / "models--org--bert" / file).parent.mkdir(parents=True)
        (tmp_path / "models--org--bert" / file).write_text("abc")

    def named(encoder):
        return recover_card_facts({"arguments": {"data": "x", "encoder": encoder}})["provenance"]["encoder"]

    assert [named(name) for name in ("org/bert", "private/moved", "/private/moved/away")] == ["org/bert", None, None]
    (tmp_path / "org/bert").mkdir(parents=True)
    assert named("org/bert") is None
