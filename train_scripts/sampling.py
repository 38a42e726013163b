"""Which rows an epoch trains on, and in what order."""

from collections.abc import Iterator, Sequence

import torch

_BATCHES_SORTED_TOGETHER = 32


class SelectionSampler(torch.utils.data.Sampler[int]):
    """One pass over the labelled rows and the selected rows of the pool, which follow them in the dataset.

    A Trainer fixes its steps and schedule before the first epoch, so the length cannot follow the selection. It is
    that of the whole dataset. The pass is spread evenly over the epoch's steps, and so over the learning-rate
    schedule. The steps between hold filler, and `rows_in_step` tells a trainer to skip them.
    """

    def __init__(self, labelled: int, pool: int, batch_size: int, seed: int, lengths: Sequence[int] | None) -> None:
        self.labelled = labelled
        self.batch_size = batch_size
        self.seed = seed
        self.lengths = None if lengths is None else torch.tensor(lengths)
        self.epoch = 0
        self.selected = torch.zeros(pool, dtype=torch.bool)
        self.set_steps(-(-len(self) // batch_size), batch_size)

    def __len__(self) -> int:
        return self.labelled + len(self.selected)

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def set_steps(self, steps: int, rows_per_step: int) -> None:
        """An epoch's optimiser steps, and the rows that one takes over all processes and accumulated batches."""
        self.steps, self.rows_per_step = steps, rows_per_step
        self.select(self.selected)

    def select(self, selected: torch.Tensor) -> None:
        self.selected = selected
        active = self.labelled + int(selected.sum())
        starts = range(0, active, self.rows_per_step)[: self.steps]
        self._rows_by_step = {
            number * self.steps // len(starts): min(self.rows_per_step, active - start)
            for number, start in enumerate(starts)
        }

    def rows_in_step(self, step: int) -> int:
        """How many rows at the start of this step belong to the pass; the rest are filler."""
        return self._rows_by_step.get(step % self.steps, 0)

    def active_rows(self) -> torch.Tensor:
        return torch.cat([torch.arange(self.labelled), self.labelled + self.selected.nonzero().squeeze(1)])

    def __iter__(self) -> Iterator[int]:
        one_pass = self._shuffled(self.active_rows())
        order = one_pass.repeat(-(-len(self) // len(one_pass)))[: len(self)]
        for step, rows in zip(self._rows_by_step, one_pass.split(self.rows_per_step), strict=False):
            order[step * self.rows_per_step :][: len(rows)] = rows
        return iter(order.tolist())

    def _shuffled(self, rows: torch.Tensor) -> torch.Tensor:
        generator = torch.Generator().manual_seed(self.seed * 100_003 + self.epoch)
        order = rows[torch.randperm(len(rows), generator=generator)]
        if self.lengths is not None and len(order) >= self.batch_size:
            # Batches of like length, in random order. The short batch stays last, or the others would shift.
            full = len(order) - len(order) % self.batch_size
            spans = order[:full].split(self.batch_size * _BATCHES_SORTED_TOGETHER)
            batches = torch.cat([span[self.lengths[span].argsort(stable=True)] for span in spans])
            batches = batches.view(-1, self.batch_size)
            order[:full] = batches[torch.randperm(len(batches), generator=generator)].flatten()
        return order
