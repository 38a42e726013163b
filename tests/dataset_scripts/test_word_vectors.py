import gzip
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset_scripts.errors import InputError
from dataset_scripts.word_vectors import read_word_vectors


def read(tmp_path, content, **settings):
    (tmp_path / "v.txt").write_bytes(content.encode() if isinstance(content, str) else content)
    return {word: vector.tolist() for word, vector in read_word_vectors(tmp_path / "v.txt", **settings).items()}


@pytest.mark.parametrize(
    "content",
    [
        "1990 1 2.5\nb -3 4e0\n",
        "2 2\n1990 1 2.5 \nb -3 4 \n",
        "\ufeff1990 1 2.5\r\n\r\nb -3 4",
        "1990\t1\t2.5\nb\t-3\t4\n",
        "1990 1 2.5\nb -3 4\nb 9 9\n",
    ],
)
def test_forms_of_one_file(tmp_path, content):
    assert read(tmp_path, content) == {"1990": [1, 2.5], "b": [-3, 4]}


def test_tokens_may_hold_spaces_or_be_one(tmp_path):
    tokens = ["new york", ". . .", "1\xa01/2", "\xa0", "\x85", " "]
    assert read(tmp_path, "".join(f"{token} 1 2\n" for token in tokens)) == {token: [1, 2] for token in tokens}


def test_later_rows_are_kept_only_if_wanted(tmp_path):
    assert list(read(tmp_path, "a 1\nb 2\nc 3\n", first=1, wanted={"c"})) == ["a", "c"]


def test_gzip(tmp_path):
    (tmp_path / "v.txt.gz").write_bytes(gzip.compress(b"a 1 2\n"))
    assert read_word_vectors(tmp_path / "v.txt.gz")["a"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 1 2\nb 1\n", "line 2: expected a token and 2 numbers"),
        ("a 1 2\nb 1 2 3\n", "line 2: expected a token and 2 numbers"),
        ("a 1 2\nnew york 1\n", "line 2: expected a token and 2 numbers"),
        ("a 1 2\nb 1 x\n", "line 2: expected numbers"),
        ("a 1 2\nb 1 nan\n", "line 2: expected finite"),
        ("3 2\na 1 2\n", "line 1: the header promises 3 rows, found 1"),
        ("word,x,y\n", "line 1: expected a token and its numbers"),
        (b"1 2\na \x00\x00\x80?\x00\x00\x00@\n", "line 2"),
        ("a 1 2\rb 3 4\r", "line 1: expected a line for each token"),
        ("", "found none"),
    ],
)
def test_refusals_name_the_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@given(cut=st.integers(0, 30), junk=st.binary(max_size=4))
def test_a_damaged_file_gives_equal_rows_or_our_error(tmp_path_factory, cut, junk):
    whole = b"aa 0.1 0.2\nbb 0.3 0.4\ncc 0.5 0.6\n"
    try:
        vectors = read(tmp_path_factory.mktemp("v"), whole[:cut] + junk + whole[cut + 1 :])
    except InputError:
        return
    assert len({len(vector) for vector in vectors.values()}) == 1


def test_a_name_is_downloaded_from_the_hub(loopback_hub):
    folder, environment = loopback_hub
    (folder / "stanfordnlp/glove/resolve/main").mkdir(parents=True)
    with zipfile.ZipFile(folder / "stanfordnlp/glove/resolve/main/glove.6B.zip", "w") as archive:
        archive.writestr("glove.6B.50d.txt", "made 1 2\n")
        archive.writestr("glove.6B.100d.txt", "up 3 4\n")
    program = "import sys, dataset_scripts.word_vectors as w; print(*w.read_word_vectors(sys.argv[1]))"
    found, missing = (
        subprocess.run([sys.executable, "-c", program, name], env=environment, capture_output=True, text=True)
        for name in ("glove.6B.100d", "glove.42B.300d")
    )
    assert found.stdout == "up\n", found.stderr
    assert "InputError: Cannot fetch glove.42B.300d.zip" in missing.stderr
