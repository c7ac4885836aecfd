"""The tokens of many games, moved all at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from teachkit.models.monopoly.moves import Moves
from teachkit.models.monopoly.rules import CARDS

States = NDArray[np.intp]


class Throw(NamedTuple):
    """One throw by some of the tokens, and where it ended for each."""

    tokens: States | slice  # numbered game by game, in the players' order
    dice: NDArray[np.uint16]  # a row of Moves.dice
    states: States
    sent: States  # which of these (by place in `states`) drew the "next railroad" card


def play_round(moves: Moves, states: States, rng: np.random.Generator) -> list[Throw]:
    """Give every token in `states` its turn: a first throw for all, then further ones for those with a double."""
    throws: list[Throw] = []
    tokens: States | slice = slice(None)
    while (before := states[tokens]).size:
        dice = rng.integers(len(moves.dice), size=before.size, dtype=np.uint16)
        after = moves.by_throw.take(before * len(moves.dice) + dice)  # by_throw[before, dice], but quicker
        sent = _draw_cards(moves, after, rng)
        states[tokens] = after
        throws.append(Throw(tokens, dice, after, sent))
        again = moves.again.take(after).nonzero()[0]
        tokens = again if isinstance(tokens, slice) else tokens[again]
    return throws


def _draw_cards(moves: Moves, states: States, rng: np.random.Generator) -> States:
    drawing = moves.draws.take(states).nonzero()[0]
    sent: States = drawing[:0]
    while drawing.size:  # going back three fields can end on another pile
        draws = states[drawing] * CARDS + (rng.random(drawing.size) * CARDS).astype(np.intp)
        states[drawing] = after = moves.by_card.take(draws)
        sent = np.concatenate([sent, drawing[moves.to_railroad.take(draws)]])
        drawing = drawing[moves.draws.take(after)]
    return sent
