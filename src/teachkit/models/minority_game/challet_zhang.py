"""The variations in Challet and Zhang's first paper, Physica A 246, 407 (1997)."""

import numpy as np
from numpy.typing import NDArray

from teachkit.core.parameters import slider, switch
from teachkit.models.minority_game.game import MinorityGame
from teachkit.models.minority_game.strategies import coins


class ChalletZhangGame(MinorityGame):
    """The Minority Game with mixed memories or evolution. As in the paper, an android may hold a strategy twice.

    `memories` has each android's own memory.
    """

    participants = 1001
    mixed_memories: bool = switch(False, help="Give androids every memory from 1 to android_memory, in equal numbers.")
    evolve_every: int = slider(
        0,
        0,
        100,
        limits=(0, 10**6),
        help="Rounds between replacing the worst android by a mutant of the best; 0 is never.",
    )

    def setup(self) -> None:
        self.memories = np.zeros(0, np.int64)
        super().setup()
        self._scores_before = self.scores.copy()

    def go(self) -> None:
        if self.evolve_every and self.ticks and self.ticks % self.evolve_every == 0:
            self._evolve()
        super().go()

    def _evolve(self) -> None:
        """The worst android of the last rounds becomes a copy of the best, with one strategy redrawn."""
        androids = self.rng.permutation(np.delete(np.arange(len(self._scores_before)), [
            seat for seat in self.seats if seat < len(self._scores_before)
        ]))  # fmt: skip
        if len(androids) > 1:
            ranked = androids[np.argsort(self.scores[androids] - self._scores_before[androids], kind="stable")]
            worst, best, tables = ranked[0], ranked[-1], self._games.tables[:, 0]  # the shuffle breaks ties
            tables[..., worst], self.memories[worst] = tables[..., best], self.memories[best]
            tables[self.rng.integers(self.strategies), :, worst] = self._tables(1, self.memories[worst], 1)[0, :, 0]
            self._games.virtual_points[..., worst] = 0
            self._start_afresh(worst)
        self._scores_before = self.scores.copy()

    @property
    def strategies_held(self) -> int:
        return self.strategies

    def _deal(self, rng: np.random.Generator, androids: int) -> NDArray[np.bool_]:
        places = len(self.memories) + np.arange(androids)
        memories = 1 + places % self.android_memory if self.mixed_memories else np.full(androids, self.android_memory)
        self.memories = np.concatenate([self.memories, memories])
        tables = np.empty((self.strategies, 2**self.android_memory, androids), bool)
        for memory in np.unique(memories):
            tables[..., memories == memory] = self._tables(self.strategies, memory, int(np.sum(memories == memory)))
        return tables

    def _tables(self, strategies: int, memory: int, androids: int) -> NDArray[np.bool_]:
        """A shorter memory is a table that repeats, so that the older rounds of a history make no difference."""
        return np.tile(coins(self.rng, strategies, 2**memory, androids), (1, 2 ** (self.android_memory - memory), 1))
