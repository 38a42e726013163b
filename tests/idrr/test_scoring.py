import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from idrr import InputError, RelationMetric
from idrr.scoring import best_threshold, score

LABELS = ["a", "b", "c", "d"]


@given(st.lists(st.tuples(st.sampled_from(LABELS), st.sampled_from(LABELS)), min_size=1, max_size=60))
def test_single_sense_scores_match_scikit_learn(rows):
    gold, predicted = map(list, zip(*rows, strict=True))
    for macro_over, covered in (("gold", sorted(set(gold))), ("all", LABELS)):
        report = score([[label] for label in gold], predicted, LABELS, macro_over=macro_over, resamples=0)
        assert report["macro_classes"] == covered
        expected = metrics.f1_score(gold, predicted, labels=covered, average="macro", zero_division=0)
        assert report["macro_f1"] == pytest.approx(expected)
    assert report["accuracy"] == pytest.approx(metrics.accuracy_score(gold, predicted))
    assert report["confusion_matrix"] == metrics.confusion_matrix(gold, predicted, labels=LABELS).tolist()
    expected = metrics.precision_recall_fscore_support(gold, predicted, labels=LABELS, zero_division=0)
    assert np.allclose([list(row.values()) for row in report["per_class"].values()], np.transpose(expected))


def test_the_two_conventions_on_a_worked_example():
    gold, predicted = [["a", "b"], ["a", "b"], ["a"], ["b"], ["c", "a"]], ["b", "c", "a", "b", "c"]
    either, first = (score(gold, predicted, LABELS, multi_sense=name) for name in ("any", "first"))
    assert (either["accuracy"], first["accuracy"]) == (4 / 5, 3 / 5)
    assert either["macro_f1"] == pytest.approx((2 / 3 + 1 + 2 / 3) / 3)
    assert first["macro_f1"] == pytest.approx((1 / 2 + 2 / 3 + 2 / 3) / 3)
    assert np.sum(either["confusion_matrix"]) == np.sum(first["confusion_matrix"]) == 5


def test_intervals_match_resampling_the_rows():
    generator = np.random.default_rng(0)
    gold = generator.choice(LABELS, 300, p=[0.1, 0.2, 0.3, 0.4])
    predicted = np.where(generator.random(300) < 0.5, gold, generator.choice(LABELS, 300))
    draws = [generator.integers(300, size=300) for _ in range(500)]
    naive = [score([[g] for g in gold[rows]], predicted[rows], LABELS, resamples=0)["macro_f1"] for rows in draws]
    interval = score([[g] for g in gold], predicted, LABELS)["intervals"]["macro_f1"]
    assert interval == pytest.approx(np.quantile(naive, [0.025, 0.975]), abs=0.012)


@given(st.lists(st.tuples(st.integers(1, 9), st.booleans()), min_size=1, max_size=30))
def test_no_threshold_beats_the_best(rows):
    probabilities, positive = np.array([p / 10 for p, _ in rows]), np.array([int(y) for _, y in rows])
    threshold, f1 = best_threshold(probabilities, positive)
    reached = [
        metrics.f1_score(positive, probabilities > cut, zero_division=0) for cut in (threshold, *probabilities, 0)
    ]
    assert f1 == pytest.approx(reached[0]) == pytest.approx(max(reached))


@pytest.mark.parametrize(
    ("predictions", "references", "settings", "accuracy"),
    [
        (["ab", "cd"], ["ab", "ab"], {}, 0.5),
        (["ab", "cd"], [["ab"], ["ab", "cd"]], {}, 1),
        (["ab", "cd"], [["ab"], ["ab", "cd"]], {"multi_sense": "first"}, 0.5),
        ([0, 1], [0, 0], {}, 0.5),
        (np.array([0, 1]), [[0], [0, 1]], {"labels": ["ab", "cd"]}, 1),
    ],
)
def test_the_metric_takes_labels_or_lists_of_them(predictions, references, settings, accuracy, tmp_path):
    report = RelationMetric(cache_dir=str(tmp_path)).compute(predictions=predictions, references=references, **settings)
    assert (report["n"], report["accuracy"]) == (2, accuracy)
    assert report["labels"] == settings.get("labels", sorted(predictions))


@pytest.mark.parametrize(("gold", "predicted"), [([["a"]], ["z"]), ([["a"]], []), ([[]], ["a"]), ([], [])])
def test_unusable_labels_are_refused(gold, predicted):
    with pytest.raises(InputError):
        score(gold, predicted, LABELS)
