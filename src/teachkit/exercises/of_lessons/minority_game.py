"""The exercises of the Minority Game lessons."""

import copy
import itertools
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from teachkit.core.values import quoted
from teachkit.exercises.judging import Behaviour, Choice, Exercise, Function, Number, SameRun
from teachkit.models import ChalletZhangGame, MinorityGame

RNG = np.random.default_rng(0)
Array = NDArray[Any]


def android(answer: Any) -> str | None:
    """Several of the student's androids see made-up winners, and must always follow one of their best strategies."""
    if not (isinstance(answer, type) and hasattr(answer, "choose") and hasattr(answer, "learn")):
        return "give the class itself, with its methods choose and learn."
    rng = np.random.default_rng(0)
    for memory, count in itertools.product([1, 2, 3], [2, 3, 5]):
        histories = list(itertools.product([0, 1], repeat=memory))
        strategies = [dict(zip(histories, some_sides(rng, len(histories)), strict=True)) for _ in range(count)]
        player, points, history = answer(copy.deepcopy(strategies)), [0] * count, histories[0]
        for number, winner in enumerate(some_sides(rng, 100), start=1):
            advice, side = [strategy[history] for strategy in strategies], player.choose(history, rng)
            if np.ndim(side) or side not in (0, 1):
                return f"choose must return 0 or 1, not {quoted(side)}."
            if not any(named == side and own == max(points) for named, own in zip(advice, points, strict=True)):
                return (
                    f"in round {number} its strategies had earned {points} virtual points and named the sides "
                    f"{advice}, but it picked {quoted(side)}. Does learn reward every strategy that named the winner, "
                    "and does choose follow the best?"
                )
            player.learn(winner)
            points = [own + (named == winner) for named, own in zip(advice, points, strict=True)]
            history = (*history[1:], winner)
    return None


class FirstOfEquals(MinorityGame):
    def pick_sides(self, advice: Array) -> Any:
        return advice[np.arange(len(advice)), self.virtual_points.argmax(axis=1)]


class AlwaysTheFirst(MinorityGame):
    def pick_sides(self, advice: Array) -> Any:
        return advice[:, 0]


class LastOfEquals(MinorityGame):
    def pick_sides(self, advice: Array) -> Any:
        return advice[np.arange(len(advice)), -1 - self.virtual_points[:, ::-1].argmax(axis=1)]


class SharedPot(MinorityGame):
    def payoff(self, winner: int) -> Array:
        return np.where(self.sides == winner, 100 / max(1, self.count_sides()[winner]), 0)


class PotForEach(MinorityGame):
    def payoff(self, winner: int) -> Array:
        return np.where(self.sides == winner, 100, 0)


class ByMargin(MinorityGame):
    def learn(self, advice: Array, winner: int) -> Array:
        return self.virtual_points + np.where(advice == winner, np.ptp(self.count_sides()), 0)


class BySignedMargin(MinorityGame):
    def learn(self, advice: Array, winner: int) -> Array:
        return self.virtual_points + np.where(advice == winner, np.diff(self.count_sides()), 0)


class OneGenius(ChalletZhangGame):
    def memory_of(self, android: int) -> int:
        return self.android_memory if android == 0 else 2


class AllSimple(ChalletZhangGame):
    def memory_of(self, android: int) -> int:
        return 2


def splits(game: MinorityGame) -> Any:
    return game.run(60).picked_zero


def scores(game: MinorityGame) -> Array:
    game.run(60)
    return game.scores.astype(float)


def some_sides(rng: Generator, count: Any) -> list[int]:
    return [int(side) for side in rng.integers(2, size=count)]


def some_split(rng: Generator) -> tuple[int, int]:
    winners = int(rng.integers(50))
    return winners + 1 + 2 * int(rng.integers(30)), winners


def some_rounds(rng: Generator) -> tuple[list[int], int]:
    participants = 3 + 2 * int(rng.integers(50))
    return rng.integers(participants + 1, size=rng.integers(1, 9)).tolist(), participants


EXERCISES: dict[str, Exercise] = {
    "strategies": Number(
        256,
        "a strategy picks one of 2 sides for each history.",
        {8: "that is the number of histories.", 16: "the choices multiply; they do not add."},
    ),
    "three coins": Number(
        0.25,
        "list the 8 outcomes, and count the points in each.",
        {
            1 / 3: "twice in 8 all three agree, and nobody wins.",
            0.75: "that is the points in a round. Share them among three.",
        },
        within=0.005,
    ),
    "minority": Function(
        [
            (([1, 1, 0],), 0, "The winner is the side that fewer picked."),
            (([0, 1, 0, 1, 0],), 1, "Compare the number of ones with half of the players."),
            (([0, 0, 0],), 1, "A side that nobody picked is the smaller one."),
        ],
        reference=lambda sides: int(2 * sum(sides) < len(sides)),
        inputs=lambda rng: (some_sides(rng, 3 + 2 * rng.integers(8)),),
    ),
    "android": android,
    "first of equals": Behaviour(
        MinorityGame,
        SameRun(
            FirstOfEquals,
            splits,
            "each android follows the first of those strategies that have the most virtual points.",
            {
                AlwaysTheFirst: "your androids follow their first strategy even when another has more points.",
                LastOfEquals: "your androids follow the last of their best strategies.",
            },
        ),
        [{"participants": 31}, {"participants": 11, "android_memory": 4, "strategies": 2}],
    ),
    "best crowd": Number(
        25 / 51,
        "how many can win in one round?",
        {0.5: "51 cannot split evenly.", 26 / 51: "26 of 51 are the majority."},
        within=0.002,
    ),
    "all losers switch": Choice(
        "nobody",
        {
            "the old losers": "they have all joined the old winners.",
            "the old winners": "the losers have just joined them.",
        },
    ),
    "switch chance": Function(
        [
            ((31, 20), 5.5 / 31, "Half of the difference must move, and all of them come from the losers."),
            ((3, 0), 0.5, "With nobody on the other side, half should move."),
        ],
        reference=lambda losers, winners: (losers - winners) / 2 / losers,
        inputs=some_split,
    ),
    "shared pot": Behaviour(
        MinorityGame,
        SameRun(
            SharedPot,
            scores,
            "each winner gets 100 divided by the number of winners, and each loser gets 0.",
            {PotForEach: "every winner gets the whole pot. Divide it by their number."},
        ),
        [{"participants": 31}, {"participants": 3}],  # of three, often nobody wins
    ),
    "best memory": Number(
        9,
        "solve 2^memory / 1001 ≈ 0.5.",
        {500: "that is the number of histories.", 512: "that is the number of histories."},
    ),
    "volatility": Function(
        [
            (([3], 5), 0.2, "Square ones − zeros, and divide by the participants."),
            (([1, 4], 5), 1.8, "Square each round's difference before you take the mean."),
        ],
        reference=lambda zeros, everyone: sum((everyone - 2 * each) ** 2 for each in zeros) / len(zeros) / everyone,
        inputs=some_rounds,
    ),
    "by margin": Behaviour(
        MinorityGame,
        SameRun(
            ByMargin,
            splits,
            "a strategy that named the winner gains the difference between the two sides, and keeps what it had.",
            {BySignedMargin: "when side 1 wins, ones − zeros is negative. Take abs() of it."},
        ),
        [{"participants": 31}, {"participants": 11, "android_memory": 4, "strategies": 2}],
    ),
    # 400 games give a standard error of 0.035, so a right answer is outside 0.15 about once in 50,000.
    "one strategy": Number(
        1,
        "take the mean volatility of 400 games, with strategies=1.",
        {1 / 101: "the volatility is already divided by N."},
        within=0.15,
    ),
    "all stubborn": Number(
        0,
        "which side wins, and who is on it?",
        {0.5: "they all pick the same side, every time.", 1: "side 0 is the majority."},
    ),
    "two rounds ago": Function(
        [
            (((0, 0, 0, 1, 0), RNG), 1, "The newest round is last, so two rounds ago is history[-2]."),
            (((1, 1, 1, 0, 1), RNG), 0, "The newest round is last, so two rounds ago is history[-2]."),
            (((0, 1, 1, 1), RNG), 1, "Pick that round's winner, whatever came after."),
        ],
        reference=lambda history, rng: history[-2],
        inputs=lambda rng: (tuple(some_sides(rng, rng.integers(2, 13))), rng),
    ),
    "one genius": Behaviour(
        ChalletZhangGame,
        SameRun(
            OneGenius,
            lambda game: game.memories,
            "android 0 remembers self.android_memory rounds, and all the others 2.",
            {AllSimple: "android 0 has memory 2 like the rest. Give it self.android_memory."},
        ),
        [{"participants": 11, "android_memory": 3}, {"participants": 31, "android_memory": 6}],
        seeds=1,
    ),
    "narrower intervals": Number(
        80, "an interval shrinks as 1 / √games.", {40: "twice the games shrink it only by √2."}
    ),
}
