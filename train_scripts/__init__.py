"""Training: the scripts, and the Trainer and callback that they are built on."""

from train_scripts.selector.baselines import AllSelector, ConfidenceSelector
from train_scripts.selector.callback import SelectionCallback
from train_scripts.selector.policy import RlSelector
from train_scripts.trainer import RelationTrainer

__all__ = ["AllSelector", "ConfidenceSelector", "RelationTrainer", "RlSelector", "SelectionCallback"]
