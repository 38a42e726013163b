"""Labelling any number of pairs with a trained model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

import torch
from transformers import PreTrainedTokenizerBase

from dataset_scripts.errors import InputError
from dataset_scripts.tasks import Task
from idrr.models import RelationModel, load_model
from idrr.tokenization import Pair, batches_by_length, count_truncated, pad, tokenize_pairs

# Enough pairs to sort into batches of like length, and few enough that memory stays flat.
_WINDOW = 1024


@dataclass(frozen=True)
class Prediction:
    label: str
    scores: dict[str, float]


def predictions_from(logits: torch.Tensor, labels: tuple[str, ...]) -> list[Prediction]:
    rows = logits.float().softmax(-1).tolist()
    return [Prediction(labels[row.index(max(row))], dict(zip(labels, row, strict=True))) for row in rows]


class Predictor:
    """A model with its tokenizer. `truncated` counts the pairs so far that had an argument cut short."""

    def __init__(self, model: RelationModel, tokenizer: PreTrainedTokenizerBase) -> None:
        self.model = model.eval()
        self.tokenizer = tokenizer
        self.task = Task(model.config.task, tuple(label for _, label in sorted(model.config.id2label.items())))
        self.truncated = 0

    @classmethod
    def from_pretrained(cls, name: str | Path, device: str | None = None) -> Self:
        """Load a run's folder or a Hub repository, onto the accelerator if there is one."""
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
            yield from predictions_from(self._logits(window), self.task.labels)

    @torch.inference_mode()
    def _logits(self, pairs: list[Pair]) -> torch.Tensor:
        config = self.model.config
        sequences = tokenize_pairs(self.tokenizer, pairs)
        self.truncated += count_truncated(sequences, config.sep_token_id, config.max_argument_length)
        logits = torch.empty(len(pairs), config.num_labels)
        for batch in batches_by_length([len(ids) for ids in sequences]):
            inputs = pad([sequences[index] for index in batch], config.pad_token_id)
            output = self.model(**{name: tensor.to(self.model.device) for name, tensor in inputs.items()})
            logits[batch] = output.logits.float().cpu()
        return logits


def checked_pair(pair: Pair, origin: str = "A pair") -> Pair:
    if (
        isinstance(pair, str | dict)
        or len(pair) != 2
        or not all(isinstance(text, str) and text.strip() for text in pair)
    ):
        raise InputError(f"{origin}: expected (arg1, arg2), two non-empty strings; found {pair!r:.100}.")
    return pair[0], pair[1]
