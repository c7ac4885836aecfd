"""The exercises of the Minority Game lessons."""

import numpy as np

from teachkit.exercises.judging import Choice, Exercise, Function, Number

RNG = np.random.default_rng(0)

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
        ]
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
        ]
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
        ]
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
        ]
    ),
    "narrower intervals": Number(
        80, "an interval shrinks as 1 / √games.", {40: "twice the games shrink it only by √2."}
    ),
}
