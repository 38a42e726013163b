"""Counts on the real files of GDTB, TED-MDB and DISRPT."""

import json
import re
from bisect import bisect
from collections import Counter, defaultdict

import pytest

from dataset_scripts.readers import detect_format, read_relations
from dataset_scripts.senses import TOP_LEVEL

GDTB_IMPLICIT = {"train": [139, 898, 1690, 620], "dev": [33, 172, 271, 80], "test": [22, 155, 308, 86]}


def read(path):
    return read_relations(path, detect_format(path))


@pytest.fixture(scope="module")
def gdtb(corpora):
    return read(corpora / "gdtb")


def usable(relations, relation_type):
    return [r for r in relations if r.type == relation_type and not r.skip and r.senses[0].startswith(TOP_LEVEL)]


def implicit_counts(relations):
    counts = Counter((r.split, r.senses[0].split(".")[0]) for r in usable(relations, "Implicit"))
    return {split: [counts[split, label] for label in TOP_LEVEL] for split, _ in counts}


def spans_of(relation, argument):
    return [(int(start), int(end)) for start, end in re.findall(r"(\d+)-(\d+)", relation.id.split(":")[argument])]


def count_spans_inside_words(relations, raw_files):
    """Check each argument against the raw text on the way."""
    texts = {file.stem: file.read_text(encoding="utf-8") for file in raw_files}
    count = 0
    for relation in (relation for relation in relations if relation.skip != "rejected"):
        text = texts[relation.doc]
        for number, argument in ((1, relation.arg1), (2, relation.arg2)):
            spans = spans_of(relation, number)
            assert argument.split() == " ".join(text[start:end] for start, end in spans).lstrip("\ufeff").split()
            count += sum(any(re.fullmatch(r"\w\w", text[at - 1 : at + 1]) for at in span) for span in spans)
    return count


def test_gdtb_counts(gdtb):
    assert implicit_counts(gdtb) == GDTB_IMPLICIT
    assert Counter(r.split for r in usable(gdtb, "Explicit")) == {"train": 5847, "dev": 905, "test": 914}
    assert Counter(r.skip for r in gdtb) == {None: 14127, "masked": 1147, "duplicate": 119}
    assert len({r.id for r in gdtb}) == 15393
    assert {r.genre for r in gdtb if r.skip == "masked"} == {"reddit"}
    assert [sum(r.arg1 == r.arg2 for r in usable(gdtb, name)) for name in ("Implicit", "Explicit")] == [10, 2]


def test_gdtb_spans_land_on_word_boundaries(corpora, gdtb):
    assert count_spans_inside_words(gdtb, corpora.glob("gdtb/rst/gdtb/pdtb/raw/00/*")) == 0


def test_gdtb_scope_agrees_with_gums_sentences(corpora, gdtb):
    if not (corpora / "gdtb-sentences.jsonl").exists():
        pytest.skip("needs gdtb-sentences.jsonl (see docs/development.md)")
    starts = defaultdict(list)
    with (corpora / "gdtb-sentences.jsonl").open(encoding="utf-8") as lines:
        for sentence in map(json.loads, lines):
            starts[sentence["doc"]].append(sentence["start"])
    for relation in usable(gdtb, "Implicit") + usable(gdtb, "Explicit"):
        spans = spans_of(relation, 1) + spans_of(relation, 2)
        sentences = {bisect(starts[relation.doc], offset) for start, end in spans for offset in (start, end - 1)}
        assert relation.scope == ("within" if len(sentences) == 1 else "between")


def test_gdtbs_own_rels_files_give_the_same_implicit_counts(corpora):
    assert implicit_counts(read(corpora / "gdtb/rst/gdtb/disrpt")) == GDTB_IMPLICIT


def test_ted_mdb(corpora):
    relations = read(corpora / "ted-mdb")
    assert Counter(r.skip for r in relations) == {None: 1916, "rejected": 51, "duplicate": 2}
    languages = [read(corpora / "ted-mdb" / language) for language in ("German", "Polish", "Turkish")]
    assert [relation for language in languages for relation in language] == relations
    assert count_spans_inside_words(relations, corpora.glob("ted-mdb/*/raw/01/*")) == 0


@pytest.mark.parametrize(
    ("name", "rows", "masked", "kept"),
    [("eng.pdtb.gum_dev", 587, 31, 556), ("eng.pdtb.gum_test", 612, 41, 571), ("por.pdtb.tedm_dev", 92, 0, 90)],
)
def test_disrpt_implicit_rows(corpora, name, rows, masked, kept):
    implicit = [r for r in read(corpora / "disrpt" / f"{name}.rels") if r.type == "Implicit"]
    assert len(implicit) == rows
    assert sum(r.skip == "masked" for r in implicit) == masked
    assert len(usable(implicit, "Implicit")) == kept
    assert sum(r.senses == ("Hypophora",) for r in implicit) == rows - masked - kept
