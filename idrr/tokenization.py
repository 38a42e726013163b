"""Pairs as token ids, and batches of them with little padding."""

from collections.abc import Iterator, Sequence

import torch
from transformers import PreTrainedTokenizerBase

Pair = tuple[str, str]
TOKENS_PER_BATCH = 2048


def tokenize_pairs(tokenizer: PreTrainedTokenizerBase, pairs: Sequence[Pair]) -> list[list[int]]:
    """Untruncated ids: the models truncate each argument themselves."""
    if not pairs:
        return []
    first, second = (list(texts) for texts in zip(*pairs, strict=True))
    return tokenizer(first, second, verbose=False, return_attention_mask=False, return_token_type_ids=False)[
        "input_ids"
    ]


def arguments_of(ids: list[int], separator: int) -> tuple[list[int], list[int]]:
    border = ids.index(separator)
    return ids[1:border], [token for token in ids[border:] if token != separator]


def count_truncated(sequences: Sequence[list[int]], separator: int, limit: int) -> int:
    """How many pairs have an argument of more than `limit` tokens."""
    return sum(len(ids) > limit and max(map(len, arguments_of(ids, separator))) > limit for ids in sequences)


def truncate(ids: list[int], separator: int, limit: int) -> list[int]:
    """Without the tokens that the model would drop, so that they take no room in a batch."""
    if len(ids) <= limit:
        return ids
    first, second = arguments_of(ids, separator)
    return [ids[0], *first[:limit], *[separator] * (ids.count(separator) - 1), *second[:limit], separator]


def batches_by_length(lengths: Sequence[int], budget: int = TOKENS_PER_BATCH) -> Iterator[list[int]]:
    """Indices in batches of like length, each of at most `budget` tokens with padding."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    for batch in batches_in_order([lengths[index] for index in order], budget):
        yield [order[place] for place in batch]


def batches_in_order(lengths: Sequence[int], budget: int = TOKENS_PER_BATCH) -> Iterator[list[int]]:
    """Indices in batches of neighbours, each of at most `budget` tokens with padding."""
    batch: list[int] = []
    longest = 0
    for index, length in enumerate(lengths):
        if batch and (len(batch) + 1) * max(longest, length) > budget:
            yield batch
            batch, longest = [], 0
        batch.append(index)
        longest = max(longest, length)
    if batch:
        yield batch


def pad(sequences: Sequence[Sequence[int]], pad_token_id: int) -> dict[str, torch.Tensor]:
    lengths = torch.tensor([len(ids) for ids in sequences])
    longest = int(lengths.max())
    input_ids = torch.tensor([[*ids, *[pad_token_id] * (longest - len(ids))] for ids in sequences])
    return {"input_ids": input_ids, "attention_mask": torch.arange(longest) < lengths.unsqueeze(1)}
