"""The outcomes of a mask readout: choosing them, starting their weights, and reading a sense off their scores."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn
from transformers import MODEL_FOR_MASKED_LM_MAPPING, AutoModelForMaskedLM, PreTrainedTokenizerBase

from dataset_scripts.senses import TOP_LEVEL
from idrr.loading import fetching, load_weights
from modeling_ipal import IpalModel

Outcome = tuple[str, str | None, str | None]
"""A label, a level-2 sense and a connective. The last two are `None` where the data does not tell."""

_MIN_COUNT = 3
_TYPICAL_CONNECTIVES = {
    "Comparison": ("but", "however", "although"),
    "Contingency": ("because", "so", "thus"),
    "Expansion": ("and", "specifically", "indeed"),
    "Temporal": ("then", "previously", "meanwhile"),
}
# A mask stands for one token, so a phrase starts from the vector of a word that means much the same.
_ONE_WORD_FOR = {
    "as a result": "consequently",
    "by contrast": "conversely",
    "for example": "example",
    "for instance": "example",
    "in addition": "additionally",
    "in contrast": "conversely",
    "in fact": "indeed",
    "in order": "to",
    "in other words": "basically",
    "in particular": "specifically",
    "in short": "overall",
    "in the end": "ultimately",
}


def default_outcomes(labels: Sequence[str]) -> list[Outcome]:
    return choose_outcomes(labels, ())


def choose_outcomes(labels: Sequence[str], seen: Iterable[Outcome]) -> list[Outcome]:
    """Those seen often enough to learn. A label or sense without any gets connectives that are typical of its class."""
    counts = Counter(seen)
    outcomes = [outcome for outcome, count in counts.most_common() if outcome[2] and count >= _MIN_COUNT]
    senses = Counter((label, sense) for label, sense, _ in counts.elements())
    wanted = [key for key, count in senses.items() if count >= _MIN_COUNT] + [(label, None) for label in labels]
    for label, sense in wanted:
        if not any(label == other[0] and sense in (None, other[1]) for other in outcomes):
            top_level = (sense or label).partition(".")[0]
            connectives = _TYPICAL_CONNECTIVES[top_level] if top_level in TOP_LEVEL else (None,)
            outcomes += [(label, sense, connective) for connective in connectives]
    return sorted(outcomes, key=lambda outcome: labels.index(outcome[0]))


def likeliest_within(label: str, outcomes: Sequence[Outcome], logits: Sequence[float]) -> tuple[str | None, str | None]:
    """The likeliest sense of that label, and the likeliest connective of that sense."""
    own = [(logit, *outcome[1:]) for logit, outcome in zip(logits, outcomes, strict=True) if outcome[0] == label]
    highest = max(row[0] for row in own)
    mass: dict[str | None, float] = defaultdict(float)
    for logit, sense, _ in own:
        mass[sense] += math.exp(logit - highest)
    sense = max(mass, key=mass.__getitem__)
    return sense, max((row for row in own if row[1] == sense), key=lambda row: row[0])[2]


@torch.no_grad()
def start_from_language_model(
    model: IpalModel, tokenizer: PreTrainedTokenizerBase, encoder: str | Path, revision: str | None
) -> None:
    """Give each outcome its connective's output vector, so that the untrained head already ranks connectives."""
    head, biases = model.classifier, None
    vectors: torch.Tensor = model.get_input_embeddings().get_parameter("weight")
    if type(model.config.encoder_config) in MODEL_FOR_MASKED_LM_MAPPING:
        with fetching(encoder, "a masked language model"):
            language_model, missing = load_weights(encoder, AutoModelForMaskedLM, revision=revision, weights_only=True)
        if not missing:
            decoder = language_model.get_output_embeddings()
            vectors, biases = decoder.weight, decoder.bias
            _copy_transform(language_model, head)
    if vectors.shape[1] != model.config.state_size:
        return
    for row, (label, _, connective) in enumerate(model.config.outcomes):
        if tokens := _tokens_for(connective or label, tokenizer):
            head.decoder.weight[row] = vectors[tokens].mean(0)
            head.decoder.bias[row] = 0 if biases is None else biases[tokens].mean()


@torch.no_grad()
def share_connectives(model: IpalModel, seen: Iterable[Outcome]) -> None:
    """Divide each connective's probability among its senses as the data does: "but" is seldom a Cause."""
    counts = Counter(seen)
    outcomes = [(label, sense, connective) for label, sense, connective in model.config.outcomes]
    for row, outcome in enumerate(outcomes):
        total = sum(counts[other] or 1 for other in outcomes if other[2] == outcome[2])
        model.classifier.decoder.bias[row] += math.log((counts[outcome] or 1) / total)


def _copy_transform(language_model: Any, head: nn.Module) -> None:
    """Each family names the two layers before its decoder differently, so they are found by their shapes."""
    inner = set(language_model.base_model.modules())
    layers = [module for module in language_model.modules() if module not in inner]
    for ours in (head.get_submodule("dense"), head.get_submodule("norm")):
        shape = ours.get_parameter("weight").shape
        if theirs := next((each for each in layers if type(each) is type(ours) and each.weight.shape == shape), None):
            ours.load_state_dict({"bias": torch.zeros(shape[0]), **theirs.state_dict()})


def _tokens_for(connective: str, tokenizer: PreTrainedTokenizerBase) -> list[int]:
    """With and without a capital, since the gap may open a sentence."""
    word = _ONE_WORD_FOR.get(connective, connective)
    spellings = tokenizer([f" {word}", f" {word.capitalize()}"], add_special_tokens=False)["input_ids"]
    tokens = [tokens[0] for tokens in spellings if len(tokens) == 1] or spellings[0]
    return [token for token in tokens if token != tokenizer.unk_token_id]
