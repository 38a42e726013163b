"""The selector behind each value of `--selector`."""

from collections.abc import Callable

import torch

from train_scripts.arguments import RunArguments
from train_scripts.model_inputs import ModelInputs
from train_scripts.selector.baselines import AllSelector, ConfidenceSelector, RandomSelector
from train_scripts.selector.paper import PaperSelector
from train_scripts.selector.policy import RlSelector


def _rl(arguments: RunArguments, inputs: ModelInputs) -> RlSelector:
    return RlSelector(guard=arguments.selector_guard, states=inputs.gap_states)


SELECTORS: dict[str, Callable[[RunArguments, ModelInputs], torch.nn.Module]] = {
    "rl": _rl,
    "paper": lambda arguments, inputs: PaperSelector(batches=arguments.pool_batches),
    "confidence": lambda arguments, inputs: ConfidenceSelector(),
    "random": lambda arguments, inputs: RandomSelector(_rl(arguments, inputs)),
    "all": lambda arguments, inputs: AllSelector(),
}
