from itertools import product

import numpy as np
import pytest

from idrr.scoring import accuracy, score
from idrr.significance import compare, holm

LABELS = ["a", "b", "c", "d"]


def system(generator, gold, skill, runs):
    """The runs of a system share most of their errors, as seeds do."""
    shared = np.where(generator.random(len(gold)) < skill, gold, generator.choice(LABELS, len(gold)))
    return [
        np.where(generator.random(len(gold)) < 0.9, shared, generator.choice(LABELS, len(gold))).tolist()
        for _ in range(runs)
    ]


def trial(seed, skills, runs, resamples):
    generator = np.random.default_rng(seed)
    gold = generator.choice(LABELS, 300, p=[0.06, 0.3, 0.5, 0.14])
    a, b = (system(generator, gold, skill, count) for skill, count in zip(skills, runs, strict=True))
    return compare([[label] for label in gold.tolist()], a, b, LABELS, resamples=resamples, seed=seed)


@pytest.mark.parametrize("runs", [(1, 1), (2, 1)])
def test_about_five_percent_of_equal_systems_differ_significantly(runs):
    outcomes = [trial(seed, (0.5, 0.5), runs, resamples=199) for seed in range(600)]
    for test in ("p_bootstrap", "p_randomisation"):
        # Three standard errors around 5%.
        assert 0.023 < np.mean([getattr(outcome, test) <= 0.05 for outcome in outcomes]) < 0.077


def test_a_better_system_is_found():
    outcome = trial(0, (0.7, 0.4), (3, 2), resamples=999)
    assert max(outcome.p_bootstrap, outcome.p_randomisation) < 0.01
    assert 0 < outcome.interval[0] < outcome.difference < outcome.interval[1]
    assert outcome.difference == pytest.approx(np.mean(outcome.a) - np.mean(outcome.b))


def test_randomisation_approaches_the_exact_test():
    gold, a, b = [[label] for label in "aabbccdd"], list("aabbccda"), list("bacbaada")

    def gap(x, y):
        return abs(score(gold, x, LABELS, resamples=0)["macro_f1"] - score(gold, y, LABELS, resamples=0)["macro_f1"])

    exact = np.mean([gap(np.where(s, a, b), np.where(s, b, a)) >= gap(a, b) - 1e-12 for s in product((0, 1), repeat=8)])
    assert compare(gold, [a], [b], LABELS).p_randomisation == pytest.approx(exact, abs=0.015)


def test_a_system_does_not_differ_from_itself():
    outcome = compare([["a"], ["b"], ["a"]], [list("abb")], [list("abb")] * 2, LABELS, accuracy, resamples=50)
    assert (outcome.difference, outcome.interval, outcome.p_bootstrap, outcome.p_randomisation) == (0, (0, 0), 1, 1)


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    assert holm([0.6, 0.7]) == [1, 1]
