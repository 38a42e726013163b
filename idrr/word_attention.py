"""IPAL's attention, merged from subwords to the words of the text."""

import re
from bisect import bisect_right
from dataclasses import dataclass

import torch

from dataset_scripts.errors import InputError
from idrr.predictor import Prediction, Predictor, checked_pair, predictions_from
from idrr.tokenization import Pair
from modeling_ipal import IpalModel
from modeling_ipal.configuration_ipal import ATTENTION_VARIANTS

WORD = re.compile(r"[\w\u0300-\u036f]+(?:['’]\w+)*|\S")
KINDS = ("self_attention", "interactive_attention")


@dataclass(frozen=True)
class AttendedArgument:
    text: str
    spans: list[tuple[int, int]]
    """Each word or punctuation mark."""
    token_counts: list[int]
    """The model's tokens in each word; 0 past the point of truncation."""
    weights: dict[str, list[float]]
    """For each kind of attention that the model has, the sum over each word's tokens."""


@dataclass(frozen=True)
class AttendedPair:
    arguments: tuple[AttendedArgument, ...]
    prediction: Prediction


def require_attention(predictor: Predictor) -> None:
    model = predictor.model
    if isinstance(model, IpalModel) and model.config.readout != "arguments":
        raise InputError(f"Expected an IPAL model with attention to show; found the {model.config.readout} readout.")
    if not isinstance(model, IpalModel) or ATTENTION_VARIANTS[model.config.attention] == ("mean", False):
        found = "--attention none" if isinstance(model, IpalModel) else "SDE"
        raise InputError(f"Expected an IPAL model with attention to show; this one was trained with {found}.")


@torch.inference_mode()
def attend_to_words(predictor: Predictor, pair: Pair) -> AttendedPair:
    require_attention(predictor)
    pair = checked_pair(pair)
    model = predictor.model
    encoding = predictor.tokenizer(*pair, return_offsets_mapping=True, verbose=False)
    ids = torch.tensor([encoding["input_ids"]], device=model.device)
    output = model(ids, torch.ones_like(ids), output_attentions=True)

    arguments = []
    sides = encoding.sequence_ids()
    for side, text in enumerate(pair):
        spans = [word.span() for word in WORD.finditer(text)]
        ends = [end for _, end in spans]
        starts = [start for (start, _), owner in zip(encoding["offset_mapping"], sides, strict=True) if owner == side]
        # A token that is only space goes to the next word. An argument of no tokens was read as one unknown token.
        owners = torch.tensor([min(bisect_right(ends, start), len(spans) - 1) for start in starts] or [0])
        owners = owners[: model.config.max_argument_length]
        weights = {
            kind: owners.bincount(output[kind][0, side, : len(owners)].float().cpu(), len(spans)).tolist()
            for kind in KINDS
            if kind in output
        }
        arguments.append(AttendedArgument(text, spans, owners.bincount(minlength=len(spans)).tolist(), weights))
    predictor.truncated += max(sides.count(0), sides.count(1)) > model.config.max_argument_length
    return AttendedPair(tuple(arguments), predictions_from(output.logits.cpu(), predictor.task.labels)[0])
