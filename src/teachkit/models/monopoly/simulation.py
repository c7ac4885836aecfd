"""Many games of Monopoly at once."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from teachkit.core.model import Model
from teachkit.core.parameters import refuse_if_too_big, slider, text
from teachkit.models.monopoly import chain, tables
from teachkit.models.monopoly.board import us_board
from teachkit.models.monopoly.rules import THROWS, moves

LONGEST_TABLE = 10_000_000  # rows


class Monopoly(Model):
    """Tokens that start on GO and move by two dice. One tick is one round of every game.

    `fields` is the board. `positions` holds every token's field and `dice` every player's last throw.
    """

    players: int = slider(5, 1, 8, help="Tokens in each game.")
    games: int = slider(1000, 1, 10_000, limits=(1, 1_000_000), help="Games played side by side.")
    rounds: int = slider(100, 1, 500, limits=(1, 100_000), help="Rounds in a game: one throw for every player.")
    scenario: str = text("", help="A title for tables and figures. Left empty, it describes the rules.")

    def check(self) -> None:
        size = self.games * (20 * len(us_board()) + 32 * self.players)  # the counts, their spread, and the tokens
        refuse_if_too_big(size, games=self.games, players=self.players)

    def setup(self) -> None:
        self.fields = us_board()
        self._moves = moves(len(self.fields))
        self._positions = np.zeros((self.games, self.players), np.intp)  # (game, player), all on GO
        self._throws = np.zeros((self.games, 0), np.uint8)  # (game, player), none yet
        self._visits = np.zeros((self.games, len(self.fields)), np.int32)  # (game, position)
        self._row_starts = np.repeat(np.arange(self.games) * len(self.fields), self.players)
        self.visits = np.zeros(len(self.fields), np.int64)  # (position,), over all games

    def go(self) -> None:
        self._throws = self.rng.integers(len(THROWS), size=self._positions.shape, dtype=np.uint16).astype(np.uint8)
        self._positions = self._moves.take(self._positions * len(THROWS) + self._throws)  # moves[position, throw]
        landed = self._positions.ravel()
        np.add.at(self._visits.ravel(), self._row_starts + landed, np.int32(1))
        self.visits += np.bincount(landed, minlength=len(self.fields))

    def done(self) -> bool:
        return self.ticks >= self.rounds

    def report(self) -> dict[str, float | None]:
        turns = self.ticks * self.games * self.players
        busiest = int(self.visits.argmax())
        return {
            "turns": turns,
            "busiest_field": busiest + 1 if turns else None,
            "busiest_share": int(self.visits[busiest]) / turns if turns else None,
        }

    @property
    def title(self) -> str:
        """`scenario`, or else a description of the rules."""
        return self.scenario or "Dice only"

    @property
    def positions(self) -> NDArray[np.intp]:
        """Every token's field, from 1, shaped (game, player)."""
        return self._positions + 1

    @property
    def dice(self) -> NDArray[np.int16]:
        """The last round's throws, shaped (game, player, die); before the first round, of no players."""
        return THROWS[self._throws]

    # Tables of the rounds played so far. A model that has played none is first run to its end.

    def turns(self) -> pd.DataFrame:
        """A row for each player's turn, with the dice and where every token then stands."""
        return tables.turn_table(*self._replay())

    def locations(self) -> pd.DataFrame:
        """A row for each game, round and player, with the field as `value`."""
        return tables.location_table(self._replay()[1], self.title)

    def frequencies(self) -> pd.DataFrame:
        """How often a round ended on each field. The standard error comes from the spread between games."""
        self._play_if_unplayed()
        turns = self.ticks * self.players  # in one game
        spread = self._visits.std(axis=0, ddof=1) / turns if self.games > 1 else np.nan
        return self._by_field(
            visits=self.visits, share=self.visits / (turns * self.games), standard_error=spread / self.games**0.5
        )

    # Exact answers, which need no dice.

    def exact(self) -> pd.DataFrame:
        """The share that each field can expect over `rounds` rounds."""
        return self._by_field(share=chain.mean_shares(chain.transitions(self._moves), self.rounds))

    def stationary(self) -> pd.DataFrame:
        """The share of each field in the long run."""
        return self._by_field(share=chain.long_run_shares(chain.transitions(self._moves)))

    def _by_field(self, **columns: object) -> pd.DataFrame:
        names = [field.name for field in self.fields]
        return pd.DataFrame({"field": np.arange(1, len(names) + 1), "name": names, **columns})

    def _play_if_unplayed(self) -> None:
        if not self.ticks:
            self.run()

    def _replay(self) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """Every throw and position so far. They are not kept: the same seed plays them again."""
        shape = (self.games, self.ticks or self.rounds, self.players)
        if (rows := shape[0] * shape[1] * shape[2]) > LONGEST_TABLE:
            raise ValueError(
                f"This table would have {rows:,} rows, and the limit is {LONGEST_TABLE:,}: "
                "play fewer games or rounds, or use frequencies()."
            )
        self._play_if_unplayed()
        again = type(self)(seed=self.seed, **self.parameters)
        throws, positions = np.empty(shape, np.uint8), np.empty(shape, np.uint8)
        for played in range(self.ticks):
            again.step()
            throws[:, played], positions[:, played] = again._throws, again._positions
        return throws, positions
