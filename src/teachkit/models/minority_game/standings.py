"""How high each participant stands in a picture of the game."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Standings(NamedTuple):
    heights: NDArray[np.float64]  # from 0 for the lowest success rate to 1 for the highest
    mean_height: float | None  # None while all are level
    low: float
    mean: float
    high: float


def standings(success: NDArray[np.float64]) -> Standings:
    known = success[np.isfinite(success)]
    low, mean, high = map(float, (known.min(), known.mean(), known.max()) if known.size else (0, 0, 0))
    if high == low:
        return Standings(np.zeros(len(success)), None, low, mean, high)
    return Standings(np.nan_to_num((success - low) / (high - low)), (mean - low) / (high - low), low, mean, high)
