"""Training: the scripts, and the Trainer and callback that they are built on."""

import os

# Idle OpenMP threads spin for milliseconds, so one busy process beside us can slow small steps tenfold.
# OpenMP reads this when torch loads.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")

from train_scripts.selector.baselines import AllSelector, ConfidenceSelector, RandomSelector
from train_scripts.selector.callback import SelectionCallback
from train_scripts.selector.paper import PaperSelector
from train_scripts.selector.policy import RlSelector
from train_scripts.trainer import RelationTrainer

__all__ = [
    "AllSelector",
    "ConfidenceSelector",
    "PaperSelector",
    "RandomSelector",
    "RelationTrainer",
    "RlSelector",
    "SelectionCallback",
]
