"""The paper's selector against its equations, written with autograd."""

import pytest
import torch
from sklearn.metrics import f1_score

from train_scripts import PaperSelector
from train_scripts.selector.paper import Outputs


@pytest.fixture
def parts():
    torch.manual_seed(0)
    layer = torch.nn.Linear(6, 3)

    def outputs(count):
        labels = torch.arange(count) % 3
        pooled = torch.randn(count, 6) + torch.eye(6)[labels]
        return Outputs(pooled, layer(pooled).detach(), labels)

    return layer, outputs(120), outputs(90)


def test_the_reward_is_the_dev_macro_f1_of_a_trained_copy(parts):
    layer, pool, dev = parts
    rows, selector = torch.arange(100), PaperSelector(copy_learning_rate=0.2)
    optimiser = torch.optim.Adagrad(layer.parameters(), lr=0.2)
    for batch in rows.split(32):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(layer(pool.pooled[batch]), pool.labels[batch]).backward()
        optimiser.step()
    expected = f1_score(dev.labels, layer(dev.pooled).argmax(1), average="macro")
    assert selector.batch_reward(pool, rows, dev) == pytest.approx(expected)
    assert selector.batch_reward(pool, rows[:0], dev) < expected


def test_episodes_follow_equations_3_to_7_after_pretraining(parts):
    _, pool, dev = parts
    selector = PaperSelector(batches=4, pretraining_episodes=2, learning_rate=0.1, copy_learning_rate=0.2)
    own = pool.logits.softmax(1)[torch.arange(120), pool.labels]
    states = torch.cat([pool.pooled, own.unsqueeze(1), torch.eye(3)[pool.labels]], dim=1)
    policy = torch.nn.Linear(10, 2)
    for parameter in policy.parameters():
        torch.nn.init.zeros_(parameter)
    optimiser = torch.optim.Adagrad(policy.parameters(), lr=0.1, maximize=True)

    for seed, episodes in enumerate((3, 1)):
        torch.manual_seed(seed)
        batches = torch.randperm(120).split(30)
        for _ in range(episodes):
            logs, rewards = [], []
            for rows in batches:
                log_policy = policy(states[rows]).log_softmax(1)
                actions = torch.rand(30) < log_policy[:, 1].exp()
                logs.append(log_policy[torch.arange(30), actions.long()].sum())
                rewards.append(selector.batch_reward(pool, rows[actions], dev))
            optimiser.zero_grad()
            sum(logs[b] * sum(0.8**t * rewards[b + t] for t in range(4 - b)) for b in range(4)).backward()
            optimiser.step()
        torch.manual_seed(seed)
        torch.testing.assert_close(selector(pool, dev), policy(states).softmax(1)[:, 1].detach(), atol=1e-4, rtol=0)
