import io
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset_scripts.errors import InputError
from dataset_scripts.tables import write_rows

# Rich in the marks that formats give a meaning to. Tabs are left out of random text: a quoted TSV cell with enough
# tabs on each of its lines cannot be told from several rows.
TEXT = st.text("ab é語😀\"',;|\\\n{}[]<&\u2028", min_size=1, max_size=12).map(str.strip).filter(bool)
RECORDS = st.lists(st.fixed_dictionaries({"arg1": TEXT, "arg2": TEXT, "note": TEXT}), min_size=1, max_size=5)
SAMPLE = [{"arg1": f'Café {number}, "open"', "arg2": "It\nrained", "label": "Temporal"} for number in range(4)]


@given(records=RECORDS)
def test_round_trip(read, encode, records):
    assert [row.columns for row in read(encode(records))] == records


@pytest.mark.parametrize("format", ["jsonl", "csv", "tsv"])
@given(records=RECORDS)
def test_our_output_reads_back(read, format, records):
    stream = io.StringIO()
    write_rows(records, stream, format)
    assert [row.columns for row in read(stream.getvalue())] == records


@given(
    rows=st.lists(st.tuples(*[st.text('ab ",', min_size=1).map(str.strip).filter(bool)] * 2), min_size=1, max_size=6)
)
def test_unquoted_tsv_keeps_its_quotes(pairs, rows):
    rows = [*rows, *[('6"', '7"')] * len(rows)]
    assert pairs("arg1\targ2\n" + "".join(f"{first}\t{second}\n" for first, second in rows)) == rows


@given(kept=st.floats(0, 1))
def test_a_truncated_file_gives_its_first_rows_or_our_error(read, encode, kept):
    content = encode(SAMPLE)
    with suppress(InputError):
        rows = [row.columns for row in read(content[: int(len(content) * kept)])]
        if encode.format in ("csv", "tsv"):
            rows = rows[:-1]  # Nothing marks the end of their last cell.
        assert rows == (SAMPLE[: len(rows)] if encode.format in ("csv", "tsv", "jsonl") else SAMPLE)


@given(place=st.floats(0, 1), removed=st.integers(0, 3), inserted=st.binary(max_size=3))
def test_a_damaged_file_gives_rows_or_our_error(read, encode, place, removed, inserted):
    content = encode(SAMPLE)
    start = int(len(content) * place)
    with suppress(InputError):
        rows = read(content[:start] + inserted + content[start + removed :])
        assert len(rows) >= len(SAMPLE)
        json.dumps([row.columns for row in rows], allow_nan=False, ensure_ascii=False).encode()


@given(opening=st.sampled_from([b"", b"arg1,arg2\n", b"arg1\targ2\n", b'[{"', b"\xff\xfe", b"PAR1"]), junk=st.binary())
def test_junk_gives_rows_or_our_error(read, opening, junk):
    with suppress(InputError):
        read(opening + junk)
