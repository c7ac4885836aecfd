"""A discrete-event engine: a clock, and a heap of things that will happen."""

from __future__ import annotations

import itertools
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from heapq import heapify, heappop, heappush
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

NEVER = math.inf
LONGEST_INSTANT = 1_000_000  # events that may cause one another without the clock moving
REMEMBERED = 20  # events that `recent` shows


class Event:
    """A call of `action(*args)` at `time`. Its `state` is "waiting", "running", "ran", "failed" or "cancelled"."""

    __slots__ = ("_later", "_schedule", "action", "args", "state", "time")

    time: float
    action: Callable[..., object]
    args: tuple[Any, ...]
    state: str
    _schedule: Schedule
    _later: Iterator[float] | None  # the further times of a repeating event

    def cancel(self) -> None:
        """Make sure that the event does not run, or not again. Harmless if it is already over."""
        self._schedule._cancel(self)

    def __repr__(self) -> str:
        return f"<{_name(self.action)} at {self.time}: {self.state}>"


class Schedule:
    """Events run in time order; in a tie, first scheduled is first run. The clock never goes back."""

    def __init__(self) -> None:
        self._now: float = 0
        self._heap: list[tuple[float, int, Event]] = []  # (time, order of scheduling, event)
        self._scheduled = 0
        self._cancelled = 0  # cancelled events stay in the heap until they surface, or are half of it
        self._repeating = 0
        self._running: Event | None = None
        self._recent: deque[tuple[float, Event, str]] = deque(maxlen=REMEMBERED)

    @property
    def now(self) -> float:
        """The clock. While an event runs, this is the event's own time."""
        return self._now

    def __len__(self) -> int:
        """How many events are waiting."""
        return len(self._heap) - self._cancelled

    def at(self, time: float, action: Callable[..., object], *args: Any) -> Event:
        """Schedule `action(*args)` for `time`."""
        return self._add(time, action, args)

    def after(self, delay: float, action: Callable[..., object], *args: Any) -> Event:
        """Schedule `action(*args)` for `delay` from now."""
        try:
            time = self._now + delay
        except TypeError:
            raise ValueError(f"A delay must be a number, not {delay!r}.") from None
        return self._add(time, action, args)

    def every(self, interval: float, action: Callable[..., object], *args: Any, start: float | None = None) -> Event:
        """Repeat `action(*args)` until it is cancelled: first at `start`, or else one `interval` from now."""
        if not (_is_time(interval) and interval > 0):
            raise ValueError(f"An interval must be a number above 0, not {interval!r}.")
        if start is not None and not _is_time(start):
            raise ValueError(f"Cannot start repeating at {start!r}: it needs a time from now ({self._now}) on.")
        step = _as_meant(interval)
        first = _as_meant(self._now) + step if start is None else _as_meant(start)
        times = (_as_plain(first + turn * step) for turn in itertools.count())
        event = self.at(next(times), action, *args)
        event._later = times
        self._repeating += 1
        return event

    def step(self) -> None:
        """Run the next event, if there is one."""
        self._run(NEVER, just_one=True)

    def run_until(self, time: float) -> None:
        """Run every event due by `time`, those at `time` included, and leave the clock there."""
        if not (_is_time(time) and time >= self._now):
            raise ValueError(f"Cannot run until {time!r}: it needs a time from now ({self._now}) on.")
        self._run(time)
        self._now = time

    def run(self) -> None:
        """Run until nothing is waiting."""
        self._run(NEVER, to_the_end=True)

    def clear(self) -> None:
        """Cancel everything."""
        for event in self._waiting():
            event.state = "cancelled"
            self._recent.append((event.time, event, "cancelled"))
        self._heap.clear()
        self._cancelled = self._repeating = 0
        if self._running is not None:
            self._running._later = None

    def pending(self) -> pd.DataFrame:
        """What is waiting, in the order it will run: `time`, `action`, `args`, `repeats`."""
        return _table(((event.time, event, event._later is not None) for event in self._waiting()), "repeats")

    def recent(self) -> pd.DataFrame:
        """The last 20 events to leave the schedule, oldest first: `time`, `action`, `args`, `outcome`."""
        return _table(self._recent, "outcome")

    def _add(self, time: float, action: Callable[..., object], args: tuple[Any, ...]) -> Event:
        try:
            fine = self._now <= time < NEVER
        except TypeError:
            fine = False
        if not fine:
            raise ValueError(f"Cannot schedule an event at {time!r}: it needs a time from now ({self._now}) on.")
        if not callable(action):
            raise TypeError(f"An action must be a function, not {action!r}: write its name without calling it.")
        event = Event()  # filled in here, because calling an __init__ is slow beside the rest
        event.time, event.action, event.args = time, action, args
        event.state, event._schedule, event._later = "waiting", self, None
        self._scheduled = order = self._scheduled + 1
        heappush(self._heap, (time, order, event))
        return event

    def _run(self, until: float, *, just_one: bool = False, to_the_end: bool = False) -> None:
        if self._running is not None:
            raise RuntimeError("An event cannot run the schedule: let it schedule what should follow instead.")
        heap, remember = self._heap, self._recent.append
        chain, known = 0, self._scheduled  # `chain` counts events that were made in the very instant they ran
        while heap and heap[0][0] <= until:
            if to_the_end and self._repeating:
                raise RuntimeError("run() would never end, because an event repeats: use run_until(time).")
            time, order, event = heappop(heap)
            if event.state == "cancelled":
                self._cancelled -= 1
                continue
            if time > self._now:
                self._now, chain, known = time, 0, self._scheduled
            elif order > known and (chain := chain + 1) > LONGEST_INSTANT:
                heappush(heap, (time, order, event))
                raise RuntimeError(
                    f"The clock is stuck at {time}: over {LONGEST_INSTANT:,} events have scheduled one another "
                    "for this same time. Give one of them a delay."
                )
            if event._later is not None:
                self._repeating -= 1
            self._running, event.state = event, "running"
            outcome = "failed"
            try:
                event.action(*event.args)
                outcome = "ran"
            finally:
                self._running, event.state = None, outcome
                remember((time, event, outcome))
            if event._later is not None:
                self._repeat(event, next(event._later))
            if just_one:
                return

    def _repeat(self, event: Event, time: float) -> None:
        event.time, event.state = time, "waiting"
        self._scheduled += 1
        self._repeating += 1
        heappush(self._heap, (time, self._scheduled, event))

    def _cancel(self, event: Event) -> None:
        if event.state == "waiting":
            event.state = "cancelled"
            self._recent.append((event.time, event, "cancelled"))
            self._repeating -= event._later is not None
            self._cancelled += 1
            if self._cancelled > len(self):
                self._heap[:] = [entry for entry in self._heap if entry[2].state == "waiting"]
                heapify(self._heap)
                self._cancelled = 0
        event._later = None

    def _waiting(self) -> list[Event]:
        return [event for _, _, event in sorted(self._heap) if event.state == "waiting"]


def _is_time(time: Any) -> bool:
    try:
        return math.isfinite(time)
    except TypeError:
        return False


def _as_meant(number: float) -> Fraction:
    """The simple fraction that a float stands for, so that three steps of 0.1 make 0.3 and nothing drifts."""
    exact = Fraction(float(number))
    simple = exact.limit_denominator(10**9)
    return simple if float(simple) == float(number) else exact


def _as_plain(time: Fraction) -> float:
    return time.numerator if time.denominator == 1 else float(time)


def _name(action: Callable[..., object]) -> str:
    action = getattr(action, "func", action)  # looks inside a functools.partial
    return getattr(action, "__name__", type(action).__name__)


def _table(entries: Iterable[tuple[float, Event, object]], last: str) -> pd.DataFrame:
    import pandas as pd

    rows = [(time, _name(event.action), event.args, more) for time, event, more in entries]
    return pd.DataFrame(rows, columns=["time", "action", "args", last])
