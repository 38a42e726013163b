"""Mining on several processes, with results in the order of the text."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

from dataset_scripts.errors import InputError
from dataset_scripts.mining.miner import Findings, Miner
from dataset_scripts.mining.passages import PASSAGE_CHARACTERS, Passage

_LONGEST_BATCH = 200
_miner: Miner


def mine_in_order(miner: Miner, passages: Iterable[Passage], processes: int) -> Iterator[Findings]:
    if processes == 1:
        yield from map(miner.mine, passages)
        return
    # `map` would read every file ahead; a short queue keeps memory flat.
    waiting: deque[Future[list[Findings]]] = deque()
    with ProcessPoolExecutor(processes, initializer=_start_worker, initargs=(miner,)) as executor:
        try:
            for batch in _batches(passages):
                waiting.append(executor.submit(_mine_batch, batch))
                if len(waiting) > 2 * processes:
                    yield from waiting.popleft().result()
            while waiting:
                yield from waiting.popleft().result()
        except BrokenExecutor as error:
            raise InputError("A mining process was killed. Run again to continue, with a lower --num_proc.") from error


def _batches(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    """Small files travel together."""
    batch, size = [], 0
    for passage in passages:
        batch.append(passage)
        size += passage.size
        if size >= PASSAGE_CHARACTERS or len(batch) == _LONGEST_BATCH:
            yield batch
            batch, size = [], 0
    yield batch


def _start_worker(miner: Miner) -> None:
    global _miner
    _miner = miner
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A worker whose parent was killed would wait for work for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _mine_batch(batch: list[Passage]) -> list[Findings]:
    return [_miner.mine(passage) for passage in batch]
