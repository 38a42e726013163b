"""Better evidence for the RL selector: what a masked language model makes of the gap between the arguments."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from train_scripts.selector.policy import belief_in_label, standardised
from train_scripts.selector.reward import RidgeProbe, Vectors

_TOKENS_EACH_SIDE = 24
_TEMPERATURE = 5.0


def is_masked_language_model(encoder_config: Any) -> bool:
    """As it was saved. An encoder tuned for something else, such as sentence similarity, has lost that skill."""
    names = getattr(encoder_config, "architectures", None) or ()
    return any(name.endswith(("ForMaskedLM", "ForPreTraining")) for name in names)


def around_gap(first: Sequence[int], second: Sequence[int], mask_token_id: int, limit: int) -> tuple[int, ...]:
    """The end of Arg1, a mask where a connective would stand, and the start of Arg2, in at most `limit` tokens."""
    each_side = max(1, min(_TOKENS_EACH_SIDE, (limit - 1) // 2))
    return (*first[-each_side:], mask_token_id, *second[:each_side])


def gap_states(train: Vectors, pool: Vectors) -> Tensor:
    """(pool, 3): how far a cross-fitted head on the states at the mask believes each label, and a constant.

    The belief comes as it is and relative to the label's share, so that the policy decides how to treat rare labels.
    """
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        probe = RidgeProbe(train, pool, dev=train)  # No reward is asked of it.
    probabilities = probe.cross_fitted_probabilities(_TEMPERATURE)
    return standardised([belief_in_label(probabilities, pool.labels, relative) for relative in (False, True)])
