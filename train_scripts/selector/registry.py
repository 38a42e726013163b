"""The selector behind each value of `--selector`."""

from collections.abc import Callable

import torch

from train_scripts.arguments import RunArguments
from train_scripts.selector.baselines import AllSelector, ConfidenceSelector, RandomSelector
from train_scripts.selector.paper import PaperSelector
from train_scripts.selector.policy import RlSelector

SELECTORS: dict[str, Callable[[RunArguments], torch.nn.Module]] = {
    "rl": lambda arguments: RlSelector(guard=arguments.selector_guard),
    "paper": lambda arguments: PaperSelector(batches=arguments.pool_batches),
    "confidence": lambda arguments: ConfidenceSelector(),
    "random": lambda arguments: RandomSelector(RlSelector(guard=arguments.selector_guard)),
    "all": lambda arguments: AllSelector(),
}
