import pytest

from dataset_scripts.errors import InputError
from dataset_scripts.readers import detect_format, read_relations
from tests.made_up_corpus import WRITERS, make_corpus, write_conll, write_pdtb2csv, write_rels, write_standoff


@pytest.mark.parametrize("format", WRITERS)
def test_a_corpus_is_found_from_above_and_as_one_file_in_capitals(tmp_path, format):
    WRITERS[format](make_corpus(1), tmp_path / "LDC" / "data")
    (tmp_path / "train.py").write_text("")
    assert detect_format(tmp_path) == format
    assert len(read_relations(tmp_path, format)) == 1
    file = min(file for file in (tmp_path / "LDC").rglob("*") if file.is_file())
    file = file.rename(file.with_suffix(file.suffix.upper()))
    assert detect_format(file) == format
    assert [relation.doc for relation in read_relations(file, format)] == ["wsj_0000"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("train.csv", "Relation,Section,FileNumber,arg1,arg2\nImplicit,1,2,a,b\n"),
        ("train.json", '[{"Arg1": "a", "Arg2": "b", "Sense": ["Expansion"], "DocID": "x"}]'),
        ("pairs.jsonl", '{"arg1": "a", "arg2": "b", "label": "Expansion"}\n'),
        ("relations.json", '{"arg1": "a", "arg2": "b", "label": "Expansion"}\n'),
        ("gold/test.txt", "arg1|arg2|label\na|b|Expansion\n"),
    ],
)
def test_a_users_table_is_no_corpus(tmp_path, name, content):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(content)
    assert detect_format(tmp_path / name) is None
    assert detect_format(tmp_path) is None


def test_a_users_tables_win_over_a_corpus_below_them(tmp_path):
    write_standoff(make_corpus(1), tmp_path / "source")
    (tmp_path / "Train.CSV").write_text("arg1,arg2,label\n")
    assert detect_format(tmp_path) is None


def test_renamed_files_are_known_by_their_content(tmp_path):
    assert detect_format(write_pdtb2csv(make_corpus(1), tmp_path).rename(tmp_path / "all.csv")) == "pdtb2csv"
    next(write_conll(make_corpus(1), tmp_path / "conll").glob("*/*.json")).rename(tmp_path / "conll" / "dev.json")
    assert detect_format(tmp_path / "conll") == "conll"
    assert read_relations(tmp_path / "conll", "conll")[0].split == "dev"


def test_standoff_wins_over_rels_unless_told_otherwise(tmp_path):
    write_rels(make_corpus(8), tmp_path / "a")
    write_standoff(make_corpus(8), tmp_path / "b")
    assert detect_format(tmp_path) == "standoff"
    assert len(read_relations(tmp_path, "disrpt")) == 6


def test_files_of_other_tools_and_loops_of_links_are_passed_over(tmp_path):
    write_rels(make_corpus(1), tmp_path)
    (tmp_path / "._eng.pdtb.madeup_train.rels").write_bytes(b"\0\5")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert len(read_relations(tmp_path, "disrpt")) == 1


def test_the_search_is_bounded(tmp_path, monkeypatch):
    write_rels(make_corpus(1), tmp_path.joinpath(*"abcdefg"))
    assert detect_format(tmp_path) is None
    assert detect_format(tmp_path / "a") == "disrpt"
    monkeypatch.setattr("dataset_scripts.readers.folders.MAX_FOLDER_ENTRIES", 3)
    with pytest.raises(InputError, match="at most 3 files"):
        detect_format(tmp_path)


@pytest.mark.parametrize(
    ("name", "format", "message"),
    [
        ("absent", "pipe", "found no such file or folder"),
        (".", "pipe", r"expected \.pipe files, found none"),
        ("empty.pdtb", "pdtb", "expected at least one relation"),
        ("empty.pdtb", "xml", "Expected a corpus format"),
    ],
)
def test_nothing_to_read_is_reported(tmp_path, name, format, message):
    (tmp_path / "empty.pdtb").touch()
    with pytest.raises(InputError, match=message):
        read_relations(tmp_path / name, format)
