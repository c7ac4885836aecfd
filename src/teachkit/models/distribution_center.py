"""A warehouse that staffs its shifts by rule of thumb, after NetLogo's Distribution Center: real dates, and a log."""

import itertools
import math
from collections import deque
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import pandas as pd

from teachkit.core.model import Model
from teachkit.core.parameters import slider
from teachkit.core.schedule import Schedule

START, END = datetime(2020, 5, 1, 8), datetime(2020, 5, 31, 8)
MINUTE, SHIFT, DAY = timedelta(minutes=1), timedelta(hours=8), timedelta(days=1)
STAFF = {"day": 6, "evening": 6, "night": 8}  # from 08:00, 16:00 and midnight
DESK, BINS = (-2, 0), [(2, y) for y in range(-16, 17)]
# An order takes a minute, plus the walk to its bin and back at half a cell a second.
TRIPS = [(bin_, MINUTE + timedelta(seconds=2 * math.dist(DESK, bin_) / 0.5)) for bin_ in BINS]
TICKS = (END - START) // MINUTE


@dataclass(slots=True)
class Shift:
    name: str
    workers: list[int]  # their numbers
    ends: datetime = START
    log_from: int = 0  # where today's entries begin


@dataclass(slots=True)
class Worker:
    number: int
    shift: Shift
    bin: tuple[int, int] | None = None  # while picking an order
    since: datetime = START


class DistributionCenter(Model):
    """Orders arrive day and night, and three shifts of workers pick them. One tick is a minute of May 2020.

    `queue` holds the arrival times of the orders that wait, and `on_duty` the workers who are there.
    """

    mean_order_interval: float = slider(
        30, 5, 60, live=True, aliases=["mean-order-interval"], help="Mean seconds from one order to the next."
    )
    backlog_tolerance: int = slider(
        50,
        0,
        200,
        live=True,
        aliases=["backlog-tolerance"],
        help="A shift that ends with more orders waiting gains a worker.",
    )
    waiting_tolerance: float = slider(
        0.2, 0, 0.5, step=0.01, live=True, aliases=["waiting-tolerance"],
        help="A shift that spent more of its time waiting loses a worker.",
    )  # fmt: skip

    def setup(self) -> None:
        self.schedule = Schedule(START)
        numbers = itertools.count(1)
        self.shifts = [Shift(name, [next(numbers) for _ in range(size)]) for name, size in STAFF.items()]
        self.on_duty: list[Worker] = []
        self.queue: deque[datetime] = deque()
        self.added = self.removed = 0
        self._arrivals: list[datetime] = []
        self._log: list[tuple[datetime, str, int, str, timedelta | None]] = []
        # Drawn in bulk, because single random numbers are slow.
        self._trips: list[tuple[tuple[int, int], timedelta]] = []
        self._gaps: dict[float, list[timedelta]] = {}  # by their mean
        self.schedule.after(self._more_gaps().pop(), self.receive_order)
        for index, shift in enumerate(self.shifts):
            self.schedule.every(DAY, self.end_shift, shift, start=START + (index + 1) * SHIFT)
            self.schedule.every(DAY, self.begin_shift, shift, start=START + index * SHIFT)

    def receive_order(self) -> None:
        now = self.schedule.now
        self.queue.append(now)
        self._arrivals.append(now)
        gaps = self._gaps.get(self.mean_order_interval) or self._more_gaps()
        self.schedule.after(gaps.pop(), self.receive_order)

    def begin_shift(self, shift: Shift) -> None:
        shift.ends, shift.log_from = self.schedule.now + SHIFT, len(self._log)
        for number in shift.workers:
            self._log.append((self.schedule.now, shift.name, number, "arrive", None))
            self.on_duty.append(worker := Worker(number, shift))
            self.look_for_work(worker)

    def look_for_work(self, worker: Worker) -> None:
        now, shift = self.schedule.now, worker.shift
        if now >= shift.ends:
            self._log.append((now, shift.name, worker.number, "leave", None))
            self.on_duty.remove(worker)
            return
        if self.queue:
            self.queue.popleft()
            event, (worker.bin, duration) = "pick", (self._trips or self._more_trips()).pop()
        else:
            event, worker.bin, duration = "wait", None, MINUTE
        worker.since = now
        self._log.append((now, shift.name, worker.number, event, duration))
        self.schedule.after(duration, self.look_for_work, worker)

    def end_shift(self, shift: Shift) -> None:
        waits = sum(entry[3] == "wait" for entry in self._log[shift.log_from :] if entry[1] == shift.name)
        waiting_share = waits * MINUTE / (len(shift.workers) * SHIFT)
        if len(self.queue) > self.backlog_tolerance:
            self.added += 1
            shift.workers.append(sum(STAFF.values()) + self.added)
            self._log.append((self.schedule.now, shift.name, shift.workers[-1], "added", None))
        if waiting_share > self.waiting_tolerance and len(shift.workers) > 1:
            self.removed += 1
            self._log.append((self.schedule.now, shift.name, shift.workers.pop(), "removed", None))

    def go(self) -> None:
        self.schedule.run_until(self.schedule.now + MINUTE)

    def done(self) -> bool:
        return self.ticks >= TICKS

    def report(self) -> dict[str, Any]:
        waiting = [worker.bin for worker in self.on_duty].count(None)
        day, evening, night = self.shifts
        return {
            "time": self.schedule.now,
            "days": self.ticks / 1440,
            "orders_received": len(self._arrivals),
            "orders_taken": len(self._arrivals) - len(self.queue),
            "backlog": len(self.queue),
            "picking": len(self.on_duty) - waiting,
            "waiting": waiting,
            "workers_added": self.added,
            "workers_removed": self.removed,
            "day_shift": len(day.workers),
            "evening_shift": len(evening.workers),
            "night_shift": len(night.workers),
        }

    def _more_gaps(self) -> list[timedelta]:
        microseconds = self.rng.exponential(1e6 * self.mean_order_interval, 1000)
        self._gaps = {self.mean_order_interval: microseconds.astype("timedelta64[us]").tolist()}
        return self._gaps[self.mean_order_interval]

    def _more_trips(self) -> list[tuple[tuple[int, int], timedelta]]:
        self._trips = [TRIPS[index] for index in self.rng.integers(len(TRIPS), size=1000).tolist()]
        return self._trips

    def log(self) -> pd.DataFrame:
        """What the workers did: `time`, `shift`, `worker`, `event`, and a pick's or wait's `duration` in seconds."""
        table = pd.DataFrame(self._log, columns=["time", "shift", "worker", "event", "duration"])
        return table.assign(
            time=pd.to_datetime(table.time), duration=pd.to_timedelta(table.duration).dt.total_seconds()
        )

    def orders(self) -> pd.DataFrame:
        """When each order was `received` and `taken`. The oldest is always taken first."""
        times = {"received": self._arrivals, "taken": [entry[0] for entry in self._log if entry[3] == "pick"]}
        return pd.DataFrame({name: pd.Series(each, dtype="datetime64[us]") for name, each in times.items()})
