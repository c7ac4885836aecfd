"""The rules worked out in advance for every token that can occur, as tables of numbered states."""

import functools
import itertools

import numpy as np

from teachkit.models.monopoly.board import find
from teachkit.models.monopoly.rules import CARDS, PILES, Rules, Token


class Moves:
    """`by_throw[state, throw]` and `by_card[state, card]` are the states that follow. State 0 is a token on GO."""

    def __init__(self, rules: Rules) -> None:
        board = self.board = rules.board
        faces = range(1, rules.dice_sides + 1)
        self.dice = np.array(list(itertools.product(faces, faces)), np.int16)  # (throw, die), all equally likely
        throws = [(one + two, one == two) for one, two in itertools.product(faces, faces)]

        # Follow every throw and card from every field, until no new token turns up.
        following: dict[Token, list[Token]] = {}
        unexplored = {Token(position) for position in range(len(board))}
        while unexplored:
            token = unexplored.pop()
            if token.draws:
                following[token] = [rules.after_card(token, card) for card in range(CARDS)]
            else:
                results = {throw: rules.after_throw(token, *throw) for throw in set(throws)}
                following[token] = [results[throw] for throw in throws]
            unexplored.update(each for each in set(following[token]) if each not in following)

        self.tokens = sorted(following)
        state = {token: number for number, token in enumerate(self.tokens)}
        # A throw leaves a token that must draw as it is, and a card one that need not.
        self.by_throw = np.arange(len(state)).repeat(len(throws)).reshape(len(state), -1)
        self.by_card = np.arange(len(state)).repeat(CARDS).reshape(len(state), -1)
        for token, results_in_order in following.items():
            (self.by_card if token.draws else self.by_throw)[state[token]] = [state[each] for each in results_in_order]

        self.position, doubles, jail, draws = np.transpose(self.tokens).copy()  # each (state,)
        self.again, self.draws = doubles > 0, draws > 0
        # Visits are counted by place: the fields, and then one more for being in jail.
        self.place = np.where(jail > 0, len(board), self.position)
        self.jail = find(board, "jail")
        # Which draws, shaped (state, card), are the "next railroad" card that doubles the rent.
        self.to_railroad = np.zeros(self.by_card.shape, bool)
        on_chance = self.draws & np.array([field.kind == "chance" for field in board])[self.position]
        self.to_railroad[on_chance, : len(PILES["chance"])] = np.array(PILES["chance"]) == "railroad"


moves_for = functools.lru_cache(32)(Moves)
