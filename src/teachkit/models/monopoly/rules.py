"""How a token moves. The simulation and the exact answers both read this one table.

Inside the package a position counts from 0, so it is a field's number less one.
"""

import itertools

import numpy as np
from numpy.typing import NDArray

THROWS = np.array(list(itertools.product(range(1, 7), repeat=2)), np.int16)  # (throw, die), all equally likely


def moves(fields: int) -> NDArray[np.intp]:
    """Where each throw leads from each position, shaped (position, throw): on by the sum, round the board."""
    destinations: NDArray[np.intp] = (np.arange(fields)[:, None] + THROWS.sum(axis=1)) % fields
    return destinations
