"""Ensembles: many games at once, each boiled down to a few numbers."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from teachkit.core.model import derived_seeds
from teachkit.core.parameters import ParameterError, refuse_if_too_big, slider
from teachkit.core.progress import progress_bar
from teachkit.models.minority_game.game import MinorityGame
from teachkit.models.minority_game.rules import Games, bytes_needed

GAMES, ROUNDS, DISCARD = slider(1, 1, 10**6), slider(1, 1, 10**8), slider(0, 0, 10**8)
CHUNK_BYTES = 60_000_000
CHUNK_STRATEGIES = 60_000  # in all games of a chunk; with more, a round's arrays no longer fit the processor's cache
BLOCK = 256  # rounds that are summed up at a time


def ensemble(
    games: int = 32, rounds: int = 1000, discard: int = 0, seed: int | None = None, **parameters: Any
) -> pd.DataFrame:
    """A row for each game: `seed`, the parameters, `alpha`, `volatility`, `success`, `predictability`, `frozen`.

    The first `discard` of the `rounds` are not measured. `MinorityGame(seed=row.seed, ...)` plays a row's game again.
    """
    games, rounds, discard = GAMES.read("games", games), ROUNDS.read("rounds", rounds), DISCARD.read("discard", discard)
    if discard >= rounds:
        raise ParameterError(f"discard must be less than rounds, which includes it, not {discard} of {rounds}.")
    like = MinorityGame(seed=0, **parameters)
    seeds = derived_seeds(seed, games).tolist()
    with progress_bar(games * rounds, "rounds") as bar:
        chunks = [_measure(chunk, rounds, discard, bar.update) for chunk in batches(like, seeds)]
    measures = {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}
    alpha = 2**like.android_memory / like.participants
    return pd.DataFrame({"seed": seeds, **like.parameters, "alpha": alpha, **measures})


def batches(like: MinorityGame, seeds: list[int]) -> Iterator[Games]:
    """A game `like` this one for each seed, in batches of bounded size."""
    size = bytes_needed(like.participants, like.android_memory, like.strategies) + 32 * 2**like.android_memory
    refuse_if_too_big(size, participants=like.participants, android_memory=like.android_memory)
    count = max(1, min(CHUNK_BYTES // size, CHUNK_STRATEGIES // (like.participants * like.strategies_held)))
    for start in range(0, len(seeds), count):
        yield Games(
            [np.random.default_rng(seed) for seed in seeds[start : start + count]], like.participants, like._deal
        )


def _measure(games: Games, rounds: int, discard: int, advance: Callable[[int], object]) -> dict[str, Any]:
    _, count, histories, participants = games.tables.shape
    squares, winners = np.zeros((2, count))
    sums, times = np.zeros((2, count * histories))  # of ones − zeros, and of rounds, after each history of each game
    always_best = np.ones(games.virtual_points.shape, bool)  # in the later half of the measured rounds
    later_half = (discard + rounds) // 2
    for start in range(0, rounds, BLOCK):
        seen, ones = [], []
        for played in range(start, min(start + BLOCK, rounds)):
            games.play()
            if played >= discard:
                seen.append(games.seen)
                ones.append(games.ones)
            if played >= later_half:
                always_best &= games.best
        if seen:
            excess = 2.0 * np.array(ones) - participants  # (round, game)
            squares += (excess**2).sum(axis=0)
            winners += (participants - np.abs(excess)).sum(axis=0) / 2
            cells = (np.array(seen) + histories * np.arange(count)).ravel()
            np.add.at(sums, cells, excess.ravel())
            np.add.at(times, cells, 1.0)
        advance(count * (games.rounds - start))
    turns = (rounds - discard) * participants
    return {
        "volatility": squares / turns,
        "success": winners / turns,
        "predictability": (sums**2 / np.maximum(times, 1)).reshape(count, -1).sum(axis=1) / turns,
        "frozen": always_best.any(axis=0).mean(axis=1),
    }
