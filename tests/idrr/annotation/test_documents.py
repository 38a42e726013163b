import bz2
import csv
import gzip
import io
import json
import lzma

import pyarrow
import pyarrow.parquet
import pytest
from openpyxl import Workbook

from idrr import InputError
from idrr.annotation.documents import Inputs

TEXT = '  Zoë’s mill shut 😀.\r\nIt was "old", and\tdamp.\r\n\r\nWe \ufeffleft. We walked. '
LONG = "The ferry sank. " * 10_000
ROWS = [{"id": "a", "text": TEXT}, {"id": "b", "text": ""}, {"id": "c", "text": LONG}]


def read(*paths, **options):
    return [(document.id, "".join(document.lines)) for document in Inputs.of(paths, **options)]


def written(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def delimited(delimiter):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([("id", "text"), *(row.values() for row in ROWS)])
    return stream.getvalue().encode()


def parquet():
    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), stream)
    return stream.getvalue()


JSON_LINES = "".join(json.dumps(row) + "\n" for row in ROWS).encode()
TABLES = {
    "a.csv": delimited(","),
    "a.tsv": delimited("\t"),
    "excel.txt": delimited("\t").decode().encode("utf-16"),
    "a.jsonl.gz": gzip.compress(JSON_LINES),
    "a.json": json.dumps(ROWS, indent=2).encode(),
    "a.parquet": parquet(),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_a_file_arrives_unchanged_but_for_its_first_mark(tmp_path, encoding, pack):
    path = written(tmp_path / "a.txt", pack((TEXT * 100).encode(encoding)))
    assert read(path) == [(str(path), TEXT * 100)]


@pytest.mark.parametrize("name", TABLES)
def test_cells_arrive_unchanged_from_a_file_or_a_pipe(tmp_path, monkeypatch, name):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TABLES[name])))
    assert read(written(tmp_path / name, TABLES[name])) == read("-") == [tuple(row.values()) for row in ROWS]


def test_a_workbook_with_its_own_column_names(tmp_path, caplog):
    book = Workbook()
    for row in (["Story", "Key"], [" It rained.\nWe left.", 7], ["#REF!", 8], ["We ran.", None]):
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    assert read(path, text_column="story", id_column="key") == [
        ("7", " It rained.\nWe left."),
        (f"{path}:3", "We ran."),
    ]
    assert "row 3: expected a text, found '#REF!'" in caplog.text
    with pytest.raises(InputError, match="--text_column"):
        read(path)


@pytest.mark.parametrize(
    ("name", "content", "bad_lines"),
    [
        ("a.csv", 'id,text\n1,One.\0\n2,too,many\n3,"never closed\n4,Four.\n5,"Five, too."\n', [3, 4]),
        ("a.tsv", 'id\ttext\n1\t"One," he said.\n2\ttoo\tmany\n3\n4\t"Four.\n5\tFive."x\n', [3, 4]),
        (
            "a.jsonl",
            '{"id": 0, "te\n{"id": 1, "text": "One."}\n{"id": 2, "text": null}\n[]\n'
            '{"id": 4, "text": "Four."}\n{"id": 5, "text": "Five."}',
            [1, 3, 4],
        ),
    ],
)
def test_a_bad_row_is_named_and_costs_no_other(tmp_path, caplog, name, content, bad_lines):
    assert [name for name, _ in read(written(tmp_path / name, content))] == ["1", "4", "5"]
    assert [int(message.split("line ")[1].split(":")[0]) for message in caplog.messages] == bad_lines


def test_a_bad_file_is_named_and_gives_nothing(tmp_path, caplog):
    bad = [
        written(tmp_path / "a.png", b"\x89PNG\0\0"),
        written(tmp_path / "b.txt.gz", gzip.compress(b"It rained. We left.\n" * 5000)[:-9]),
        written(tmp_path / "c.csv", "name,size\nx,1\n"),
        written(tmp_path / "c.jsonl", '{"arg1": "x"}\n' * 3),
        written(tmp_path / "d.pdf", "%PDF-1.4\n"),
    ]
    good = [written(tmp_path / "e.txt", ""), written(tmp_path / "f.txt", "Words, text, and more.\n")]
    assert [name for name, _ in read(tmp_path)] == list(map(str, good))
    assert all(str(path) in message for path, message in zip(bad, caplog.messages, strict=True))
    with pytest.raises(InputError, match="every file or row was skipped"):
        read(*bad)
