import random
import re

import pytest

from dataset_scripts.mining.connectives import CONNECTIVES
from dataset_scripts.mining.extraction import Pair, extract_pairs
from dataset_scripts.mining.passages import Passage
from dataset_scripts.mining.sentences import Text
from dataset_scripts.mining.tidying import as_sentence

FROZE, CLOSED = "The river froze.", "The mill closed."


def outcomes(*paragraphs):
    passage = Passage("file", [Text(paragraph) for paragraph in paragraphs])
    return [found for sentence, context, _ in passage.sentences() for found in extract_pairs(sentence, context)]


def pairs(*paragraphs):
    return [(p.arg1, p.connective, p.arg2, p.position) for p in outcomes(*paragraphs) if isinstance(p, Pair)]


@pytest.mark.parametrize("connective", CONNECTIVES)
def test_each_of_the_connectives_gives_a_pair(connective):
    if connective in ("after", "although", "because", "before", "but", "or", "so"):
        text, position = f"The river froze, {connective} the mill closed.", "inside"
    else:
        text, position = f"The river froze. {connective.capitalize()}, the mill closed.", "between"
    assert pairs(text) == [(FROZE, connective, CLOSED, position)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The river froze. The mill, however, closed.", (FROZE, "however", CLOSED, "between")),
        ("The river froze. The mill therefore closed.", (FROZE, "therefore", CLOSED, "between")),
        ("The river froze. But the mill also closed.", (FROZE, "but", CLOSED, "between")),
        ("The river froze. As a\nresult, the mill closed.", (FROZE, "as a result", CLOSED, "between")),
        ("The river froze; thus, the mill closed.", (FROZE, "thus", CLOSED, "inside")),
        ("The river froze, and then the mill closed; we went home.", (FROZE, "then", CLOSED, "inside")),
        ("The mill closed partly because the river froze", (CLOSED, "because", FROZE, "inside")),
        ('"The river froze (but the mill closed)."', (FROZE, "but", CLOSED, "inside")),
        ("Because the river froze, the mill closed.", (CLOSED, "because", FROZE, "fronted")),
        ("In May, after the river froze, the mill closed.", ("In May, the mill closed.", "after", FROZE, "fronted")),
        ("She knocked twice but got no answer.", ("She knocked twice.", "but", "She got no answer.", "inside")),
    ],
)
def test_arguments_are_cut_and_keep_no_trace_of_the_connective(text, expected):
    assert pairs(text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "The barge was so large.",
        "The barge was so large that the lock was widened.",
        "The ferry left before noon.",
        "The baker never kept cats or dogs.",
        "The mill closed because of the ice.",
        "The miller sold rye instead of wheat.",
        "Earlier this year the mill closed.",
        "The ferry took a later tide.",
        "If the river freezes, then the mill will close.",
        "The baker was poor but honest.",
        "The clerk has looked after the ledgers.",
        "However hard the baker tried, the dough sank.",
    ],
)
def test_other_uses_are_rejected_with_a_reason(text):
    assert [type(found) for found in outcomes(f"{FROZE} {text}")] == [str]


def test_a_connective_reaches_into_the_last_paragraph_only_if_that_is_one_sentence():
    news = "The harbour board said on Monday that the river had frozen from the weir down to the customs house."
    assert pairs(news, "But the mill closed.") == [(news, "but", CLOSED, "between")]
    assert outcomes(f"{FROZE} {news}", "But the mill closed.") == ["no sentence before it in the paragraph"]


def test_a_sentence_that_answers_an_earlier_one_is_not_paired_with_its_neighbour():
    opening = "The baker bought flour on Monday. A storm was brewing over the hills."
    assert outcomes(f"{opening} The baker also bought yeast.") == ["Arg1 may lie further back"]
    assert len(pairs(f"{opening} The storm also brought hail.")) == 1


@pytest.mark.parametrize(
    ("piece", "sentence"),
    [
        (", the mill closed,", CLOSED),
        ('the mill closed," she said', "The mill closed, she said."),
        ('they call it "the ark,"', 'They call it "the ark."'),
        ("iPads were sold (in May)", "iPads were sold (in May)."),
        ("-5 was the low", "-5 was the low."),
        ("did it close?”", "Did it close?"),
    ],
)
def test_pieces_become_sentences(piece, sentence):
    assert as_sentence(piece) == sentence


def test_any_jumble_of_words_gives_one_outcome_for_each_connective():
    rng = random.Random(0)
    words = [*CONNECTIVES, *re.split(" ", ', , , ; - ( ) " . and the mill she she closed was going not if that stir İ')]
    kept = 0
    for _ in range(4000):
        chosen = rng.choices(
            words, [1] * len(CONNECTIVES) + [3] * (len(words) - len(CONNECTIVES)), k=rng.randint(1, 16)
        )
        found = list(extract_pairs(Text(" ".join(chosen)), [Text(FROZE)]))
        assert len(found) == sum(word in CONNECTIVES for word in chosen)
        kept += sum(isinstance(each, Pair) for each in found)
    assert kept > 100
