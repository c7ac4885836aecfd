"""Monopoly as three nested loops."""

import random


def dice_only(players=5, games=1000, rounds=100, seed=1):
    randint = random.Random(seed).randint
    visits = [0] * 40
    for _ in range(games):
        positions = [0] * players
        for _ in range(rounds):
            for player in range(players):
                positions[player] = position = (positions[player] + randint(1, 6) + randint(1, 6)) % 40
                visits[position] += 1
    return [count / sum(visits) for count in visits]
