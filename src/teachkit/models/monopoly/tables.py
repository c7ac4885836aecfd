"""The long tables of a simulation, built from its throws and positions, both shaped (game, round, player)."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from teachkit.models.monopoly.rules import THROWS


def turn_table(throws: NDArray[np.uint8], positions: NDArray[np.uint8]) -> pd.DataFrame:
    table = _counters(positions.shape)
    dice = THROWS.astype(np.int32)[throws.ravel()]
    table.update(dice1=dice[:, 0], dice2=dice[:, 1], dice_sum=dice[:, 0] + dice[:, 1])

    players = positions.shape[2]
    after = positions.astype(np.int32) + 1
    before = np.concatenate([np.ones_like(after[:, :1]), after[:, :-1]], axis=1)
    for player in range(players):
        has_moved = np.arange(players) >= player  # for each turn of a round
        table[f"position_{player + 1}"] = np.where(has_moved, after[..., [player]], before[..., [player]]).ravel()
    return pd.DataFrame(table, copy=False)


def location_table(positions: NDArray[np.uint8], scenario: str) -> pd.DataFrame:
    def repeated(label: str) -> "pd.Categorical[str]":
        return pd.Categorical.from_codes(np.zeros(positions.size, np.int8), pd.Index([label]))

    columns = {
        "scenario": repeated(scenario),
        **_counters(positions.shape),
        "feature": repeated("Location"),
        "value": positions.ravel().astype(np.int32) + 1,
    }
    return pd.DataFrame(columns, copy=False)


def _counters(shape: tuple[int, ...]) -> dict[str, NDArray[np.int32]]:
    counters = np.indices(shape, np.int32).reshape(3, -1)
    counters += 1
    return dict(zip(("game", "round", "player"), counters, strict=True))
