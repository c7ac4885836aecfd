"""The exact answers: the rules as a Markov chain."""

import functools

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from teachkit.models.monopoly.moves import Moves
from teachkit.models.monopoly.rules import CARDS, Token

Chances = NDArray[np.float64]


class Chain:
    """Matrices are shaped (from, to), over the states of `moves`. Shares have an entry for each place."""

    def __init__(self, moves: Moves) -> None:
        self.moves = moves
        same = np.eye(len(moves.tokens))
        self._dice = _matrix(moves.by_throw)
        # Cards are drawn until none is due, and throws made until the turn ends. Each is a geometric series.
        self._drawing = np.linalg.inv(same - moves.draws[:, None] * _matrix(moves.by_card))
        self._settling = self._drawing * ~moves.draws
        self.throw = self._dice @ self._settling
        self.landings = np.linalg.solve(same - self.throw * moves.again, self.throw)  # expected in one turn
        self.turn = self.landings * ~moves.again
        self._between_turns = np.flatnonzero(~moves.again & ~moves.draws)

    def over(self, rounds: int, count_per: str) -> Chances:
        """Expected visits to each place in the first `rounds` rounds from GO, over all expected visits."""
        turn = self.turn[np.ix_(self._between_turns, self._between_turns)]
        chances, starts = np.eye(len(turn))[0], np.zeros(len(turn))
        for _ in range(rounds):
            starts += chances
            chances = chances @ turn
        return self._shares(starts, count_per)

    def long_run(self, count_per: str) -> Chances:
        return self._shares(self._settled_starts, count_per)

    def per_throw(self) -> tuple[Chances, Chances, Chances]:
        """In the long run, for each field: landings a throw; those by the "next railroad" card; and their pips."""
        moves, fields = self.moves, len(self.moves.board)
        before = self._settled_starts @ self.landings[self._between_turns]
        before /= before.sum()
        drawn = before @ self._dice @ self._drawing
        sent = np.bincount(moves.position[moves.by_card].ravel(), (drawn[:, None] * moves.to_railroad).ravel(), fields)
        pips = before @ _matrix(moves.by_throw, moves.dice.sum(axis=1)) @ self._settling
        landed, pips = (np.bincount(moves.position, each, fields).astype(float) for each in (before, pips))
        return landed, sent / CARDS, pips

    def table(self, count_per: str) -> pd.DataFrame:
        states = self._between_turns if count_per == "round" else np.flatnonzero(~self.moves.draws)
        matrix = (self.turn if count_per == "round" else self.throw)[np.ix_(states, states)]
        labels = [self._label(self.moves.tokens[state]) for state in states]
        return pd.DataFrame(_cleaned(matrix), pd.Index(labels, name="from"), pd.Index(labels, name="to"))

    @functools.cached_property
    def _settled_starts(self) -> Chances:
        """The chances at the start of a turn that one more turn leaves unchanged."""
        turn = self.turn[np.ix_(self._between_turns, self._between_turns)]
        equations = turn.T - np.eye(len(turn))
        equations[0] = 1  # any one equation follows from the others, so it gives way to "they add up to 1"
        return np.linalg.solve(equations, np.eye(len(turn))[0]).astype(np.float64)

    def _shares(self, starts: Chances, count_per: str) -> Chances:
        counted = starts @ (self.turn if count_per == "round" else self.landings)[self._between_turns]
        return _cleaned(np.bincount(self.moves.place, counted, len(self.moves.board) + 1) / counted.sum())

    def _label(self, token: Token) -> str:
        if token.jail:
            return "In jail" + f", try {token.jail}" * (token.jail > 1)
        doubles = ("", ", after a double", ", after two doubles")[token.doubles]
        return f"{token.position + 1} {self.moves.board[token.position].name}{doubles}"


chain_for = functools.lru_cache(8)(Chain)


def _matrix(table: NDArray[np.intp], weights: NDArray[np.int64] | None = None) -> Chances:
    """The chance of each step, when every column of `table` is equally likely."""
    return np.array([np.bincount(row, weights, len(table)) / table.shape[1] for row in table], np.float64)


def _cleaned(chances: Chances) -> Chances:
    """What cannot happen is exactly 0, not a rounding error on either side of it."""
    return np.where(chances < 1e-15, 0, chances)
