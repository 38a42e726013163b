import csv
import io
import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from dataset_scripts.errors import InputError
from dataset_scripts.options import TableOptions
from dataset_scripts.tables import read_table


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Save text or bytes as a file, and read its rows."""
    folder = tmp_path_factory.mktemp("tables")

    def read(content, required=("arg1", "arg2"), name="pairs", **options):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_table(path, required, TableOptions(**options)))

    return read


@pytest.fixture(scope="session")
def pairs(read):
    return lambda content, **options: [(row.arg1, row.arg2) for row in read(content, **options)]


@pytest.fixture(scope="session")
def refusal(read):
    def refusal(content, *required, **options):
        with pytest.raises(InputError) as caught:
            read(content, *required, **options)
        return str(caught.value)

    return refusal


@pytest.fixture(scope="session")
def workbook():
    def workbook(edit=lambda book: None, **sheets):
        book, stream = openpyxl.Workbook(), io.BytesIO()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        edit(book)
        book.save(stream)
        return stream.getvalue()

    return workbook


@pytest.fixture(scope="session")
def parquet():
    def parquet(records, metadata=None):
        stream = io.BytesIO()
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records, metadata=metadata), stream)
        return stream.getvalue()

    return parquet


@pytest.fixture(scope="session", params=["csv", "tsv", "json", "jsonl", "parquet", "xlsx"])
def encode(request, workbook, parquet):
    """Turn records into a file of each format in turn."""

    def encode(records):
        grid = [list(records[0]), *([record[key] for key in records[0]] for record in records)]
        match request.param:
            case "xlsx":
                return workbook(pairs=grid)
            case "parquet":
                return parquet(records)
            case "json":
                return json.dumps(records, indent=1).encode()
            case "jsonl":
                return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()
        text = io.StringIO()
        csv.writer(text, delimiter="," if request.param == "csv" else "\t").writerows(grid)
        return text.getvalue().encode()

    encode.format = request.param
    return encode
