"""Labelling any number of pairs with a trained model."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

import torch
from transformers import PreTrainedTokenizerBase

from dataset_scripts.errors import InputError
from dataset_scripts.tasks import Task
from idrr.models import RelationModel, load_model
from idrr.outcomes import likeliest_within
from idrr.tokenization import Pair, batches_by_length, count_truncated, pad, tokenize_pairs

# Enough pairs to sort into batches of like length, and few enough that memory stays flat.
_WINDOW = 1024


@dataclass(frozen=True)
class Prediction:
    """Only a model with a mask readout gives `sense`, a level-2 sense of `label`, and a `connective` for it.

    `no_relation` is the probability that no sense relates the arguments, where the model has learned that. The other
    fields assume that one does.
    """

    label: str
    scores: dict[str, float]
    sense: str | None = None
    connective: str | None = None
    no_relation: float | None = None

    def as_row(self) -> dict[str, Any]:
        """The fields that the model gives."""
        return {name: value for name, value in vars(self).items() if value is not None}


def predictions_from(logits: torch.Tensor, labels: tuple[str, ...]) -> list[Prediction]:
    rows = logits.float().softmax(-1).tolist()
    return [Prediction(labels[row.index(max(row))], dict(zip(labels, row, strict=True))) for row in rows]


def output_fields(config: Any) -> list[str]:
    """The fields of the model's output that `detailed_predictions` reads."""
    has_outcomes = getattr(config, "readout", None) == "mask"
    has_no_relation = getattr(config, "no_relation_threshold", None) is not None
    return ["logits", *["outcome_logits"] * has_outcomes, *["no_relation_logit"] * has_no_relation]


def detailed_predictions(outputs: Mapping[str, torch.Tensor], config: Any) -> list[Prediction]:
    predictions = predictions_from(outputs["logits"], tuple(label for _, label in sorted(config.id2label.items())))
    details: list[dict[str, Any]] = [{} for _ in predictions]
    if "outcome_logits" in outputs:
        for row, prediction, logits in zip(details, predictions, outputs["outcome_logits"].tolist(), strict=True):
            row["sense"], row["connective"] = likeliest_within(prediction.label, config.outcomes, logits)
    if "no_relation_logit" in outputs:
        for row, probability in zip(details, outputs["no_relation_logit"].sigmoid().tolist(), strict=True):
            row["no_relation"] = probability
    return [replace(prediction, **row) for prediction, row in zip(predictions, details, strict=True)]


class Predictor:
    """A model with its tokenizer. `truncated` counts the pairs so far that had an argument cut short."""

    def __init__(self, model: RelationModel, tokenizer: PreTrainedTokenizerBase) -> None:
        self.model = model.eval()
        self.tokenizer = tokenizer
        self.task = Task(model.config.task, tuple(label for _, label in sorted(model.config.id2label.items())))
        self.truncated = 0

    @classmethod
    def from_pretrained(cls, name: str | Path | None = None, device: str | None = None, *, int8: bool = False) -> Self:
        """Load a run's folder, a Hub repository or the default model, onto the accelerator if there is one."""
        if int8:
            raise InputError("This version cannot predict in int8. Leave out --int8.")
        model, tokenizer = load_model(name)
        try:
            model.to(device or torch.accelerator.current_accelerator(check_available=True) or "cpu")
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"Cannot use the device {device!r}: {str(error).splitlines()[0]}. Try cpu.") from error
        return cls(model, tokenizer)

    def predict(self, pairs: Iterable[Pair]) -> list[Prediction]:
        """A prediction for each `(arg1, arg2)`, in order."""
        return list(self.stream(pairs))

    def stream(self, pairs: Iterable[Pair]) -> Iterator[Prediction]:
        """As `predict`, reading and answering a window of pairs at a time."""
        checked = (checked_pair(pair, f"Pair {number}") for number, pair in enumerate(pairs, 1))
        while window := list(islice(checked, _WINDOW)):
            yield from detailed_predictions(self._outputs(window), self.model.config)

    @torch.inference_mode()
    def _outputs(self, pairs: list[Pair]) -> dict[str, torch.Tensor]:
        config = self.model.config
        sequences = tokenize_pairs(self.tokenizer, pairs)
        self.truncated += count_truncated(sequences, config.sep_token_id, config.max_argument_length)
        fields = output_fields(config)
        outputs: dict[str, torch.Tensor] = {}
        for batch in batches_by_length([len(ids) for ids in sequences]):
            inputs = pad([sequences[index] for index in batch], config.pad_token_id)
            output = self.model(**{name: tensor.to(self.model.device) for name, tensor in inputs.items()})
            outputs = outputs or {name: torch.empty(len(pairs), *output[name].shape[1:]) for name in fields}
            for name in fields:
                outputs[name][batch] = output[name].float().cpu()
        return outputs


def checked_pair(pair: Pair, origin: str = "A pair") -> Pair:
    if (
        isinstance(pair, str | dict)
        or len(pair) != 2
        or not all(isinstance(text, str) and text.strip() for text in pair)
    ):
        raise InputError(f"{origin}: expected (arg1, arg2), two non-empty strings; found {pair!r:.100}.")
    return pair[0], pair[1]
