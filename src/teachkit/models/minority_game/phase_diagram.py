"""The curve of the phase transition, as a model that a panel can show."""

import pandas as pd

from teachkit.core.model import SEEDS, Model
from teachkit.core.parameters import slider
from teachkit.models.minority_game.game import require_odd
from teachkit.models.minority_game.many_games import ensemble

GAMES_A_TICK = 4


class PhaseDiagram(Model):
    """`games` holds an ensemble for each memory from 1 to 10. Every tick adds more games, for smaller errors."""

    participants: int = slider(101, 11, 301, step=2, limits=(3, 2001), help="Androids in each game.")
    strategies: int = slider(2, 1, 6, limits=(1, 15), help="The theory is for two.")
    rounds: int = slider(2000, 200, 6000, step=200, limits=(2, 100_000), help="The first half is not measured.")

    def check(self) -> None:
        require_odd(self.participants)

    def setup(self) -> None:
        self.games = self._more_games()

    def go(self) -> None:
        self.games = pd.concat([self.games, self._more_games()], ignore_index=True)

    def report(self) -> dict[str, float]:
        volatility = self.games.groupby("android_memory").volatility.mean()
        return {"games_a_point": len(self.games) // 10, "best_memory": int(volatility.argmin()) + 1}

    def _more_games(self) -> pd.DataFrame:
        crowd = {"participants": self.participants, "strategies": self.strategies}
        return pd.concat(
            ensemble(GAMES_A_TICK, self.rounds, self.rounds // 2, int(seed), android_memory=memory, **crowd)
            for memory, seed in enumerate(self.rng.integers(SEEDS, size=10), start=1)
        )
