"""The arithmetic of a schedule's times, which are numbers or datetimes."""

import math
import numbers
from collections.abc import Iterator
from datetime import date, datetime
from fractions import Fraction
from typing import Any

import numpy as np

Time = Any  # a number or a datetime; as a delay, a number or a duration


def as_time(given: Any, like: Time | None) -> Time | None:
    """`given` as the kind of time that `like` is, or None if it is no such time."""
    if type(given) is type(like) is datetime and given.tzinfo is like.tzinfo:
        return given
    if isinstance(given, np.datetime64):
        given = given.astype("datetime64[us]").item()
    if isinstance(given, date) and not isinstance(given, datetime):
        given = datetime(given.year, given.month, given.day, tzinfo=getattr(like, "tzinfo", None))
    if isinstance(given, datetime):
        fits = like is None or (isinstance(like, datetime) and (like.tzinfo is None) == (given.tzinfo is None))
        return given if fits else None
    if isinstance(like, datetime) or not isinstance(given, int | float | numbers.Real) or not math.isfinite(given):
        return None
    # 0.3 is not in the past just because the clock got to it as 0.1 + 0.2.
    return like if like is not None and given < like and math.isclose(given, like, rel_tol=1e-14) else given


class Repeats(Iterator[Time]):
    """The times of a repeating event. Each is worked out from the first, so nothing drifts and no month is lost."""

    def __init__(self, now: Time, interval: Time, start: Time | None) -> None:
        anchor, self.turn = (now, 0) if start is None else (start, -1)
        dated = isinstance(anchor, datetime)
        try:
            forwards = anchor + interval > anchor and (dated or math.isfinite(interval))
        except TypeError:
            forwards = False
        if not forwards:
            raise ValueError(f"An interval must be {'a duration' if dated else 'a number'} above 0, not {interval!r}.")
        self.anchor: Time = anchor if dated else _as_meant(anchor)
        self.interval: Time = interval if dated else _as_meant(interval)

    def __next__(self) -> Time:
        self.turn += 1
        time = self.anchor + self.turn * self.interval if self.turn else self.anchor
        if isinstance(time, Fraction):
            return time.numerator if time.denominator == 1 else float(time)
        return time


def _as_meant(number: float) -> Fraction:
    """The simple fraction that a float stands for, so that three steps of 0.1 make 0.3."""
    exact = Fraction(float(number))
    simple = exact.limit_denominator(10**9)
    return simple if float(simple) == float(number) else exact
