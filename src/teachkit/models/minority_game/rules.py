"""The rules of the Minority Game, for any number of games at once. A side is False for 0 and True for 1."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from teachkit.models.minority_game.strategies import deal, how_many

LONGEST_MEMORY = 24
LUCK_BLOCK = 2**14  # random numbers that a game draws at a time


class Games:
    """Games of the same size, one for each generator. Each plays the same rounds as it would alone."""

    def __init__(self, rngs: Sequence[np.random.Generator], participants: int, memory: int, strategies: int) -> None:
        self.rngs, self.memory, self.strategies = rngs, memory, strategies
        self.each = np.arange(len(rngs))
        # The winning sides so far as one binary number for each game, newest last. It starts random.
        self.history = np.array([rng.integers(2**LONGEST_MEMORY) for rng in rngs], np.int64)  # (game,)
        self.tables = self._deal(participants)  # (game, history, strategy, android)
        self.virtual_points = np.zeros(self.tables[:, 0].shape, np.int32)  # (game, strategy, android)
        self._luck: list[NDArray[np.float32]] = []

    def play(self, seats: Sequence[int] = (), choices: NDArray[np.int8] | None = None) -> NDArray[np.bool_]:
        """Play a round of every game, and return the sides taken, shaped (game, participant).

        At `seats`, people take the place of androids. Their `choices`, shaped (game, seat), are 0, 1, or −1 for none.
        """
        luck = self._next_luck()  # (game, participant), uniform on 0 … 1
        advice = self.tables[self.each, self.history & (2**self.memory - 1)]  # (game, strategy, android)

        # An android follows its best strategy. If several are best, each has the same chance.
        best = self.virtual_points == self.virtual_points.max(axis=1, keepdims=True)
        sides = luck * count(best) < count(best & advice)
        if choices is not None:
            sides[:, seats] = np.where(choices < 0, luck[:, seats] < 0.5, choices)

        # The smaller side wins, and every strategy that named it gains a virtual point, used or not.
        minority = sides.sum(axis=1) <= sides.shape[1] // 2  # (game,)
        self.virtual_points += advice == minority[:, None, None]
        self.history = (2 * self.history + minority) & (2**LONGEST_MEMORY - 1)
        return sides

    def grow(self, androids: int) -> None:
        """Add new androids to every game."""
        self.tables = np.concatenate([self.tables, self._deal(androids)], axis=-1)
        self.virtual_points = np.pad(self.virtual_points, [(0, 0), (0, 0), (0, androids)])
        self._luck = []

    def _deal(self, androids: int) -> NDArray[np.bool_]:
        return np.stack([deal(rng, androids, self.memory, self.strategies) for rng in self.rngs])

    def _next_luck(self) -> NDArray[np.float32]:
        if not self._luck:
            participants = self.tables.shape[-1]
            shape = (max(1, LUCK_BLOCK // participants), participants)
            self._luck = list(np.stack([rng.random(shape, np.float32) for rng in self.rngs], axis=1)[::-1])
        return self._luck.pop()


def count(strategies: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """How many of each android's strategies are marked."""
    counts: NDArray[np.uint8] = np.add.reduce(strategies.view(np.uint8), axis=1, dtype=np.uint8)
    return counts


def bytes_needed(participants: int, memory: int, strategies: int) -> int:
    """The most that one game takes: its tables twice while they are dealt, and a round's working arrays."""
    return participants * (how_many(memory, strategies) * (2 * (1 << memory) + 16) + 64)
