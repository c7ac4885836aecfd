"""Handing a sweep's runs to this process, this machine's cores, or any executor."""

import contextlib
import pickle
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait

import cloudpickle
import numpy as np
from numpy.typing import NDArray

from teachkit.core.model import Model
from teachkit.experiments.plan import Chunk, Plan, play_runs

CHUNK_SECONDS = 0.25  # long enough that handing a chunk over costs little, short enough that little can be lost
WORTH_WORKERS = 4.0  # seconds of work left; starting processes takes about one
MOST_IN_FLIGHT = 512  # chunks, on an executor whose size we do not know


def cores() -> int:
    """As many as this process may use, which in a container is fewer than the machine has."""
    import loky

    return int(loky.cpu_count())


@contextlib.contextmanager
def cluster(address: str | None) -> Iterator[Executor | None]:
    """An executor on the Dask scheduler at `address`, or None without one."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise OSError("A scheduler needs Dask: install teachkit[cluster].") from None
    with Client(address, timeout=10) as client:
        yield client.get_executor()


class Queue:
    """The runs still to do, given out in chunks whose size follows how long runs have been taking."""

    def __init__(self, stretches: list[range], seeds: NDArray[np.uint32]) -> None:
        self.stretches, self.seeds = deque(stretches), seeds
        self.left = sum(map(len, stretches))
        self.done, self.seconds = 0, 0.0

    def take(self, workers: int) -> tuple[int, list[int]]:
        size = min(2 * self.done, int(CHUNK_SECONDS * self.done / (self.seconds or 1)), self.left // workers)
        stretch = self.stretches.popleft()
        runs, rest = stretch[: max(1, size)], stretch[max(1, size) :]
        if rest:
            self.stretches.appendleft(rest)
        self.left -= len(runs)
        return runs.start, self.seeds[runs.start : runs.stop].tolist()

    def note(self, chunk: Chunk) -> Chunk:
        self.done += chunk.stop - chunk.start
        self.seconds += chunk.seconds
        return chunk


def chunks(kind: type[Model], plan: Plan, queue: Queue, executor: Executor | None) -> Generator[Chunk, None, None]:
    """Every chunk of results, as it is finished."""
    if executor is not None:
        yield from _on(executor, MOST_IN_FLIGHT, _pickled(kind), plan, queue)
        return
    may_share = True
    while queue.left:
        yield queue.note(play_runs(kind, plan, *queue.take(workers=1)))
        if may_share and queue.seconds > 0.1 and queue.left * queue.seconds / queue.done > WORTH_WORKERS:
            may_share, workers, model = False, min(cores(), queue.left), None
            with contextlib.suppress(TypeError):  # then it stays in this process
                model = _pickled(kind)
            if workers > 1 and model:
                import loky

                pool = loky.ProcessPoolExecutor(workers)
                try:
                    yield from _on(pool, 2 * workers, model, plan, queue)
                finally:
                    pool.shutdown(kill_workers=True)


def _on(executor: Executor, in_flight: int, model: bytes, plan: Plan, queue: Queue) -> Iterator[Chunk]:
    waiting: set[Future[Chunk]] = set()
    try:
        while queue.left or waiting:
            while queue.left and len(waiting) < min(in_flight, 32 + queue.done // 8):
                waiting.add(executor.submit(play_runs, model, plan, *queue.take(min(in_flight, 16))))
            finished, waiting = wait(waiting, return_when=FIRST_COMPLETED)
            for future in sorted(finished, key=lambda each: each.exception() is not None):  # keep what can be kept
                yield queue.note(future.result())
    finally:
        for future in waiting:
            future.cancel()


def _pickled(kind: type[Model]) -> bytes:
    """With its code, if it was written in a notebook, since a worker cannot import it from there."""
    try:
        return bytes(cloudpickle.dumps(kind))
    except (pickle.PicklingError, TypeError) as error:
        raise TypeError(
            f"{kind.__name__} cannot be sent to workers, because of something it refers to: {error}"
        ) from None
