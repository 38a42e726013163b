import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset_scripts.senses import LEVEL2_PDTB2, LEVEL2_PDTB3, TOP_LEVEL, canonical_sense


@pytest.mark.parametrize(
    ("written", "canonical"),
    [
        ("contingency.cause.result ", "Contingency.Cause.Result"),
        ("EXPANSION", "Expansion"),
        ("Cmparison.Concession", "Comparison.Concession"),
        ("Contingency.Cause+belief.Reason+belief", "Contingency.Cause+Belief.Reason+Belief"),
        ("Contingency.Cause.Reason+Belief", "Contingency.Cause+Belief.Reason+Belief"),
        ("Contingency.Cause+Belief.Result (a gloss, e.g. this)", "Contingency.Cause+Belief.Result+Belief"),
        ("contingency.condition+speechact", "Contingency.Condition+SpeechAct"),
        ("Contingency.Condition.Arg2 as condition", "Contingency.Condition.Arg2-as-cond"),
        ("contingency.negative-condition.arg1-as-negcond", "Contingency.Negative-condition.Arg1-as-negCond"),
        ("Expansion.Exception.Arg2-as-except", "Expansion.Exception.Arg2-as-excpt"),
        ("expansion.level of detail", "Expansion.Level-of-detail"),
        ("contingency.pragmatic_cause.justification", "Contingency.Pragmatic cause.Justification"),
        ("expansion.alternative.chosen alternative", "Expansion.Alternative.Chosen alternative"),
        ("hypophora", "Hypophora"),
        ("Q/A", "Hypophora"),
        ("a question (Hypophora)", "Hypophora"),
        ("entrel", "EntRel"),
        (" my Label.two ", "my Label.two"),
        ("expansion_NARRATIVE", "expansion_NARRATIVE"),
        ("", ""),
    ],
)
def test_variants_get_one_spelling(written, canonical):
    assert canonical_sense(written) == canonical
    assert canonical_sense(canonical) == canonical


@pytest.mark.parametrize(("inventory", "size"), [(TOP_LEVEL, 4), (LEVEL2_PDTB2, 11), (LEVEL2_PDTB3, 14)])
def test_inventories_are_sorted_and_canonical(inventory, size):
    assert len(inventory) == size
    assert [canonical_sense(sense.lower()) for sense in inventory] == sorted(set(inventory)) == list(inventory)


@given(st.lists(st.sampled_from([".", "+", " ", "-", "_", "(x)", "cause", "Belief", "speech act", "é"])).map("".join))
def test_spelling_is_idempotent(tail):
    once = canonical_sense("contingency." + tail)
    assert canonical_sense(once) == once
