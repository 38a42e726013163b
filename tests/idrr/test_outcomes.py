import math

import pytest
import torch

from dataset_scripts.records import Relation
from dataset_scripts.senses import TOP_LEVEL
from dataset_scripts.tasks import Task
from idrr.outcomes import choose_outcomes, likeliest_within
from train_scripts.outcome_targets import auxiliary_losses, outcome_of, outcome_targets

OUTCOMES = [("A", "A.x", "so"), ("A", "A.y", "then"), ("A", "A.y", "next"), ("B", "B.x", "but")]
LOGITS = [math.log(probability) for probability in (0.2, 0.15, 0.1, 0.55)]


def test_the_sense_sums_its_connectives_and_stays_within_the_label():
    assert likeliest_within("A", OUTCOMES, LOGITS) == ("A.y", "then")
    assert likeliest_within("B", OUTCOMES, LOGITS) == ("B.x", "but")


def test_every_label_and_every_common_sense_has_an_outcome():
    seen = [("Temporal", "Temporal.Asynchronous", "then")] * 3 + [("Temporal", "Temporal.Asynchronous", "anon")]
    seen += [("Temporal", "Temporal.Synchronous", None)] * 3 + [("Expansion", "Expansion.Manner", "by")]
    outcomes = choose_outcomes(TOP_LEVEL, seen)
    assert tuple(dict.fromkeys(label for label, _, _ in outcomes)) == TOP_LEVEL
    assert {sense for _, sense, _ in outcomes} == {None, "Temporal.Asynchronous", "Temporal.Synchronous"}
    assert [row[2] for row in outcomes if row[1] == "Temporal.Asynchronous"] == ["then"]
    assert choose_outcomes(["yes", "no"], []) == [("yes", None, None), ("no", None, None)]


def test_the_auxiliary_loss_covers_only_the_levels_that_are_known():
    gold = [("A", "A.y", "next"), ("A", "A.y", "rare"), ("A", None, None)]
    losses = auxiliary_losses(torch.tensor([LOGITS] * 3), torch.stack(outcome_targets(gold, OUTCOMES)))
    sense, connective = -math.log(0.25 / 0.45), -math.log(0.1 / 0.45)
    assert losses.tolist() == pytest.approx([(sense + connective) / 2, sense, 0], abs=1e-6)


def test_a_second_sense_does_not_take_the_first_ones_connective():
    senses = ("Contingency.Cause.Result", "Temporal.Asynchronous.Precedence")
    relation = Relation(id="1", doc="d", type="Implicit", arg1="a", arg2="b", senses=senses, connective="As a  result")
    task = Task("4way", TOP_LEVEL)
    assert outcome_of(relation, "Contingency", task) == ("Contingency", "Contingency.Cause", "as a result")
    assert outcome_of(relation, "Temporal", task) == ("Temporal", "Temporal.Asynchronous", None)
