"""Labelling any number of pairs with a trained model."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

import torch
from transformers import PreTrainedTokenizerBase

from dataset_scripts.errors import InputError
from dataset_scripts.tasks import Task
from idrr.encoder_layers import FloatLayers, layers_of
from idrr.hardware import has_bf16
from idrr.int8 import Int8Layers, require_runtime
from idrr.models import RelationModel, load_model
from idrr.outcomes import likeliest_within
from idrr.tokenization import Pair, batches_by_length, batches_in_order, count_truncated, pad, tokenize_pairs, truncate
from idrr.unpadded import Layers, without_padding

logger = logging.getLogger("idrr")

# Enough pairs to sort into batches of like length, and few enough that memory stays flat.
_WINDOW = 1024
# An unpadded encoder divides a batch itself. It needs enough of one for every thread, and the layers above need room.
_TOKENS_PER_THREAD, _MOST_TOKENS = 4096, 32768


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


def predictions_from(logits: torch.Tensor, labels: tuple[str, ...]) -> list[Prediction]:
    rows = logits.float().softmax(-1).tolist()
    return [Prediction(labels[row.index(max(row))], dict(zip(labels, row, strict=True))) for row in rows]


def output_fields(config: Any) -> list[str]:
    """The fields of the model's output that `detailed_predictions` reads."""
    has_outcomes = getattr(config, "readout", None) == "mask"
    has_no_relation = getattr(config, "no_relation_threshold", None) is not None
    return ["logits", *["outcome_logits"] * has_outcomes, *["no_relation_logit"] * has_no_relation]


def prediction_fields(config: Any) -> list[str]:
    """The fields of a `Prediction` that this model can fill, so that all its rows have the same columns."""
    outcomes = getattr(config, "outcomes", None) or ()
    given = [name for depth, name in ((1, "sense"), (2, "connective")) if any(each[depth] for each in outcomes)]
    return ["label", "scores", *given, *["no_relation"] * ("no_relation_logit" in output_fields(config))]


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
    """A model with its tokenizer. `truncated` counts the pairs so far that had an argument cut short.

    `int8` and `bf16` give up a little precision for speed; see docs/speed.md. Neither changes `model`.
    """

    def __init__(
        self, model: RelationModel, tokenizer: PreTrainedTokenizerBase, *, int8: bool = False, bf16: bool = False
    ) -> None:
        _check_precision(int8, bf16)
        self.model = model.eval()
        self.tokenizer = tokenizer
        self.task = Task(model.config.task, tuple(label for _, label in sorted(model.config.id2label.items())))
        self.truncated = 0
        self._int8 = Int8Layers(model, tokenizer) if int8 else None
        self._bf16 = bf16 and has_bf16(model.device)
        if bf16 and not self._bf16:
            logger.warning("warning: this %s has no bf16 instructions. Predicting in float32.", model.device.type)

    @classmethod
    def from_pretrained(
        cls, name: str | Path | None = None, device: str | None = None, *, int8: bool = False, bf16: bool = False
    ) -> Self:
        """Load a run's folder, a Hub repository or the default model, onto the accelerator if there is one.

        With `int8`, the default device is the CPU.
        """
        _check_precision(int8, bf16)  # Before the model takes seconds to load.
        model, tokenizer = load_model(name)
        accelerator = None if int8 else torch.accelerator.current_accelerator(check_available=True)
        try:
            model.to(device or accelerator or "cpu")
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"Cannot use the device {device!r}: {str(error).splitlines()[0]}. Try cpu.") from error
        return cls(model, tokenizer, int8=int8, bf16=bf16)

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
        sequences = [truncate(ids, config.sep_token_id, config.max_argument_length) for ids in sequences]
        fields, layers, device = output_fields(config), self._layers(), self.model.device
        outputs: dict[str, torch.Tensor] = {}
        for batch in self._batches([len(ids) for ids in sequences], unpadded=layers is not None):
            model = without_padding(self.model, layers) if layers else self.model
            inputs = pad([sequences[index] for index in batch], config.pad_token_id)
            with torch.autocast(device.type, torch.bfloat16) if self._bf16 else nullcontext():
                output = model(**{name: tensor.to(device) for name, tensor in inputs.items()})
            outputs = outputs or {name: torch.empty(len(pairs), *output[name].shape[1:]) for name in fields}
            for name in fields:
                outputs[name][batch] = output[name].float().cpu()
        return outputs

    def _layers(self) -> Layers | None:
        """`None` leaves the encoder as it is. An accelerator would lose more on many small kernels than on padding."""
        if self.model.device.type != "cpu" or not (layers := layers_of(self.model.encoder)):
            return None
        return self._int8 or FloatLayers(layers, self.model.encoder.config.num_attention_heads)

    def _batches(self, lengths: list[int], unpadded: bool) -> Iterator[list[int]]:
        if not unpadded:
            return batches_by_length(lengths)
        budget = min(_TOKENS_PER_THREAD * torch.get_num_threads(), _MOST_TOKENS)
        # Neighbours share sentences, which a model that reads each argument alone then reads once.
        reads_alone = getattr(self.model.config, "encoding", "separate") == "separate"
        return (batches_in_order if reads_alone else batches_by_length)(lengths, budget)


def _check_precision(int8: bool, bf16: bool) -> None:
    if int8 and bf16:
        raise InputError("Expected one of --int8 and --bf16, found both. Leave one out.")
    if int8:
        require_runtime()


def checked_pair(pair: Pair, origin: str = "A pair") -> Pair:
    if (
        isinstance(pair, str | dict)
        or len(pair) != 2
        or not all(isinstance(text, str) and text.strip() for text in pair)
    ):
        raise InputError(f"{origin}: expected (arg1, arg2), two non-empty strings; found {pair!r:.100}.")
    return pair[0], pair[1]
