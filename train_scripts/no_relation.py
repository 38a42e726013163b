"""Learning from EntRel and NoRel that two sentences may have no sense relation.

It is a logistic regression on the trained model's vectors, so it costs the senses nothing.
"""

from dataclasses import replace

import torch
from torch import Tensor, nn

from dataset_scripts.corpus import Corpus, Example, build_corpus
from dataset_scripts.errors import InputError
from dataset_scripts.records import Relation
from idrr.scoring import score
from modeling_ipal import IpalModel

_PENALTIES = (1.0, 0.3, 0.1, 0.03, 0.01)
_THRESHOLDS = [step / 20 for step in range(2, 19)]


def related_or_not(corpus: Corpus, training_examples: list[Example]) -> dict[str, list[tuple[Relation, bool]]]:
    """For train and dev, pairs of sentences, each with whether it has no sense relation."""
    options = replace(corpus.options, task="labels", relation_types=["EntRel", "NoRel"], entrel_as_expansion=False)
    has_types = any(relation.type for relation in corpus.source.relations)
    without = build_corpus(corpus.source, options).splits if has_types else {}
    pairs = {}
    for split, examples in (("train", training_examples), ("dev", corpus.splits["dev"])):
        related = [e.relation for e in examples if e.relation.type == "Implicit" and e.relation.scope != "within"]
        if not related or split not in without:
            raise InputError(
                f"--detect_no_relation needs Implicit, and EntRel or NoRel, relations in {split}; "
                f"{corpus.source.name} lacks them. Leave it out."
            )
        pairs[split] = [(relation, False) for relation in related] + [(e.relation, True) for e in without[split]]
    return pairs


def add_no_relation_head(model: IpalModel, vectors: dict[str, Tensor], flags: dict[str, Tensor]) -> dict[str, float]:
    """Fit it on train, and choose its penalty and threshold on dev. Returns its dev scores."""

    def dev_loss(head: nn.Linear) -> float:
        return float(nn.functional.binary_cross_entropy_with_logits(head(vectors["dev"])[:, 0], flags["dev"].float()))

    head = min((_fit(vectors["train"], flags["train"].float(), penalty) for penalty in _PENALTIES), key=dev_loss)
    probabilities = head(vectors["dev"])[:, 0].sigmoid()

    def macro_f1(threshold: float) -> float:
        gold = [(str(flag),) for flag in flags["dev"].tolist()]
        predicted = [str(flag) for flag in (probabilities > threshold).tolist()]
        return score(gold, predicted, ("False", "True"), resamples=0)["macro_f1"]

    model.config.no_relation_threshold = threshold = max(_THRESHOLDS, key=macro_f1)
    model.no_relation = head.to(model.device)
    return {"dev_pairs": len(probabilities), "dev_macro_f1": macro_f1(threshold)}


def _fit(vectors: Tensor, flags: Tensor, penalty: float) -> nn.Linear:
    mean, deviation = vectors.mean(0), vectors.std(0).clamp(min=1e-6)
    standard = (vectors - mean) / deviation
    weight, bias = torch.zeros_like(mean, requires_grad=True), torch.zeros(1, requires_grad=True)
    optimizer = torch.optim.LBFGS([weight, bias], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = nn.functional.binary_cross_entropy_with_logits(standard @ weight + bias, flags)
        value = value + penalty * weight.square().sum() / 2
        value.backward()
        return value

    optimizer.step(loss)
    head = nn.Linear(len(mean), 1).requires_grad_(False)
    head.load_state_dict({"weight": (weight / deviation)[None], "bias": bias - (weight / deviation) @ mean})
    return head
