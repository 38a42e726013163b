import bz2
import gzip
import lzma

import pytest

from dataset_scripts.errors import InputError
from dataset_scripts.mining.files import read_lines, walk
from dataset_scripts.mining.paragraphs import MAX_PARAGRAPH_CHARACTERS, split_paragraphs
from dataset_scripts.mining.sentences import split_sentences

TEXT = """MILL NEWS
Mr. Okoro paid $3.5 million for the café on Jan. 5, and
Acme Corp. sold its barge. "It is late. Shall we go?" she
asked.
    An indented line opens a paragraph.

- A list has items
- Each stands alone
"""
PARAGRAPHS = [
    ["MILL NEWS"],
    [
        "Mr. Okoro paid $3.5 million for the café on Jan. 5, and Acme Corp. sold its barge.",
        '"It is late.',
        'Shall we go?" she asked.',
    ],
    ["An indented line opens a paragraph."],
    ["- A list has items"],
    ["- Each stands alone"],
]


def read(path):
    return [[" ".join(s.text.split()) for s in split_sentences(p)] for p in split_paragraphs(read_lines(path))]


@pytest.mark.parametrize(
    "content",
    [
        *(TEXT.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(TEXT.replace("\n", end).encode() for end in ("\r\n", "\r")),
        *(module.compress(TEXT.encode()) for module in (gzip, bz2, lzma)),
    ],
    ids=["utf-8", "bom", "utf-16", "cp1252", "crlf", "cr", "gzip", "bzip2", "xz"],
)
def test_text_is_read_alike_however_it_was_saved(content, tmp_path):
    (tmp_path / "text").write_bytes(content)
    assert read(tmp_path / "text") == PARAGRAPHS


def test_sentences_know_their_places():
    text = TEXT.replace("\n", "\r\n")
    sentences = [s for paragraph in split_paragraphs(text.splitlines(True)) for s in split_sentences(paragraph)]
    assert [text[s.start : s.start + len(s.text)] for s in sentences] == [s.text for s in sentences]
    assert [s.line for s in sentences] == [1, 2, 3, 3, 5, 7, 8]


def test_lines_of_one_sentence_run_on_and_long_lines_of_several_are_paragraphs(tmp_path):
    several = "The river froze at the weir. " * 6
    (tmp_path / "text").write_text(f"It froze.\nThe mill by the weir closed for the winter.\n{several}\n{several}\n")
    assert [len(paragraph) for paragraph in read(tmp_path / "text")] == [2, 6, 6]


def test_one_giant_line_comes_in_bounded_parts_with_no_sentence_cut(tmp_path):
    (tmp_path / "text").write_text("The river froze at the weir. " * 6000)
    assert max(len(p.text) for p in split_paragraphs(read_lines(tmp_path / "text"))) <= MAX_PARAGRAPH_CHARACTERS
    assert [s for paragraph in read(tmp_path / "text") for s in paragraph] == ["The river froze at the weir."] * 6000


@pytest.mark.parametrize("content", [b"", b" \n\n\t\n"])
def test_an_empty_file_has_no_paragraphs(content, tmp_path):
    (tmp_path / "text").write_bytes(content)
    assert read(tmp_path / "text") == []


@pytest.mark.parametrize(
    "content", [b"PK\3\4\0\0", *(module.compress(TEXT.encode())[:-9] for module in (gzip, bz2, lzma))], ids=range(4)
)
def test_a_damaged_file_is_named(content, tmp_path):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(InputError, match="bad: expected text"):
        read(tmp_path / "bad")


def test_folders_are_walked_in_order_without_hidden_files_loops_or_the_output(tmp_path):
    for name in ("b.txt", "a/2.txt", "a/1.txt", ".git/config", "b.txt~", "pool/pairs.jsonl"):
        (tmp_path / "news" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "news" / name).touch()
    (tmp_path / "news/a/loop").symlink_to(tmp_path / "news")
    names = [name for _, name in walk([tmp_path / "news"], tmp_path / "news/pool")]
    assert names == ["news/a/1.txt", "news/a/2.txt", "news/b.txt"]
