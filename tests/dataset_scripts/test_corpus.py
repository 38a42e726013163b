"""Protocols, tasks and the account of every record."""

from collections import Counter

import pytest

from dataset_scripts.corpus import build_corpus, read_corpus
from dataset_scripts.errors import InputError
from dataset_scripts.options import CorpusOptions
from dataset_scripts.sources import read_source
from dataset_scripts.statistics import corpus_statistics, warnings_about
from tests.made_up_corpus import RELS_COLUMNS, WRITERS, make_corpus, write_rels
from tests.tiny import make_rows, write_rows

PDTB_FORMATS = ("pdtb", "pipe", "pdtb2csv", "standoff")
DOCUMENTS = make_corpus(600)


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    return {name: write(DOCUMENTS, tmp_path_factory.mktemp(name)) for name, write in WRITERS.items()}


def read(path, **options):
    return read_corpus(path, CorpusOptions(**options))


def sections(corpus):
    return {split: {example.relation.section for example in examples} for split, examples in corpus.splits.items()}


@pytest.mark.parametrize(
    ("options", "train", "dev", "test"),
    [
        ({}, range(2, 21), {0, 1}, {21, 22}),
        ({"protocol": "lin"}, range(2, 22), {22}, {23}),
        ({"protocol": "pk"}, range(2, 23), {0, 1}, {23, 24}),
        ({"protocol": "cv", "fold": 1}, range(2, 23), {0, 1}, {23, 24}),
        ({"protocol": "cv", "fold": 2}, range(4, 25), {2, 3}, {0, 1}),
        ({"protocol": "cv", "fold": 12}, [*range(20), 24], {22, 23}, {20, 21}),
    ],
)
def test_every_format_gives_the_same_splits(paths, options, train, dev, test):
    corpora = [read(paths[name], **options) for name in PDTB_FORMATS]
    assert sections(corpora[0]) == {"train": set(train), "dev": dev, "test": test}
    assert len({corpus.digest for corpus in corpora}) == 1


def test_the_folds_test_each_section_once_but_22(paths):
    source = read_source(paths["pipe"], CorpusOptions())
    folds = [sections(build_corpus(source, CorpusOptions(protocol="cv", fold=fold))) for fold in range(1, 13)]
    assert sorted(section for fold in folds for section in fold["test"]) == [*range(22), 23, 24]
    assert all(sorted(section for part in fold.values() for section in part) == [*range(25)] for fold in folds)


def test_splitting_by_document_is_seeded_and_keeps_documents_whole(paths):
    def documents(seed):
        corpus = read(paths["pipe"], protocol="documents", split_seed=seed)
        return [{example.relation.doc for example in examples} for examples in corpus.splits.values()]

    assert documents(1) == documents(1) != documents(2)
    assert [len(part) for part in documents(1)] == [21, 2, 2]
    assert len(set().union(*documents(1))) == 25


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(
    "options", [{}, {"relation_types": ["all"]}, {"task": "temporal", "entrel_as_expansion": True}]
)
def test_every_record_is_kept_or_skipped(paths, name, options):
    statistics = corpus_statistics(read(paths[name], **options))
    kept = sum(split["total"] for split in statistics["splits"].values())
    assert kept + sum(statistics["skipped"].values()) == statistics["records"]
    assert kept == sum(sum(split["labels"].values()) for split in statistics["splits"].values())


def test_types_and_labels_follow_the_options(paths):
    relations = [relation for document in DOCUMENTS for relation in document.relations]
    chosen = [relation for relation in relations if relation.type in ("Implicit", "AltLex", "EntRel")]
    options = {"protocol": "whole", "relation_types": ["implicit,AltLex"], "entrel_as_expansion": True}

    def gold(task):
        return Counter(example.labels for example in read(paths["pipe"], task=task, **options).split("test"))

    tops = [
        tuple(dict.fromkeys(sense.split(".")[0] for sense in relation.senses or ["Expansion"])) for relation in chosen
    ]
    assert gold("4way") == Counter(tops)
    assert gold("Temporal") == Counter(("Temporal",) if "Temporal" in labels else ("Other",) for labels in tops)


def test_level2_has_the_releases_inventory(paths):
    assert all(len(read(paths[name], task="level2").task.labels) == 11 for name in PDTB_FORMATS)
    assert len(read("sample", task="level2").task.labels) == 14
    assert "EntRel" in read(paths["conll"], task="labels", relation_types=["Implicit", "EntRel"]).task.labels


def test_published_counts_stand_only_beside_their_protocol(paths):
    assert corpus_statistics(read(paths["pipe"]))["published"] == {"train": 12632, "dev": 1183, "test": 1046}
    assert corpus_statistics(read(paths["pipe"], protocol="lin"))["published"] == {}


def test_a_release_without_types_warns_and_cannot_choose(tmp_path):
    path = write_rels(
        DOCUMENTS, tmp_path, [name for name in RELS_COLUMNS if name not in ("u1_raw", "u2_raw", "rel_type")]
    )
    assert any("no relation types" in warning for warning in warnings_about(read(path)))
    with pytest.raises(InputError, match="does not give relation types"):
        read(path, relation_types=["Implicit"])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("pipe", {"protocol": "cv"}, "needs --fold"),
        ("pipe", {"protocol": "cv", "fold": 13}, "from 1 to 12"),
        ("pipe", {"fold": 3}, "belongs to --protocol cv"),
        ("pipe", {"protocol": "own"}, "names its splits"),
        ("pipe", {"task": "5way"}, "found '5way'"),
        ("pipe", {"relation_types": ["Implict"]}, "found 'implict'"),
        ("pipe", {"task": "level2", "entrel_as_expansion": True}, "no level-2 sense"),
        ("pipe", {"relation_types": ["NoRel"]}, "found none among 600"),
        ("conll", {"task": "level2"}, "11-way"),
    ],
)
def test_impossible_options_are_refused(paths, name, options, message):
    with pytest.raises(InputError, match=message):
        read(paths[name], **options)


def test_a_users_own_labels_in_any_case(tmp_path):
    write_rows(
        tmp_path / "Train.JSONL",
        [{"arg1": "a", "arg2": f"b{n}", "label": x} for n, x in enumerate(["NA", "yes", "yes", "Yes"])],
    )
    (tmp_path / "validation.csv").write_text("Sentence1;Sentence2;Label\nA;b0 !; YES\n")
    corpus = read(tmp_path)
    assert (corpus.task.name, corpus.task.labels) == ("labels", ("NA", "yes"))
    assert corpus.split("dev")[0].labels == ("yes",)
    assert warnings_about(corpus) == ["Pairs shared between train and dev: 1."]


@pytest.mark.parametrize(
    ("change", "message", "reason"),
    [
        ({"label": "Expnsion"}, "line 6: expected a label among .* found 'Expnsion'", "sense out of inventory"),
        ({"label": "Temporal;Expnsion"}, "line 6: expected a label among", "sense out of inventory"),
        (
            {"label": ["Temporal", "Expnsion"]},
            "line 6: expected a label among .* found 'Expnsion'",
            "sense out of inventory",
        ),
        ({"label": ""}, "line 6: expected a label among .* found none", "sense out of inventory"),
        ({"arg2": "  "}, "line 6: expected text in both arguments, found an empty arg2", "empty argument"),
    ],
)
def test_a_users_bad_row_stops_the_work_unless_skipped(tmp_path, change, message, reason):
    rows = make_rows(10, seed=0)
    rows[5] |= change
    path = write_rows(tmp_path / "pairs.jsonl", rows)
    with pytest.raises(InputError, match=message):
        read(path)
    assert corpus_statistics(read(path, skip_bad_rows=True))["skipped"] == {reason: 1}


def test_ambiguous_folders_are_refused(tmp_path):
    with pytest.raises(InputError, match="files named train, dev and test"):
        read(tmp_path)
    write_rows(tmp_path / "dev.jsonl", make_rows(2, seed=0) * 2)
    with pytest.raises(InputError, match=r"line 3: expected a new id, found '0-0', already used at .*line 1"):
        read(tmp_path)
    write_rows(tmp_path / "valid.json", [])
    with pytest.raises(InputError, match="expected one dev file"):
        read(tmp_path)


def test_gdtb_counts(corpora):
    statistics = corpus_statistics(read(corpora / "gdtb"))
    counts = {name: [split["total"], *split["labels"].values()] for name, split in statistics["splits"].items()}
    assert counts == {
        "train": [3347, 139, 898, 1690, 620],
        "dev": [556, 33, 172, 271, 80],
        "test": [571, 22, 155, 308, 86],
    }
    assert statistics["explicit"] == {"train": 5847, "dev": 905, "test": 914}


@pytest.mark.parametrize(
    ("name", "kept", "reason", "skipped"),
    [
        ("eng.pdtb.gum_dev", 556, "masked", 31),
        ("eng.pdtb.gum_test", 571, "masked", 41),
        ("por.pdtb.tedm_dev", 90, "sense out of inventory", 2),
    ],
)
def test_disrpt_counts(corpora, name, kept, reason, skipped):
    statistics = corpus_statistics(read(corpora / "disrpt" / f"{name}.rels"))
    assert (statistics["splits"][name.rpartition("_")[2]]["total"], statistics["skipped"][reason]) == (kept, skipped)


def test_a_talk_stays_in_one_split_in_every_language(corpora):
    corpus = read(corpora / "ted-mdb", protocol="documents")
    assert sum(len({example.relation.doc[:9] for example in examples}) for examples in corpus.splits.values()) == 6
