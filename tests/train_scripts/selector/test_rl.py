"""The probe against naive references, and the policy and its guard on made-up vectors."""

import pytest
import torch
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from train_scripts import RlSelector
from train_scripts.selector import reward
from train_scripts.selector.reward import RidgeProbe, Vectors


def vectors(count, flipped=0.0, width=24):
    truth = torch.randint(3, (count,))
    clean = torch.rand(count) >= flipped
    labels = torch.where(clean, truth, (truth + torch.randint(1, 3, (count,))) % 3)
    return Vectors(torch.randn(count, width) + 2 * torch.eye(width)[truth], labels), clean


def planted(seed, labelled=60, pool=600, flipped=0.4):
    torch.manual_seed(seed)
    rows, clean = vectors(pool, flipped)
    return RidgeProbe(vectors(labelled)[0], rows, vectors(300)[0]), clean


def test_cross_fitting_equals_refitting_without_the_row():
    probe, _ = planted(0, pool=40)
    x, y = torch.cat([probe.train.values, probe.pool.values]), torch.cat([probe.train.labels, probe.pool.labels])
    for row in (0, 17, 39):
        weights = torch.tensor([1.0] * 60 + [0.5] * 40)
        head = Ridge(alpha=0.13 * float(weights.sum()) ** 0.5, fit_intercept=False)
        weights[60 + row] = 0
        logits = torch.tensor(head.fit(x, torch.eye(3)[y], weights).predict(x[None, 60 + row])[0])
        expected = (logits * probe.temperature).softmax(0).float()
        torch.testing.assert_close(probe.cross_fitted_probabilities()[row], expected, atol=1e-4, rtol=0)


def test_the_reward_follows_the_soft_macro_f1_of_a_refitted_head():
    probe, clean = planted(1, labelled=150)

    def soft_macro_f1(selected):
        x = torch.cat([probe.train.values, probe.pool.values[selected]])
        y = torch.cat([probe.train.labels, probe.pool.labels[selected]])
        head = Ridge(alpha=0.1, fit_intercept=False).fit(x, torch.eye(3)[y], len(y) / 3 / y.bincount()[y])
        logits = torch.tensor(head.predict(probe.dev.values))
        logits -= logits.mean(1, keepdim=True)
        p, gold = (2 * logits / logits.std()).softmax(1), torch.eye(3)[probe.dev.labels]
        return float((2 * (p * gold).sum(0) / (p + gold).sum(0)).mean())

    nothing = torch.zeros_like(clean)
    for selected in (clean, ~clean & (torch.arange(600) < 200)):
        expected = soft_macro_f1(selected) - soft_macro_f1(nothing)
        assert abs(expected) > 0.005
        assert probe.reward(selected) - probe.reward(nothing) == pytest.approx(expected, rel=0.1)


def test_the_guard_passes_planted_noise_and_seldom_a_pool_without_signal():
    def passes(probe):
        selector = RlSelector(updates=2)
        selected = selector(probe) > 0.5
        assert selected.any() <= selector.report["guard_passed"]
        return bool(selected.any())

    assert all(passes(planted(seed)[0]) for seed in range(4))
    assert sum(passes(planted(seed, labelled=1000, flipped=2 / 3)[0]) for seed in range(8)) <= 2


def test_a_refused_selection_keeps_its_ranking():
    probe, clean = planted(0)
    scores = RlSelector(guard=1000)(probe)
    assert scores.max() <= 0.5 and roc_auc_score(clean, scores) > 0.85


def test_a_large_pool_is_learned_from_a_sample_and_scored_whole(monkeypatch):
    monkeypatch.setattr(reward, "_SAMPLE_ROWS", 256)
    probe, clean = planted(0, pool=3000)
    assert roc_auc_score(clean, RlSelector()(probe)) > 0.9


def test_a_checkpoint_with_a_single_policy_loads():
    selector = RlSelector()
    selector.load_state_dict({"weights": torch.tensor([1.0, 2.0, 3.0])})
    assert selector.weights.tolist() == [[1, 2, 3]] * 2
