"""Sentences and connectives, which need no neural model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset_scripts.mining import paragraphs
from idrr.annotation.documents import documents_of
from idrr.annotation.explicit import fitted_model
from idrr.annotation.sentences import adjacent_sentences


def pairs_of(text):
    (document,) = documents_of(text)
    return list(adjacent_sentences(document.lines))


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. Lau met Ms. Davis at 10 a.m. on Monday. |They paid approx. 40 dollars. |It was cheap.",
        "The baker waved at me. |Nobody else did.",
        "We sell rye, oats, etc. |The mill sells flour.",
        "The ferry sank. [12] |Nobody drowned.[citation needed] |It was raised.",
        "“Are you there?” Pete asked. |“I am,” she said.",
        "1. Mend the barge. |Then sell it.",
        "The ferry left the\r\nquay at dawn with Mr.\r\nLau on board. |It never\r\ncame back.",
        "He left (as he had said he would.) |The mill shut.",
    ],
)
def test_sentences_end_where_a_reader_ends_them(marked):
    pairs = pairs_of(marked.replace("|", ""))
    assert [pairs[0][0].text, *(second.text for _, second in pairs)] == [part.strip() for part in marked.split("|")]


def test_no_pair_crosses_paragraphs():
    pairs = pairs_of("A title\n\nThe mill shut. It was old.\n \nThe ferry sank.\n\nWe left. We walked.\n")
    assert [(a.text, b.text) for a, b in pairs] == [("The mill shut.", "It was old."), ("We left.", "We walked.")]


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_paragraph_read_in_parts_loses_no_pair(gap):
    sentences = [f"Ms. Lau sold barge {number} to the baker." for number in range(2500)]
    text = gap.join(sentences) + " " * 2 * paragraphs.MAX_PARAGRAPH_CHARACTERS + "\n\nWe left. We walked."
    pairs = pairs_of(text)
    assert [first.text for first, _ in pairs] == [*sentences[:-1], "We left."]
    assert [text[second.start :][: len(second.text)] for _, second in pairs] == [*sentences[1:], "We walked."]


@given(st.lists(st.sampled_from([*"\n\r\"'“”()[]\ufeff\u2028\xa0…—", " ", ". ", "? ", "The", "İé😀", "me", "1"])))
def test_offsets_hold_for_any_text(pieces):
    text = "It rained. We left. " + "".join(pieces)
    pairs = pairs_of(text)
    assert pairs
    for first, second in pairs:
        assert all(each.text.strip() and text.startswith(each.text, each.start) for each in (first, second))
        assert not text[first.start + len(first.text) : second.start].strip()


@pytest.mark.parametrize(
    ("sentence", "connective", "label"),
    [
        ("But the mill stayed shut.", "but", "Comparison"),
        ("“So we walked,” he said.", "so", "Contingency"),
        ("The mill, however, stayed shut.", "however", "Comparison"),
        ("They also sell bread.", "also", "Expansion"),
        ("And then we left.", "then", "Temporal"),
        ("Meanwhile, the ferry sank.", "meanwhile", "Temporal"),
        ("As a\r\nresult, we walked.", "as a result", "Contingency"),
    ],
)
def test_a_connective_links_two_sentences(sentence, connective, label):
    link = fitted_model().link(sentence)
    assert (link.connective, link.sense.partition(".")[0]) == (connective, label)
    assert 0.5 < link.probability < 1


@pytest.mark.parametrize(
    "sentence",
    [
        "It was cheap but slow.",
        "It was late, so we left.",
        "If it rains, then we stay.",
        "Because it rained, we left.",
        "We left though it rained.",
        "So many people came.",
        "Instead of rye we had oats.",
        "Next week we leave.",
        "He not only sang but also danced.",
    ],
)
def test_other_uses_of_those_words_link_nothing(sentence):
    assert fitted_model().link(sentence) is None
