"""The runs of a sweep that are still to do."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from teachkit.experiments.sweep_runs import Chunk, Failure, Report

TURN_SECONDS = 0.25  # long enough that handing runs over costs little, short enough that little can be lost


class Backlog:
    """Gives runs out in stretches whose length follows how long runs have been taking."""

    def __init__(self, finished: list[Chunk], seeds: NDArray[np.uint32]) -> None:
        edges = [0, *(edge for chunk in finished for edge in (chunk.start, chunk.stop)), len(seeds)]
        self._stretches = deque(gap for gap in map(range, edges[::2], edges[1::2]) if gap)
        self._suspects: set[int] = set()
        self.seeds, self.left = seeds, sum(map(len, self._stretches))
        self.done, self.seconds = 0, 0.0

    def take(self, workers: int) -> range:
        size = max(1, min(2 * self.done, int(TURN_SECONDS * self.done / (self.seconds or 1)), self.left // workers))
        stretch = self._stretches.popleft()
        size = 1 if stretch.start in self._suspects else size
        self.left -= len(stretch)
        self.put_back(stretch[size:])
        return stretch[:size]

    def task(self, runs: range) -> tuple[int, list[int]]:
        """The arguments of `RunPlayer.play`."""
        return runs.start, self.seeds[runs.start : runs.stop].tolist()

    def put_back(self, runs: range) -> None:
        if runs:
            self._stretches.appendleft(runs)
            self.left += len(runs)

    def note(self, runs: range, report: Report) -> range:
        """Those of `runs` that the report does not have."""
        self.done += report.runs
        self.seconds += report.seconds
        return runs[report.runs :]

    def lost(self, runs: range, why: str, certain: bool = False) -> Report:
        """Their process died. Each is played again by itself, and fails if it dies again: the cause may be outside."""
        if len(runs) == 1 and (certain or runs.start in self._suspects):
            return Report([Chunk(runs.start, runs.stop, [], Failure(why, fatal=True))])
        self._suspects.update(runs)
        self.put_back(runs)
        return Report([])
