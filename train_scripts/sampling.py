"""Which rows an epoch trains on, and in what order."""

from collections.abc import Iterator, Sequence

import torch

_BATCHES_SORTED_TOGETHER = 32


class SelectionSampler(torch.utils.data.Sampler[int]):
    """Cycles through the labelled rows and the selected rows of the pool, which follow them in the dataset.

    A Trainer fixes its steps and schedule before the first epoch, so the length cannot follow the selection. It is
    that of the whole dataset: each active row comes at least once an epoch, and more often when few are selected.
    """

    def __init__(self, labelled: int, pool: int, batch_size: int, seed: int, lengths: Sequence[int] | None) -> None:
        self.labelled = labelled
        self.selected = torch.zeros(pool, dtype=torch.bool)
        self.batch_size = batch_size
        self.seed = seed
        self.lengths = None if lengths is None else torch.tensor(lengths)
        self.epoch = 0

    def __len__(self) -> int:
        return self.labelled + len(self.selected)

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def active_rows(self) -> torch.Tensor:
        return torch.cat([torch.arange(self.labelled), self.labelled + self.selected.nonzero().squeeze(1)])

    def __iter__(self) -> Iterator[int]:
        generator = torch.Generator().manual_seed(self.seed * 100_003 + self.epoch)
        active = self.active_rows()
        passes = -(-len(self) // len(active))
        order = torch.cat([active[torch.randperm(len(active), generator=generator)] for _ in range(passes)])[
            : len(self)
        ]
        if self.lengths is not None and len(order) >= self.batch_size:
            # Batches of like length, in random order. The short batch stays last, or the others would shift.
            full = len(order) - len(order) % self.batch_size
            spans = order[:full].split(self.batch_size * _BATCHES_SORTED_TOGETHER)
            batches = torch.cat([span[self.lengths[span].argsort(stable=True)] for span in spans]).view(
                -1, self.batch_size
            )
            order[:full] = batches[torch.randperm(len(batches), generator=generator)].flatten()
        return iter(order.tolist())
