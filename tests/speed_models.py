"""Tiny models of every kind, and their scores, for the tests of the fast paths."""

import torch
from torch import nn

import idrr
from tests import tiny

KINDS = {
    "sde": ("sde", {"num_filters": 4, "kernel_width": 4}),
    "joint": ("ipal", {}),
    "separate": ("ipal", {"encoding": "separate"}),
    "first": ("ipal", {"readout": "first"}),
    "mask": ("ipal", {"readout": "mask"}),
}
PAIRS = [
    *tiny.PAIRS,
    *((row["arg1"], row["arg2"]) for row in tiny.make_rows(20, seed=3)),
    ("the green mill " * 30, "a river " * 30),
    ("the mill", "\u200b"),
    tiny.PAIRS[0],
]


def deeper_model(encoder, kind, encoder_settings=(), **settings):
    """With two layers, so that the last differs from the rest, and no bias or norm left at a neutral value."""
    architecture, defaults = KINDS[kind]
    shallow, tokenizer = idrr.create_model(architecture, encoder, **defaults, **settings)
    config = shallow.config.to_dict()
    depth = "n_layers" if "n_layers" in config["encoder_config"] else "num_hidden_layers"
    config["encoder_config"] |= {depth: 2, **dict(encoder_settings)}
    torch.manual_seed(0)
    model = type(shallow)(type(shallow.config).from_dict(config))
    for name, parameter in model.named_parameters():
        nn.init.normal_(parameter, float("norm.weight" in name.lower()), 0.2)
    return model.eval(), tokenizer


def scores_of(predictor, pairs=PAIRS):
    return torch.tensor([list(prediction.scores.values()) for prediction in predictor.predict(pairs)])


@torch.no_grad()
def plain_scores(model, tokenizer):
    return model(**tiny.encode(tokenizer, PAIRS)).logits.softmax(-1)
