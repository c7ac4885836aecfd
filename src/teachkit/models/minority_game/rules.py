"""The rules of the Minority Game, for any number of games at once. A side is False for 0 and True for 1."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachkit.models.minority_game.strategies import how_many

LONGEST_MEMORY = 24
LUCK_BLOCK = 2**13  # random numbers that a game draws at a time

Dealer = Callable[[np.random.Generator, int], NDArray[np.bool_]]  # tables for so many androids


class Games:
    """Games of the same size, one for each generator. Each plays the same rounds as it would alone."""

    def __init__(self, rngs: Sequence[np.random.Generator], participants: int, dealer: Dealer) -> None:
        self.rngs, self.rounds = rngs, 0
        # The winning sides so far as one binary number for each game, newest last. It starts random.
        self.history = np.array([rng.integers(2**LONGEST_MEMORY) for rng in rngs], np.int64)  # (game,)
        self.tables = self._deal(participants, dealer)  # (strategy, game, history, android)
        strategies, games, histories, _ = self.tables.shape
        self.virtual_points: NDArray[Any] = np.zeros((strategies, games, participants), np.int16)
        self._remembered = np.full(games, histories - 1)  # masks the part of the history that androids see
        self._first_rows = np.arange(games) * histories
        self._largest_minority = np.full(games, participants // 2, np.int32)
        self._luck: list[NDArray[np.float32]] = []

    def play(self, seats: Sequence[int] = (), choices: NDArray[Any] | None = None) -> NDArray[np.bool_]:
        """Play a round of every game, and return the sides taken, shaped (game, participant).

        At `seats`, people take the place of androids. Their `choices`, shaped (game, seat), are 0, 1, or −1 for none.
        Afterwards `seen`, `best` and `ones` say what happened in the round.
        """
        points = self._with_room_to_count()  # (strategy, game, android)
        luck = self._next_luck()  # (game, participant), uniform on 0 … 1
        self.seen = self.history & self._remembered  # (game,)
        rows = self.tables.reshape(len(points), -1, points.shape[-1])
        advice = rows.take(self._first_rows + self.seen, axis=1, mode="clip")  # (strategy, game, android)

        # An android follows its best strategy. If several are best, each has the same chance.
        self.best = best = points == np.maximum.reduce(points)
        sides = luck * count(best) < count(best & advice)
        if choices is not None:
            sides[:, seats] = np.where(choices < 0, luck[:, seats] < 0.5, choices)

        # The smaller side wins, and every strategy that named it gains a virtual point, used or not.
        self.ones = np.add.reduce(sides.view(np.uint8), axis=1, dtype=np.int32)  # (game,)
        minority = self.ones <= self._largest_minority
        points += (advice == minority.repeat(sides.shape[1]).reshape(sides.shape)).view(np.uint8)
        self.history += self.history + minority  # the oldest rounds drop off the top
        self.rounds += 1
        return sides

    def grow(self, androids: int, dealer: Dealer) -> None:
        """Add an even number of new androids to every game."""
        self.tables = np.concatenate([self.tables, self._deal(androids, dealer)], axis=-1)
        self.virtual_points = np.pad(self.virtual_points, [(0, 0), (0, 0), (0, androids)])
        self._largest_minority += androids // 2
        self._luck = []

    def _deal(self, androids: int, dealer: Dealer) -> NDArray[np.bool_]:
        return np.stack([dealer(rng, androids) for rng in self.rngs], axis=1)

    def _with_room_to_count(self) -> NDArray[Any]:
        if self.rounds == 2**15 - 1:  # small integers are quicker, for as long as they last
            self.virtual_points = self.virtual_points.astype(np.int64)
        return self.virtual_points

    def _next_luck(self) -> NDArray[np.float32]:
        if not self._luck:
            # Sixteen random bits each, four times as quick as drawing floats. The half centres them, so neither side
            # is favoured.
            participants = self.tables.shape[-1]
            rounds = 4 * max(1, LUCK_BLOCK // participants // 4)
            bits = [rng.bit_generator.random_raw(rounds * participants // 4).view("<u2") for rng in self.rngs]
            luck = np.array(bits).reshape(len(bits), rounds, participants).swapaxes(0, 1).astype(np.float32, order="C")
            luck += 0.5
            luck *= 2**-16
            self._luck = list(luck[::-1])
        return self._luck.pop()


def count(strategies: NDArray[np.bool_]) -> NDArray[np.float32]:
    """How many of each android's strategies are marked."""
    counts: NDArray[np.float32] = np.add.reduce(strategies.view(np.uint8), 0, np.uint8).astype(np.float32)
    return counts


def bytes_needed(participants: int, memory: int, strategies: int) -> int:
    """The most that one game takes: its tables twice while they are dealt, and a round's working arrays."""
    return participants * (how_many(memory, strategies) * (2 * (1 << memory) + 16) + 96) + 10 * LUCK_BLOCK
