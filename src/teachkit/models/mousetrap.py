"""A chain reaction of mousetraps, after NetLogo's Discrete Event Mousetrap: no clock tick, only events."""

import functools
import math
from typing import NamedTuple

import numpy as np

from teachkit.core.model import Model
from teachkit.core.parameters import slider
from teachkit.core.schedule import Schedule

Cell = tuple[int, int]  # (row, column)

SIZE = 33
REACH = 5
BALLS = 2  # on each trap


class Ball(NamedTuple):
    start: Cell
    end: Cell
    thrown_at: float
    lands_at: float


class Mousetrap(Model):
    """A trap that snaps throws two balls, which may set off other traps. One tick is one ball's landing.

    `snap_times` has the time at which each trap snapped, or NaN, shaped (row, column). `flying` holds the balls in the
    air.
    """

    mean_flight_time: float = slider(
        1, 0.1, 5, step=0.1, limits=(0.001, 1000), aliases=["mean-flight-time"],
        help="Seconds. Each flight takes anything from none to twice as long.",
    )  # fmt: skip

    def setup(self) -> None:
        self.schedule = Schedule()
        self.snap_times = np.full((SIZE, SIZE), math.nan)
        self.flying: set[Ball] = set()
        self.snapped = self.thrown = 0
        row, column = self.rng.integers(SIZE, size=2).tolist()
        self.snap((row, column))

    def snap(self, trap: Cell) -> None:
        now, cells = self.schedule.now, within_reach(trap)
        self.snap_times[trap] = now
        self.snapped += 1
        for _ in range(BALLS):
            flight = self.rng.uniform(0, 2 * self.mean_flight_time)
            ball = Ball(trap, cells[self.rng.integers(len(cells))], now, now + flight)
            self.flying.add(ball)
            self.thrown += 1
            self.schedule.after(flight, self.land, ball)

    def land(self, ball: Ball) -> None:
        self.flying.remove(ball)
        if math.isnan(self.snap_times[ball.end]):
            self.snap(ball.end)

    def go(self) -> None:
        self.schedule.step()

    def done(self) -> bool:
        return len(self.schedule) == 0

    def report(self) -> dict[str, float]:
        return {
            "time": float(self.schedule.now),
            "balls_in_air": len(self.flying),
            "snapped": self.snapped,
            "armed": SIZE**2 - self.snapped,
        }


@functools.cache
def within_reach(trap: Cell) -> list[Cell]:
    """The cells where a ball from `trap` may land, its own included. The edges are walls."""
    rows, columns = (range(max(0, at - REACH), min(SIZE, at + REACH + 1)) for at in trap)
    return [(row, column) for row in rows for column in columns if math.dist(trap, (row, column)) <= REACH]
