"""Finding the two arguments in a tokenized pair. Each model folder holds a copy, since it travels alone."""

import torch
from torch import Tensor
from transformers import PreTrainedConfig


def split_arguments(
    input_ids: Tensor, attention_mask: Tensor | None, config: PreTrainedConfig
) -> tuple[Tensor, Tensor]:
    """Split `[CLS] arg1 [SEP]... arg2 [SEP]` at its first separator, and truncate each argument.

    Returns ids and a mask, both (batch, 2, length), without special tokens and padded on the right.
    An argument of no tokens becomes one unknown token.
    """
    real = input_ids != config.pad_token_id if attention_mask is None else attention_mask.bool()
    separators = real & (input_ids == config.sep_token_id)
    if (separators.sum(1) < 2).any():
        raise ValueError(
            "Expected two non-empty arguments, found a single text. "
            "Call tokenizer(arg1, arg2), or give the pipeline {'text': arg1, 'text_pair': arg2}."
        )
    words = real & ~separators & (real.cumsum(1) > 1)
    second = separators.cumsum(1) > 0
    member = torch.stack([words & ~second, words & second], dim=1)
    position = member.cumsum(-1) - 1
    member &= position < config.max_argument_length
    lengths = member.sum(-1).clamp(min=1)

    mask = torch.arange(int(lengths.max()), device=input_ids.device) < lengths.unsqueeze(-1)
    ids = torch.where(mask, config.unk_token_id, config.pad_token_id)
    row, argument, column = member.nonzero(as_tuple=True)
    ids[row, argument, position[member]] = input_ids[row, column].long()
    return ids, mask


def frame_alone(ids: Tensor, mask: Tensor, config: PreTrainedConfig) -> tuple[Tensor, Tensor]:
    """Turn (texts, length) arguments into `[CLS] argument [SEP]`, with its mask."""
    lengths = mask.sum(1, keepdim=True)
    framed = torch.nn.functional.pad(ids, (1, 1), value=config.pad_token_id)[:, : int(lengths.max()) + 2]
    framed[:, 0] = config.cls_token_id
    framed = framed.scatter(1, lengths + 1, config.sep_token_id)
    return framed, torch.arange(framed.shape[1], device=ids.device) < lengths + 2
