import io
import os
import subprocess
import sys
from itertools import islice
from types import SimpleNamespace

import pytest

from dataset_scripts.errors import InputError
from dataset_scripts.limits import MAX_ARGUMENT_CHARACTERS, MAX_LINE_CHARACTERS
from dataset_scripts.tables import read_table

RECORDS = [
    {"id": "007", "arg1": "It rained, hard.", "arg2": "NA", "label": "Contingency", "Relation Type": "Implicit"},
    {"id": "b", "arg1": '"Stop," she said.', "arg2": "null", "label": "None", "Relation Type": "AltLex"},
]


class Pipe(io.RawIOBase):
    """Gives `opening`, then `repeated` for ever, and fails if asked for more than any reader should need."""

    def __init__(self, opening, repeated=b"", most=100_000):
        self.waiting, self.repeated, self.left = io.BytesIO(opening), repeated, most

    def readable(self):
        return True

    def readinto(self, buffer):
        if not (size := self.waiting.readinto(buffer)):
            self.waiting = io.BytesIO(self.repeated * 1000)
            size = self.waiting.readinto(buffer)
        self.left -= size
        assert self.left > 0
        return size


@pytest.fixture
def piped(monkeypatch):
    def piped(*content):
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BufferedReader(Pipe(*content))))
        return read_table("-", ["arg1", "arg2"])

    return piped


@pytest.mark.parametrize("name", ["pairs", "pairs.CSV ", "pairs.json", "pairs.xlsx"])
def test_content_decides_the_format(read, encode, name):
    first, second = read(encode(RECORDS), name=name)
    assert [first.columns, second.columns] == RECORDS
    assert (first.number, first.id, first.arg1, first.arg2) == (1, "007", "It rained, hard.", "NA")
    assert (second.number, second.label, second.labels) == (2, "None", ("None",))
    assert second.get("doc", "relation_type") == "AltLex"
    assert second.get("doc") == ""


def test_every_format_comes_through_a_pipe(piped, encode):
    rows = list(piped(encode(RECORDS)))
    assert [row.columns for row in rows] == RECORDS
    assert rows[0].origin.startswith("standard input, ")


@pytest.mark.parametrize(
    "opening, repeated",
    [
        (b"arg1,arg2\n", b"a,b\n"),
        (b"arg1\targ2\n", b"a\tb\n"),
        (b"", b'{"arg1": "a", "arg2": "b"}\n'),
        (b"[\n", b'{"arg1": "a", "arg2": "b"},\n'),
    ],
)
def test_rows_come_before_the_input_ends(piped, opening, repeated):
    assert [row.arg2 for row in islice(piped(opening, repeated), 3)] == ["b"] * 3


@pytest.mark.parametrize("opening", [b"", b"arg1,arg2\na,", b'{"arg1": "', b'[{"arg1": "'])
def test_an_endless_line_is_refused(piped, opening):
    with pytest.raises(InputError, match="at most 10,000,000 characters"):
        list(piped(opening, b"x" * 100, 3 * MAX_LINE_CHARACTERS))


def test_argument_length(pairs, refusal):
    longest = "x" * MAX_ARGUMENT_CHARACTERS
    assert pairs(f"arg1,arg2,document\n{longest},b,{longest * 2}\n") == [(longest, "b")]
    assert "line 2: expected an argument of at most" in refusal(f"arg1,arg2\na,{longest}x\n")


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n\r\n", "is empty"),
        (bytes(range(256)), "binary data"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old .xls"),
        (b"\x1f\x8b\x08\x00", "gzip"),
        (b"PAR1 and no more", "damaged"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
)
def test_files_that_hold_no_table(refusal, content, cause):
    assert cause in refusal(content)


@pytest.mark.parametrize("name, cause", [("absent.csv", "there is none"), ("", "a folder"), ("x" * 300, "cannot")])
def test_paths_that_are_no_file(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        list(read_table(tmp_path / name, ["arg1", "arg2"]))


def test_import_loads_no_heavy_library():
    check = "import sys, dataset_scripts.tables; assert not {'pyarrow', 'openpyxl'} & set(sys.modules)"
    subprocess.run(
        [sys.executable, "-c", check], check=True, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    )
