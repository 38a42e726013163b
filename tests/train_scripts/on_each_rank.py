"""Runs both scripts' `main` under one launch, and notes what this process saw and did."""

import json
import os
import sys
from pathlib import Path

import torch

from train_scripts import RelationTrainer, train_ipal, train_sde
from train_scripts.feature_cache import FeatureCache

folder, flags = Path(sys.argv[1]), sys.argv[2:]
notes = {"selections": [], "stored": [], "written": [], "weights": []}
select, store, train = RelationTrainer.select, FeatureCache.store, RelationTrainer.train


def noting_select(self, selected):
    notes["selections"].append(selected.tolist())
    select(self, selected)


def noting_store(self, texts, vectors):
    notes["stored"] += texts
    store(self, texts, vectors)


def noting_train(self, *arguments):
    train(self, *arguments)
    notes["weights"].append(sum(float(parameter.detach().abs().sum()) for parameter in self.model.parameters()))


def note_writes(event, arguments):
    if event == "open" and str(arguments[0]).startswith(str(folder)) and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        notes["written"].append(Path(arguments[0]).name)


RelationTrainer.select, FeatureCache.store, RelationTrainer.train = noting_select, noting_store, noting_train
sys.addaudithook(note_writes)
train_sde.main([*flags, "--num_filters=4", f"--output_dir={folder / 'sde'}"])
train_ipal.main([*flags, "--gradient_accumulation_steps=2", f"--output_dir={folder / 'ipal'}"])
notes["world_size"] = torch.distributed.get_world_size()
text = json.dumps(notes)
(folder / f"rank{torch.distributed.get_rank()}.json").write_text(text)
