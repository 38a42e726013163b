import re

import pytest

from dataset_scripts.errors import InputError
from dataset_scripts.readers import detect_format, read_relations
from tests.made_up_corpus import RELS_COLUMNS

TEXT = "The café shut.\nNobody came."


def line(arg1="0..13", arg2="15..26", senses=("Contingency.Cause.Reason",), adjudication="", provenance="", width=34):
    cells = {0: "Implicit", 7: "because", 14: arg1, 20: arg2, 27: adjudication, 32: provenance}
    cells |= dict(zip((8, 9, 11, 12), senses, strict=False))
    return "|".join(cells.get(index, "") for index in range(width))


def write(folder, lines, raw=TEXT, name="talk.txt", layout="ann/01"):
    for place, content in ((layout, "\n".join(lines)), (re.sub("^(ann|gold)", "raw", layout), raw)):
        (folder / place).mkdir(parents=True, exist_ok=True)
        (folder / place / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read(folder):
    return read_relations(folder, "standoff")


@pytest.mark.parametrize("layout", ["ann/01", "gold/00", "ann"])
def test_a_line_gives_a_record(tmp_path, layout):
    senses = ("contingency.cause", "Expansion", "Temporal.Synchronous", "Expansion")
    [relation] = read(write(tmp_path, [line("9..13;0..3", senses=senses, width=41)], layout=layout))
    assert (relation.id, relation.arg1, relation.arg2) == ("talk:0-3+9-13:15-26", "The shut", "Nobody came")
    assert relation.senses == ("Contingency.Cause", "Expansion", "Temporal.Synchronous")
    assert (relation.connective, relation.section, relation.genre, relation.split) == ("because", None, None, None)


def test_a_byte_order_mark_counts_and_a_carriage_return_does_not(tmp_path):
    [relation] = read(write(tmp_path, [line("0..14", "16..27")], "\ufeff" + TEXT.replace("\n", "\r\n")))
    assert (relation.arg1, relation.arg2) == ("The café shut", "Nobody came")


@pytest.mark.parametrize(
    ("raw", "step", "spans"),
    [
        pytest.param("cafés shut\n" * 12, 11, (0, 4, 6, 9), id="inclusive ends"),
        pytest.param("\ufeff" + "cafés shut\n" * 12, 11, (0, 5, 6, 10), id="a byte order mark was added"),
        pytest.param("cafés shut\n" * 12, 11, (1, 6, 7, 11), id="a byte order mark was removed"),
        pytest.param("cafés shut\r\n" * 12, 12, (0, 5, 6, 10), id="carriage returns count"),
        pytest.param("cafés shut\n" * 12, 12, (0, 6, 7, 11), id="bytes"),
    ],
)
def test_word_boundaries_show_another_way_of_counting(tmp_path, raw, step, spans):
    shifted = ([n * step + offset for offset in spans] for n in range(11))
    lines = [line(f"{start1}..{end1}", f"{start2}..{end2}") for start1, end1, start2, end2 in shifted]
    assert {(r.arg1, r.arg2) for r in read(write(tmp_path, lines, raw))} == {("cafés", "shut")}


def test_an_edited_raw_file_is_refused(tmp_path):
    lines = [line(f"{n}..{n + 5}", f"{n + 6}..{n + 10}") for n in range(0, 110, 11)]
    with pytest.raises(InputError, match="expected the text that was annotated, found 20 of 20"):
        read(write(tmp_path, lines, "Hm " + "mills shut\n" * 11))


def test_unusable_lines_are_given_with_their_reason(tmp_path):
    rejected = line(senses=["Temporal"], adjudication="Rejected")
    lines = [rejected, line(), line(arg2=""), line("0..999", adjudication="Rejected")]
    relations = read(write(tmp_path, lines))
    assert [relation.skip for relation in relations] == ["rejected", None, "empty argument", "rejected"]
    assert (relations[1].id, relations[1].senses) == ("talk:0-13:15-26", ("Contingency.Cause.Reason",))
    assert read(write(tmp_path, [line()], re.sub(r"\S", "_", TEXT)))[0].skip == "masked"


def test_documents_of_one_name_in_two_folders_stay_apart(tmp_path):
    write(tmp_path / "one", [line()])
    write(tmp_path / "two", [line()], TEXT.upper())
    assert [(r.id, r.skip) for r in read(tmp_path)] == [("talk:0-13:15-26", None), ("talk:0-13:15-26:2", None)]


def test_gum_gives_split_genre_and_scope_from_any_depth(tmp_path):
    (tmp_path / "splits.md").write_text("# Splits\n\n## dev\n\n  * GUM_bio_x\n\n## test2\n\n  * GENTLE_poetry_y\n")
    standoff = tmp_path / "rst/gdtb/pdtb"
    lines = [line(provenance="GDTB::x:5;_;1-3;5-6"), line("0..3", "4..13", provenance="GDTB::x:2;_;1;2-3")]
    for name in ("GUM_bio_x", "GENTLE_poetry_y"):
        write(standoff, lines, name=name, layout="gold/00")
    rows = [RELS_COLUMNS, *([*"xxxxxxx", "1-4", second, *"xxxxxx"] for second in ("5-7", "1-4"))]
    (tmp_path / "rst/gdtb/disrpt").mkdir()
    (tmp_path / "rst/gdtb/disrpt/GUM_bio_x.rels").write_text("".join("\t".join(row) + "\n" for row in rows))

    for path in (tmp_path, standoff.parent, standoff, standoff / "gold", standoff / "gold/00"):
        assert detect_format(path) == "standoff"
        assert [(r.split, r.genre, r.scope) for r in read(path)] == [
            *[("test2", "poetry", None)] * 2,
            ("dev", "bio", "between"),
            ("dev", "bio", "within"),
        ]


def test_two_corpora_in_one_folder_are_refused(tmp_path):
    write(tmp_path / "one", [line()], name="wsj_0001")
    write(tmp_path / "two", [line()], name="GUM_bio_x")
    with pytest.raises(InputError, match=r"expected one corpus, found 2 \(GDTB, PDTB\)"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("bad_line", "raw", "message"),
    [
        (line(arg2="15..99"), TEXT, r"line 2: expected a span within the 27 characters of .*, found 15\.\.99"),
        (line(arg2="26..15"), TEXT, "line 2: expected spans such as"),
        (line(width=30), TEXT, "line 2: expected 34 fields separated by \\|, found 30"),
        (line().replace("Implicit", "Implied"), TEXT, "line 2: expected a relation type .*, found 'Implied'"),
        (line(), TEXT.encode() + b"\xc3", "expected UTF-8 text, found a broken character"),
    ],
)
def test_damage_is_reported(tmp_path, bad_line, raw, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path, [line(), bad_line], raw))


def test_a_missing_raw_file_is_reported(tmp_path):
    write(tmp_path, [line()], name="other.txt")
    (write(tmp_path, [line()]) / "raw/01/talk.txt").unlink()
    with pytest.raises(InputError, match=r"talk\.txt: expected its text at raw"):
        read(tmp_path)
