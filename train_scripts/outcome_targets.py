"""What a mask readout learns beside the label: each row's level-2 sense and connective."""

from collections.abc import Sequence

import torch
from torch import Tensor

from dataset_scripts.records import Relation
from dataset_scripts.senses import TOP_LEVEL
from dataset_scripts.tasks import Task
from idrr.outcomes import Outcome
from modeling_ipal.connective_head import group_scores


def outcome_of(relation: Relation, label: str, task: Task) -> Outcome:
    """The connective belongs to a relation's first sense."""
    sense = next((sense for sense in relation.senses if task.label_for(sense) == label), None)
    is_first = sense == relation.senses[0] if sense else task.gold_labels(relation)[:1] == (label,)
    levels = (sense or "").split(".")
    level2 = ".".join(levels[:2]) if len(levels) > 1 and levels[0] in TOP_LEVEL else None
    return label, level2, (" ".join(relation.connective.lower().split()) if is_first else None) or None


def outcome_targets(gold: Sequence[Outcome], outcomes: Sequence[Outcome]) -> list[Tensor]:
    """For each row, (3, outcomes) flags: the outcomes that share its label, also its sense, and also its connective.

    A level that no outcome matches repeats the one above, and so adds no loss of its own.
    """
    targets = {}
    for row in set(gold):
        levels = [torch.ones(len(outcomes), dtype=torch.bool)]
        for depth in range(3):
            matches = levels[-1] & torch.tensor([outcome[depth] == row[depth] for outcome in outcomes])
            levels.append(matches if matches.any() else levels[-1])
        targets[row] = torch.stack(levels[1:])
    return [targets[row] for row in gold]


def auxiliary_losses(outcome_logits: Tensor, targets: Tensor) -> Tensor:
    """For each row, the mean of −log P(sense | label) and −log P(sense, connective | label)."""
    scores = group_scores(outcome_logits.unsqueeze(1), targets)
    return scores[:, 0] - scores[:, 1:].mean(1)
