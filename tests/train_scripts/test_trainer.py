"""The Trainer and callback, on a model of a user's own."""

from itertools import pairwise
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from transformers import TrainerCallback, TrainingArguments

from tests.elsewhere import code_blocks
from train_scripts import (
    AllSelector,
    ConfidenceSelector,
    RandomSelector,
    RelationTrainer,
    RlSelector,
    SelectionCallback,
)
from train_scripts.sampling import SelectionSampler


class Recorder(torch.nn.Module, TrainerCallback):
    """A linear classifier that notes the rows of each epoch."""

    def __init__(self):
        super().__init__()
        self.linear = torch.nn.Linear(12, 3)
        self.epochs = []

    def on_epoch_begin(self, *arguments, **keywords):
        self.epochs.append(set())

    def forward(self, x, row, labels=None):
        if self.training:
            self.epochs[-1].update(row.tolist())
        return {"logits": self.linear(x), "pooled_output": x}


def make_rows(count, start, flipped=0.0):
    generator = torch.Generator().manual_seed(start)
    truth = torch.randint(3, (count,), generator=generator)
    x = torch.randn(count, 12, generator=generator) + 2 * torch.eye(12)[truth]
    clean = torch.rand(count, generator=generator) >= flipped
    labels = torch.where(clean, truth, (truth + 1) % 3)
    return [{"x": x[n], "row": start + n, "labels": int(labels[n])} for n in range(count)], clean


def make_trainer(folder, rows, pool=(), power=0.75, **settings):
    torch.manual_seed(0)
    model = Recorder()
    settings = {"num_train_epochs": 4, "per_device_train_batch_size": 32, "per_device_eval_batch_size": 256, **settings}
    arguments = TrainingArguments(str(folder), use_cpu=True, save_strategy="no", disable_tqdm=True, **settings)
    datasets = {"train_dataset": rows, "pool_dataset": pool, "eval_dataset": make_rows(200, start=5000)[0]}
    return RelationTrainer(model, arguments, callbacks=[model], class_weight_power=power, **datasets)


class RotatingSelector(torch.nn.Module):
    turn = 0

    def forward(self, probe):
        self.turn += 1
        return (torch.arange(len(probe.pool.labels)) % 4 == self.turn).float()


def test_each_epoch_trains_on_the_labelled_and_exactly_the_selected_rows(tmp_path):
    trainer = make_trainer(tmp_path, make_rows(30, start=0)[0], make_rows(40, start=100)[0])
    trainer.add_callback(SelectionCallback(trainer, RotatingSelector()))
    trainer.train()
    labelled = set(range(30))
    assert trainer.model.epochs == [labelled] + [labelled | set(range(100 + turn, 140, 4)) for turn in (1, 2, 3)]


@pytest.mark.parametrize("selector", [RlSelector, ConfidenceSelector])
def test_selectors_rank_clean_rows_above_flipped_ones(tmp_path, selector):
    pool, clean = make_rows(500, start=100, flipped=0.4)
    trainer = make_trainer(tmp_path, make_rows(40, start=0)[0], pool)
    trainer.add_callback(callback := SelectionCallback(trainer, selector()))
    trainer.train()
    assert roc_auc_score(clean, callback.scores) > 0.85
    assert clean[callback.selected].float().mean() > 0.8
    assert len(callback.history) == 3


def test_the_policy_learns_from_the_reward_alone(tmp_path):
    """With dev labelled as the flipped rows are, it must come to prefer those."""
    pool, clean = make_rows(500, start=100, flipped=0.4)
    trainer = make_trainer(tmp_path, make_rows(40, start=0)[0], pool)
    trainer.eval_dataset = make_rows(200, start=5000, flipped=1)[0]
    trainer.add_callback(callback := SelectionCallback(trainer, RlSelector()))
    trainer.train()
    assert roc_auc_score(clean, callback.scores) < 0.3


def test_choosing_nothing_trains_as_if_there_were_no_pool(tmp_path):
    weights = []
    for pool in ([], make_rows(300, start=100)[0]):
        trainer = make_trainer(tmp_path, make_rows(70, start=0)[0], pool, lr_scheduler_type="constant")
        trainer.model.linear = torch.nn.Sequential(torch.nn.Dropout(), trainer.model.linear)
        if pool:
            trainer.add_callback(SelectionCallback(trainer, RlSelector(guard=1000)))
        trainer.train()
        weights.append(trainer.model.linear[1].weight)
    assert torch.equal(*weights)


def test_random_keeps_as_many_rows_as_rl_but_no_cleaner_ones(tmp_path):
    pool, clean = make_rows(500, start=100, flipped=0.4)
    callbacks = []
    for selector in (RlSelector(), RandomSelector()):
        trainer = make_trainer(tmp_path, make_rows(40, start=0)[0], pool)
        trainer.add_callback(callback := SelectionCallback(trainer, selector))
        trainer.train()
        callbacks.append(callback)
    rl, random = ([entry["selector_share"] for entry in callback.history] for callback in callbacks)
    assert rl == random and rl[-1] > 0
    assert roc_auc_score(clean, callbacks[1].scores) == pytest.approx(0.5, abs=0.08)
    smaller, larger = sorted(trainer.model.epochs[-2:], key=len)
    assert smaller <= larger


def test_bf16_is_for_the_training_steps_alone(tmp_path):
    trainer = make_trainer(tmp_path, make_rows(8, start=0)[0], num_train_epochs=1, eval_strategy="epoch")
    trainer.train_in_bf16, seen = True, set()
    trainer.model.linear.register_forward_hook(lambda layer, _, output: seen.add((layer.training, output.dtype)))
    trainer.train()
    assert seen == {(True, torch.bfloat16), (False, torch.float32)}


def test_all_selects_all(tmp_path):
    trainer = make_trainer(tmp_path, make_rows(5, start=0)[0], make_rows(1, start=100)[0], num_train_epochs=2)
    trainer.add_callback(SelectionCallback(trainer, AllSelector()))
    trainer.train()
    assert trainer.model.epochs[1] == {0, 1, 2, 3, 4, 100}


def test_class_weights_follow_the_selection(tmp_path):
    rows = [{"x": torch.zeros(12), "row": 0, "labels": label} for label in (0, 0, 0, 1)]
    trainer = make_trainer(tmp_path, rows, [rows[3]] * 2, power=1)
    trainer.model.on_epoch_begin()

    def weight(label):
        batch = {"x": torch.zeros(1, 12), "row": torch.zeros(1), "labels": torch.tensor([label])}
        return (
            trainer.compute_loss(trainer.model.train(), batch) / trainer.compute_loss(trainer.model.eval(), batch)
        ).item()

    assert (weight(0), weight(1)) == pytest.approx((2 / 3, 2))
    trainer.select(torch.tensor([True, True]))
    assert (weight(0), weight(1)) == pytest.approx((1, 1))


def test_accumulated_batches_equal_one_large_batch(tmp_path):
    weights = []
    for size, steps in ((32, 1), (8, 4)):
        settings = {"per_device_train_batch_size": size, "gradient_accumulation_steps": steps, "max_grad_norm": 0}
        trainer = make_trainer(tmp_path, make_rows(64, start=0)[0], optim="sgd", learning_rate=0.1, **settings)
        trainer.train()
        weights.append(trainer.model.linear.weight)
    torch.testing.assert_close(*weights)


@given(labelled=st.integers(1, 40), selected=st.lists(st.booleans(), max_size=40), batch_size=st.integers(1, 9))
def test_the_sampler_spreads_one_pass_evenly_over_a_fixed_length(labelled, selected, batch_size):
    size = labelled + len(selected)
    sampler = SelectionSampler(labelled, len(selected), batch_size, seed=0, lengths=[n % 7 for n in range(size)])
    sampler.select(torch.tensor(selected, dtype=torch.bool))
    order, active = list(sampler), [*range(labelled), *(labelled + n for n, keep in enumerate(selected) if keep)]
    assert len(order) == len(sampler) == size and set(order) == set(active)
    steps = [step for step in range(sampler.steps) if sampler.rows_in_step(step)]
    assert sorted(row for step in steps for row in order[step * batch_size :][: sampler.rows_in_step(step)]) == active
    gaps = [after - before for before, after in pairwise([*steps, sampler.steps])]
    assert max(gaps) - min(gaps) <= 1


def test_the_manuals_example_of_a_users_own_model_runs_as_printed(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/selection.md").read_text()
    (code,) = [code for language, code in code_blocks(manual) if language == "python"]
    monkeypatch.chdir(tmp_path)
    exec(code, names := {})
    selected = names["selection"].selected.float()
    assert selected[180:].mean() > 0.7 and selected[:180].mean() < 0.3


def test_logit_adjustment_shifts_the_training_loss_alone(tmp_path):
    rows, model = make_rows(50, 0)[0], Recorder()
    arguments = TrainingArguments(tmp_path, use_cpu=True, report_to="none")
    trainer = RelationTrainer(model, arguments, train_dataset=rows, class_weight_power=0, logit_adjustment=0.5)
    batch = torch.utils.data.default_collate(rows)
    model.on_epoch_begin()
    logits, shares = model.linear(batch["x"]), batch["labels"].bincount() / len(rows)
    for training, shift in ((True, 0.5 * shares.log()), (False, 0)):
        expected = torch.nn.functional.cross_entropy(logits + shift, batch["labels"])
        torch.testing.assert_close(trainer.compute_loss(model.train(training), batch), expected)
