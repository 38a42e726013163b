"""What is peculiar to DISRPT and to CoNLL."""

import json

import pytest

from dataset_scripts.errors import InputError
from dataset_scripts.readers import read_relations
from tests.made_up_corpus import RELS_COLUMNS, make_corpus, write_conll

ROW = dict.fromkeys(RELS_COLUMNS, "x") | {
    "doc": "GUM_news_x",
    "unit1_toks": "1-2,5",
    "unit2_toks": "6-8",
    "unit1_txt": '" The <*> mill',
    "unit2_txt": "it was late",
    "s1_toks": "1-8",
    "s2_toks": "1-8",
    "dir": "1>2",
    "rel_type": "implicit",
    "orig_label": "contingency.cause.reason;temporal.synchronous",
    "label": "causal",
}
BOTH_SENSES = ("Contingency.Cause.Reason", "Temporal.Synchronous")
GDTB_COLUMNS = [column for column in RELS_COLUMNS if not column.endswith("_raw")]


def write_rows(file, rows, columns=RELS_COLUMNS, header=None):
    lines = [header or columns, *([row[column] for column in columns] for row in rows)]
    file.write_text("".join("\t".join(line) + "\n" for line in lines))
    return file


@pytest.mark.parametrize(
    ("columns", "relation_type", "senses"),
    [
        pytest.param(RELS_COLUMNS, "Implicit", BOTH_SENSES, id="2024"),
        pytest.param(RELS_COLUMNS[::-1], "Implicit", BOTH_SENSES, id="another order"),
        pytest.param(GDTB_COLUMNS, "Implicit", BOTH_SENSES, id="GDTB"),
        pytest.param([*GDTB_COLUMNS[:10], "orig_label", "label"], "", BOTH_SENSES, id="2023"),
        pytest.param([*GDTB_COLUMNS[:10], "label"], "", ("causal",), id="2021"),
    ],
)
def test_every_release_is_read_in_text_order_with_literal_quotes(tmp_path, columns, relation_type, senses):
    [relation] = read_relations(write_rows(tmp_path / "eng.pdtb.x_dev.rels", [ROW], columns), "disrpt")
    assert (relation.id, relation.arg1, relation.arg2) == ("GUM_news_x:1-2+5-5:6-8", '" The mill', "it was late")
    assert (relation.type, relation.senses, relation.own_labels) == (relation_type, senses, ("causal",))
    assert (relation.split, relation.genre, relation.scope) == ("dev", "news", "within")


def test_masked_rows_may_be_wider_than_gdtbs_header(tmp_path):
    (tmp_path / "splits.md").write_text("## train\n  * GUM_reddit_test\n")
    masked = ROW | {"unit1_txt": "_ ___ <*> ____", "unit2_txt": "__ ___"}
    [relation] = read_relations(write_rows(tmp_path / "GUM_reddit_test.rels", [masked], header=GDTB_COLUMNS), "disrpt")
    assert (relation.skip, relation.type, relation.split) == ("masked", "Implicit", "train")


def test_a_corpus_without_types_and_units_over_two_sentences(tmp_path):
    row = ROW | {"rel_type": "unknown", "s1_toks": "1-4,5-8", "s2_toks": "1-4,5-8"}
    [relation] = read_relations(write_rows(tmp_path / "x.rels", [row]), "disrpt")
    assert (relation.type, relation.scope, relation.split) == ("", "between", None)


def test_several_corpora_in_one_folder_are_listed(tmp_path):
    for name in ("eng.pdtb.a_dev", "eng.pdtb.a_test", "por.pdtb.b_dev"):
        write_rows(tmp_path / f"{name}.rels", [ROW])
    with pytest.raises(InputError, match=r"expected one corpus, found 2 \(eng\.pdtb\.a, por\.pdtb\.b\)"):
        read_relations(tmp_path, "disrpt")


def test_a_last_label_cut_short_is_reported(tmp_path):
    file = write_rows(tmp_path / "x.rels", [ROW, ROW])
    file.write_text(file.read_text()[:-3])
    with pytest.raises(InputError, match="line 3: expected a whole label, found the file ending in 'caus'"):
        read_relations(file, "disrpt")


@pytest.fixture
def conll_file(tmp_path):
    return write_conll(make_corpus(1), tmp_path) / "conll16st-en-train/relations.json"


@pytest.mark.parametrize(
    ("name", "split"),
    [
        ("conll16st-en-03-29-16-blind-test/relations.json", "test2"),
        ("en.test/relations.json", "test"),
        ("conll15-st-03-04-15-dev/pdtb-data.json", "dev"),
        ("data/train_relations.json", "train"),
        ("latest/relations.json", None),
    ],
)
def test_conll_splits_come_from_names(tmp_path, conll_file, name, split):
    (tmp_path / name).parent.mkdir()
    conll_file.rename(tmp_path / name)
    assert read_relations(tmp_path, "conll")[0].split == split


def test_the_other_files_of_a_conll_release_take_nothing_from_its_splits(tmp_path, conll_file):
    conll_file.with_name("relations-no-senses.json").write_text(conll_file.read_text())
    conll_file.with_name("parses.json").write_text('{"wsj_0000": {"sentences": []}}')
    (tmp_path / "a-trial").mkdir()
    (tmp_path / "a-trial/relations.json").write_text(conll_file.read_text())
    assert [(r.split, r.skip) for r in read_relations(tmp_path, "conll")] == [("train", None), (None, "duplicate")]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"Sense": "Expansion"}, "expected a list in Sense, found 'Expansion'"),
        ({"Sense": [1]}, "expected a list of names in Sense"),
        ({"DocID": None}, "expected text in DocID, found nothing"),
        ({"Arg1": {"RawText": "a", "CharacterSpanList": [[1]]}}, "expected pairs of offsets"),
        ({"Connective": {"TokenList": [4]}}, "expected five numbers for each token"),
        ({"Extra": json.loads("[" * 32 + "]" * 32)}, "expected JSON nested at most 32 deep"),
    ],
)
def test_a_wrong_conll_field_is_reported(conll_file, change, message):
    conll_file.write_text(json.dumps(json.loads(conll_file.read_text()) | change))
    with pytest.raises(InputError, match=f"line 1: {message}"):
        read_relations(conll_file, "conll")


def test_only_brackets_outside_strings_nest(conll_file):
    record = json.loads(conll_file.read_text()) | {"Note": '\\"' + "[" * 99, "Extra": json.loads("[" * 31 + "]" * 31)}
    conll_file.write_text(json.dumps(record))
    assert len(read_relations(conll_file, "conll")) == 1
    for endless in ("[" * 100_000, "[[1]," * 100_000):
        conll_file.write_text(endless)
        with pytest.raises(InputError, match="nested at most 32 deep"):
            read_relations(conll_file, "conll")
