"""Dealing strategies to androids. A strategy is a table with a side for each history."""

import math

import numpy as np
from numpy.typing import NDArray


def how_many(memory: int, wanted: int) -> int:
    """How many different strategies an android can hold: memory 1 allows only 4, and memory 2 only 16."""
    return min(wanted, 1 << (1 << min(memory, 5)))


def deal(rng: np.random.Generator, androids: int, memory: int, strategies: int) -> NDArray[np.bool_]:
    """Random strategies, no android's two alike, shaped (strategy, history, android)."""
    tables = coins(rng, how_many(memory, strategies), 2**memory, androids)
    start = tables[:, :64]  # tables that differ here are different; longer ones all but never agree this far
    for new in range(1, len(tables)):
        unsure = np.arange(androids)
        while unsure.size:
            held = start[: new + 1, :, unsure]
            unsure = unsure[(held[:new] == held[new]).all(axis=1).any(axis=0)]
            tables[new, :, unsure] = coins(rng, unsure.size, 2**memory)
    return tables


def coins(rng: np.random.Generator, *shape: int) -> NDArray[np.bool_]:
    size = math.prod(shape)
    return np.unpackbits(rng.integers(256, size=(size + 7) // 8, dtype=np.uint8), count=size).view(bool).reshape(shape)
