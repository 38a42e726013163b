import pytest

from dataset_scripts.errors import InputError
from dataset_scripts.readers import read_relations
from tests.made_up_corpus import make_corpus, write_pdtb2csv, write_pipe

BLOCK = f"""{"_" * 56}
____Implicit____
30
2
#### Features ####
Wr, Comm, Null, Null
well, then, Contingency.Cause.Result, Temporal.Asynchronous
in short, Expansion.Restatement
____Arg1____
9..17;22..28
1,0;1,2,1
#### Text ####
The mill
closed
##############
#### Features ####
Ot, Comm, Null, Null
0..8
0
#### Text ####
she said
##############
____Arg2____
30..46
2
#### Text ####
____ flour ran out
##############
#### Features ####
Inh, Null, Null, Null
{"_" * 56}
"""


def read_block(folder, text):
    (folder / "wsj_2105.pdtb").write_text(text)
    return read_relations(folder, "pdtb")


def test_a_block_gives_every_sense_and_no_attribution(tmp_path):
    [relation] = read_block(tmp_path, BLOCK)
    assert (relation.id, relation.section, relation.scope) == ("wsj_2105:9-17+22-28:30-46", 21, "between")
    assert (relation.arg1, relation.arg2) == ("The mill closed", "____ flour ran out")
    assert relation.connective == "well, then"
    assert relation.senses == ("Contingency.Cause.Result", "Temporal.Asynchronous", "Expansion.Restatement")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BLOCK + BLOCK[:-58], "line 32: expected a relation closed by"),
        (BLOCK[:-57] + BLOCK[57:], "line 1: expected one relation with an Arg1 and an Arg2"),
        (BLOCK.replace("closed\n##############\n", "closed\n"), "line 12: expected text that ends"),
        (BLOCK.replace("#### Text ####\nThe", "The"), "expected the spans and text of Arg1"),
        (BLOCK.replace("30..46\n", ""), "line 25: expected a line of spans"),
        (BLOCK.replace("#### Features ####\nWr", "Wr"), "found no senses"),
    ],
)
def test_a_damaged_block_is_reported(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_block(tmp_path, text)


def test_a_pipe_line_gives_the_senses_of_its_second_connective(tmp_path):
    file = write_pipe(make_corpus(1), tmp_path) / "00/wsj_0000.pipe"
    fields = file.read_text(encoding="latin-1").split("|")
    fields[9:15] = ["so", "then", "Contingency.Cause", "", "Temporal.Asynchronous", "Expansion"]
    file.write_text("|".join(fields), encoding="latin-1")
    [relation] = read_relations(file, "pipe")
    assert (relation.connective, relation.senses) == ("so", ("Contingency.Cause", "Temporal.Asynchronous", "Expansion"))


def test_the_table_keeps_its_first_row_when_it_has_no_header(tmp_path):
    file = write_pdtb2csv(make_corpus(3), tmp_path)
    expected = read_relations(file, "pdtb2csv")
    assert [relation.origin.rpartition(", ")[2] for relation in expected] == ["line 2", "line 5", "line 8"]
    file.write_bytes(file.read_bytes().partition(b"\n")[2])
    assert read_relations(file, "pdtb2csv") == expected
