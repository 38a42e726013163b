"""One made-up corpus through every format: whole, saved in other ways, cut short and damaged."""

import re
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset_scripts.errors import InputError
from dataset_scripts.readers import detect_format, read_relations
from dataset_scripts.records import RELATION_TYPES
from tests.made_up_corpus import IMPLICIT_CONNECTIVES, WRITERS, make_corpus, split_of, text_of

every_format = pytest.mark.parametrize("format", WRITERS)


@contextmanager
def written(documents, format):
    with TemporaryDirectory() as folder:
        yield WRITERS[format](documents, Path(folder))


def read_back(documents, format):
    with written(documents, format) as path:
        assert detect_format(path) == format
        return read_relations(path, format)


def files_of(path):
    return [path] if path.is_file() else sorted(file for file in path.rglob("*") if file.is_file())


def expected_record(document, relation, format):
    in_arguments = format == "disrpt" and relation.type == "Explicit"
    within = relation.arg1[0].sentence == relation.arg2[0].sentence
    return {
        "doc": document.name,
        "type": relation.type,
        "arg1": text_of(relation.arg1),
        "arg2": text_of(relation.signal + relation.arg2 if in_arguments else relation.arg2),
        "senses": relation.senses or (("EntRel",) if format == "conll" else ()),
        "connective": "" if format == "disrpt" else relation.connective,
        "connective_in_arguments": in_arguments,
        "split": split_of(document) if format in ("disrpt", "conll") else None,
        "section": document.section,
        "scope": None if format == "standoff" else "within" if within else "between",
        "skip": None,
    }


@every_format
@given(size=st.integers(1, 30), seed=st.integers(0, 1000))
def test_what_was_written_is_read(format, size, seed):
    documents = make_corpus(size, seed)
    absent = {"disrpt": ("EntRel", "NoRel"), "conll": ("NoRel",)}.get(format, ())
    expected = [expected_record(d, r, format) for d in documents for r in d.relations if r.type not in absent]
    relations = sorted(read_back(documents, format), key=lambda relation: relation.doc)
    assert [{name: getattr(relation, name) for name in expected[0]} for relation in relations] == expected
    assert len({relation.id for relation in relations}) == len(relations)
    assert not any(word in r.arg1 + r.arg2 for r in relations for word in IMPLICIT_CONNECTIVES)


def test_the_formats_of_pdtb_give_identical_records():
    documents = make_corpus(300)
    relations = read_back(documents, "pdtb")
    assert read_back(documents, "pipe") == read_back(documents, "pdtb2csv") == relations
    assert read_back(documents, "standoff") == [replace(relation, scope=None) for relation in relations]
    assert {r.id for r in read_back(documents, "conll")} == {r.id for r in relations if r.type != "NoRel"}
    assert {relation.section for relation in relations} == set(range(25))
    assert any("é" in r.arg1 and "+" in r.id for r in relations)
    assert {len(relation.senses) for relation in relations} == {0, 1, 2}


def test_standoff_holds_every_type():
    assert tuple(r.type for r in read_back(make_corpus(7, types=RELATION_TYPES), "standoff")) == RELATION_TYPES


@every_format
def test_ids_do_not_depend_on_senses_or_on_the_order_of_lines(format):
    [document] = make_corpus(1)
    [implicit] = document.relations
    altlex = replace(implicit, type="AltLex", signal=implicit.arg2[:1])
    document.relations = [implicit, altlex]
    ids = {relation.type: relation.id for relation in read_back([document], format)}
    assert ids["AltLex"] == ids["Implicit"] + ":2"
    document.relations = [altlex, replace(implicit, senses=("Temporal.Asynchronous",))]
    assert {relation.type: relation.id for relation in read_back([document], format)} == ids


@every_format
def test_lines_on_the_same_spans_merge_their_senses(format):
    [document] = make_corpus(1)
    senses = [("Expansion.List",), ("Comparison.Contrast", "Expansion.List")]
    document.relations = [replace(document.relations[0], senses=each) for each in senses]
    first, second = read_back([document], format)
    assert (first.senses, first.skip) == (("Expansion.List", "Comparison.Contrast"), None)
    assert (second.id, second.skip) == (first.id + ":2", "duplicate")


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "no last line break": lambda text: text.rstrip("\r\n").encode(),
}


@every_format
@pytest.mark.parametrize("way", SAVED_AS)
def test_another_way_of_saving_changes_nothing(format, way):
    with written(make_corpus(30), format) as path:
        expected = read_relations(path, format)
        for file in files_of(path):
            if "raw" not in file.parts:
                text = file.read_text(encoding="utf-8" if format == "disrpt" else "latin-1")
                file.write_bytes(SAVED_AS[way](text))
        assert detect_format(path) == format
        assert read_relations(path, format) == expected


def outcome(path, format):
    """The records, or None after a message that names a file and says what was expected and found."""
    try:
        return read_relations(path, format)
    except InputError as error:
        assert re.match(rf"{re.escape(str(path.resolve()))}.*: expected .*, found .*\. \w", str(error), re.DOTALL)
        return None


def one_document():
    return make_corpus(100)[:1]


@every_format
def test_a_file_cut_short_gives_its_whole_records_or_a_message(format):
    documents = one_document()
    documents[0].relations = documents[0].relations[:2]
    with written(documents, format) as path:
        whole = read_relations(path, format)
        file = files_of(path)[0]
        content = file.read_bytes()
        for length in [*range(0, len(content), 13), len(content) - 2]:
            if format == "disrpt" and content[length : length + 1] == b".":
                continue  # What is left of the label is a valid one, which only earlier rows could show to be cut.
            file.write_bytes(content[:length])
            relations = outcome(path, format)
            if relations is not None:
                assert relations == whole[: len(relations)]
                # A record may be missing only where the cut is at a line break, and so leaves no trace.
                assert len(relations) == len(whole) or set(content[length - 1 : length + 1]) & set(b"\r\n")


@every_format
@given(data=st.data())
def test_damage_gives_every_record_or_a_message(format, data):
    with written(one_document(), format) as path:
        count = len(read_relations(path, format))
        file = data.draw(st.sampled_from(files_of(path)))
        content = file.read_bytes()
        start = data.draw(st.integers(0, 1000)) * len(content) // 1000
        noise = data.draw(st.binary(max_size=3) | st.sampled_from([b"\n", b"|", b"\t", b'"', b"[", b"9" * 5000]))
        file.write_bytes(content[:start] + noise + content[start + data.draw(st.integers(0, 8)) :])
        relations = outcome(path, format)
        assert relations is None or len(relations) == count


@every_format
def test_limits_are_applied(format, monkeypatch):
    with written(one_document(), format) as path:
        monkeypatch.setattr("dataset_scripts.limits.MAX_ARGUMENT_CHARACTERS", 10)
        with pytest.raises(InputError, match=r"line \d+: expected an argument of at most 10 characters"):
            read_relations(path, format)
        monkeypatch.setattr("dataset_scripts.readers.text.MAX_LINE_CHARACTERS", 20)
        with pytest.raises(InputError, match="line 1: expected a line of at most 20 characters"):
            read_relations(path, format)
