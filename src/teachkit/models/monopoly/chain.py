"""The exact answers: the rules as a Markov chain."""

import numpy as np
from numpy.typing import NDArray


def transitions(moves: NDArray[np.intp]) -> NDArray[np.float64]:
    """The chance of each step, shaped (from, to)."""
    positions, throws = moves.shape
    return np.array([np.bincount(row, minlength=positions) / throws for row in moves])


def mean_shares(matrix: NDArray[np.float64], rounds: int) -> NDArray[np.float64]:
    """The chance of ending a round on each position, averaged over the first `rounds` rounds from GO."""
    chances = np.eye(len(matrix))[0]
    total = np.zeros(len(matrix))
    for _ in range(rounds):
        chances = chances @ matrix
        total += chances
    return total / rounds


def long_run_shares(matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    """The shares that one more round leaves unchanged."""
    equations = matrix.T - np.eye(len(matrix))
    equations[0] = 1  # any one equation follows from the others, so it gives way to "the shares add up to 1"
    return np.linalg.solve(equations, np.eye(len(matrix))[0]).astype(np.float64)
