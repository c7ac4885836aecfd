"""One Minority Game, with scores, and seats for those who are not androids."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachkit.core.model import Model
from teachkit.core.parameters import ParameterError, refuse_if_too_big, slider
from teachkit.core.values import as_truth, quoted
from teachkit.models.minority_game.rules import LONGEST_MEMORY, Games, bytes_needed
from teachkit.models.minority_game.strategies import deal, how_many


class MinorityGame(Model):
    """An odd number of participants each pick side 0 or 1, and everyone on the smaller side gains a point.

    Arrays with an entry for each participant: `scores`, `rounds_played`, `success`, and `sides`, the sides taken in
    the last round (−1 for someone who was not in it). A seat is an index into them. `seats` maps each seat that a
    person holds to their choice for the coming round, or to None.
    """

    participants: int = slider(
        229, 3, 501, step=2, limits=(3, 1_000_001), aliases=["number-of-participants"],
        help="Androids and people together. Always odd, so that one side is smaller.",
    )  # fmt: skip
    android_memory: int = slider(
        3, 1, 12, limits=(1, LONGEST_MEMORY), aliases=["android-memory"],
        help="How many past rounds an android looks at.",
    )  # fmt: skip
    strategies: int = slider(
        5, 1, 15, limits=(1, 100), aliases=["strategies-per-android", "strategies-per-agent"],
        help="How many different strategies each android owns.",
    )  # fmt: skip
    player_memory: int = slider(
        5, 1, 12, limits=(1, LONGEST_MEMORY), live=True, aliases=["player-memory"],
        help="How many past rounds a person is shown.",
    )  # fmt: skip

    def check(self) -> None:
        require_odd(self.participants)
        self._check_size(self.participants)

    def setup(self) -> None:
        self._games = Games([self.rng], self.participants, self._deal)
        self.scores = np.zeros(self.participants, np.int64)
        self._missed = np.zeros(self.participants, np.int64)
        self.sides = np.full(self.participants, -1, np.int8)
        # People keep their seats when the game starts again.
        self.seats: dict[int, int | None] = dict.fromkeys(getattr(self, "seats", ()))
        self._stand_ins: set[int] = set()
        self._make_room(max(self.seats, default=0))

    def go(self) -> None:
        sides = self._take_sides()
        self.sides = sides.view(np.int8)

        won = sides.copy() if self.minority else ~sides
        if self.seats:
            # A coin stood in for whoever had not chosen. It helped decide the round, but is not their result.
            absent = [seat for seat, side in self.seats.items() if side is None]
            won[absent] = False
            self._missed[absent] += 1
            self.seats, self._stand_ins = dict.fromkeys(self.seats), set(absent)
        self.scores += won

    def _take_sides(self) -> NDArray[np.bool_]:
        choices = [-1 if side is None else side for side in self.seats.values()]
        sides: NDArray[np.bool_] = self._games.play(list(self.seats), np.array([choices]) if choices else None)[0]
        return sides

    def report(self) -> dict[str, float | None]:
        scores, rounds = low_mean_high(self.scores), self.ticks
        if rounds and not np.count_nonzero(self._missed):  # the usual case, and the quick one
            rates = (scores[0] / rounds, scores[1] / rounds, scores[2] / rounds)
        else:
            played = self.success[self.rounds_played > 0]
            rates = low_mean_high(played) if played.size else (math.nan, math.nan, math.nan)
        return {
            "picked_zero": self.participants - self._games.ones.item() if rounds else None,
            "minority": self.minority if rounds else None,
            "low_score": scores[0],
            "mean_score": scores[1],
            "high_score": scores[2],
            "low_success": rates[0],
            "mean_success": rates[1],
            "high_success": rates[2],
        }

    @property
    def rounds_played(self) -> NDArray[np.int64]:
        """The rounds that count for each participant: all, but those before they joined or without their choice."""
        return self.ticks - self._missed

    @property
    def minority(self) -> int:
        """The side that won the last round: the newest entry of `history`."""
        return int(self._games.history.item(0)) & 1

    @property
    def history(self) -> tuple[int, ...]:
        """The winning sides of the last `player_memory` rounds, newest last. Before the first round they are random."""
        return tuple(int(self._games.history[0]) >> age & 1 for age in reversed(range(self.player_memory)))

    @property
    def success(self) -> NDArray[np.float64]:
        """Everyone's points over rounds played; NaN for someone who has played none."""
        return self.scores / np.where(self.rounds_played > 0, self.rounds_played, math.nan)

    @property
    def strategies_held(self) -> int:
        """How many strategies each android has: fewer than `strategies` if so many different ones do not exist."""
        return how_many(self.android_memory, self.strategies)

    # Seats

    def join(self) -> int:
        """Take an android's place, with no points, and return the seat. With no android left, the game grows by two."""
        seat = next(seat for seat in range(self.participants + 1) if seat not in self.seats)
        self._make_room(seat)
        self._start_afresh(seat)
        self.seats[seat] = None
        return seat

    def choose(self, seat: int, side: int) -> bool:
        """Pick `side` for the coming round, and return whether that counted: only a round's first choice does."""
        self._require(seat)
        one = as_truth(side)
        if one is None:
            raise ValueError(f"side must be 0 or 1, not {quoted(side)}.")
        if self.seats[seat] is not None:
            return False
        self.seats[seat] = int(one)
        return True

    def stood_in(self, seat: int) -> bool:
        """Whether a coin flip took the place of this seat's choice in the last round."""
        self._require(seat)
        return seat in self._stand_ins

    def leave(self, seat: int) -> None:
        """Hand the seat to an android, which starts with no points."""
        self._require(seat)
        del self.seats[seat]
        self._start_afresh(seat)

    def _require(self, seat: int) -> None:
        if not isinstance(seat, int | np.integer) or seat not in self.seats:
            raise ValueError(f"Nobody holds seat {quoted(seat)}: get a seat with join().")

    def _start_afresh(self, seat: int) -> None:
        self.scores[seat], self._missed[seat] = 0, self.ticks
        self.sides[seat] = -1
        self._stand_ins.discard(seat)

    def _make_room(self, seat: int) -> None:
        needed = (seat + 1) | 1  # the smallest odd game that has this seat
        more = needed - self.participants
        if more > 0:
            self._check_size(needed)
            self._games.grow(more, self._deal)
            self.scores = np.pad(self.scores, (0, more))
            self._missed = np.pad(self._missed, (0, more), constant_values=self.ticks)
            self.sides = np.pad(self.sides, (0, more), constant_values=-1)
            vars(self)["participants"] = needed

    def _deal(self, rng: np.random.Generator, androids: int) -> NDArray[np.bool_]:
        return deal(rng, androids, self.android_memory, self.strategies)

    def _check_size(self, participants: int) -> None:
        size = bytes_needed(participants, self.android_memory, self.strategies)
        refuse_if_too_big(
            size, participants=participants, android_memory=self.android_memory, strategies=self.strategies
        )


def require_odd(participants: int) -> None:
    if participants % 2 == 0:
        raise ParameterError(
            "participants must be odd, so that one side is always smaller: "
            f"use {participants - 1} or {participants + 1}, not {participants}."
        )


def low_mean_high(values: NDArray[Any]) -> tuple[float, float, float]:
    return values.item(values.argmin()), float(np.add.reduce(values)) / len(values), values.item(values.argmax())
