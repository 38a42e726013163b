import pytest

CLEAN = "arg1,arg2\nThe café shut,We left\nIt’s late,Go home\n"
PAIRS = [("The café shut", "We left"), ("It’s late", "Go home")]


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace(",", delimiter) for delimiter in (";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "\n,\n", ",\n", "  \n  \n")),
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        "sep=~\n" + CLEAN.replace(",", "~"),
        '[Draft] Pairs; second try\n"unclosed\nExported,today\n\n' + CLEAN,
        CLEAN.replace("arg1,arg2", " ARG 1 , Arg_2 "),
        CLEAN.replace("arg2", "arg2,"),
        CLEAN.replace(",", ",,"),
        CLEAN.replace("We left", ' "We left"  '),
        CLEAN.replace("left\n", "left\n\ufeffarg1,arg2\n"),
        CLEAN.rstrip(),
    ],
)
def test_untidy_files_read_as_the_clean_one(read, content):
    rows = read(content)
    assert [(row.number, row.arg1, row.arg2) for row in rows] == [(1, *PAIRS[0]), (2, *PAIRS[1])]
    assert [tuple(row.columns.values()) for row in rows] == PAIRS


def test_origin_is_the_line_where_the_row_starts(read):
    rows = read('Title\narg1,arg2\n"a\r\nb",c\n\nd,\n')
    assert [(row.origin.split(", ")[-1], row.arg1, row.arg2) for row in rows] == [
        ("line 3", "a\nb", "c"),
        ("line 6", "d", ""),
    ]


def test_a_filled_column_with_no_name_is_kept(read):
    assert read(",arg1,arg2\n0,a,b\n")[0].columns == {"column 1": "0", "arg1": "a", "arg2": "b"}


def test_windows_bytes_late_in_a_long_file(pairs):
    assert pairs(b"arg1,arg2\n" + (b"a" * 200 + b",b\n") * 1000 + b"caf\xe9,\x93x\x94\n")[-1] == ("café", "“x”")


def test_other_encodings_need_their_name(pairs, refusal):
    content = "arg1,arg2\nШёл дождь,Мы остались\n".encode("cp1251")
    assert "--file_encoding" in refusal(content)
    assert "line 2" in refusal(content, file_encoding="utf-8")
    assert pairs(content, file_encoding="cp1251") == [("Шёл дождь", "Мы остались")]


@pytest.mark.parametrize("option", [{"file_encoding": "elvish"}, {"file_encoding": "hex"}, {"delimiter": "::"}])
def test_impossible_options(refusal, option):
    assert refusal(CLEAN, **option).startswith(f"--{next(iter(option))}")


@pytest.mark.parametrize("flag, delimiter", [(":", ":"), ("tab", "\t"), ("\\t", "\t")])
def test_named_delimiter(pairs, flag, delimiter):
    assert pairs(CLEAN.replace(",", delimiter), delimiter=flag) == PAIRS


@pytest.mark.parametrize(
    "content, message",
    [
        ("arg1,arg2\na,b\nc,d,e\n", "line 3: expected 2 cells as in the header, found 3"),
        ("arg1,arg2,label\na,b,x\nWell, c,d,\n", "line 3: expected 3 cells"),
        ("arg1\targ2\na\tb\nc\n", "line 3: expected 2 cells"),
        ('arg1\targ2\n"a\tb\nc\td\ne\tf\tg\n', "line 4: expected 2 cells"),
        ('arg1,arg2\na,"b\nc,d\n', "line 2: a cell opens with a quote"),
        ('arg1,arg2\na,"b\nc,"d"\n', "line 2: a cell opens with a quote"),
        ('"arg1"\t"arg2"\na\t"b\nc\td\n', "line 2: a cell opens with a quote"),
        ('arg1\targ2\n"""a"""\t"""b"""\nc\t"cut sh', "line 3: a cell opens with a quote"),
        ("arg1,arg2,x,x \na,b,c,d\n", "line 1: expected distinct names, found 'x'"),
        ("It rained,We left\n", "add a header row"),
        (b"arg1,arg2\ncaf\xc3\xa9,b\ncaf\xe9,b\n", "UTF-8 on line 2 and other bytes on line 3"),
        (b"arg1,arg2\ncaf\xe9,b\ncaf\xc3\xa9,b\n", "UTF-8 on line 3 and other bytes on line 2"),
        (CLEAN.encode("utf-16")[:-1], "cut short"),
    ],
)
def test_ambiguous_files(refusal, content, message):
    assert message in refusal(content)


def test_a_quote_that_closes_rows_later_is_reported(pairs, caplog):
    assert pairs('arg1,arg2\na,"b\nc,d"\n') == [("a", "b\nc,d")]
    assert "lines 2 to 3 are read as one row" in caplog.text


@pytest.mark.parametrize(
    "expected",
    [
        [('"Stop," she said', 'It was 6" long')],
        [("a", '"It began'), ("b", "It went on"), ("c", 'It ended"')],
        [('"Hello"', "b")],
        [('"', '"'), ('"Yes, you"', "b")],
        [("a", "b")] * 1500 + [('"late', "b")],
    ],
)
def test_tsv_with_literal_quotes(pairs, expected):
    assert pairs("arg1\targ2\n" + "".join(f"{first}\t{second}\n" for first, second in expected)) == expected


@pytest.mark.parametrize("plain_rows", [0, 999, 1500])
@pytest.mark.parametrize(
    "line, expected",
    [
        ('"""Stop,"" she said"\tb', ('"Stop," she said', "b")),
        ('"Yes, you"\tb', ("Yes, you", "b")),
        ('a\t"b\n\nc"', ("a", "b\n\nc")),
        ('"a\tb"\tc', ("a\tb", "c")),
    ],
)
def test_tsv_quoted_by_a_spreadsheet(pairs, plain_rows, line, expected):
    assert pairs("arg1\targ2\n" + "a\tb\n" * plain_rows + line)[plain_rows:] == [expected]
