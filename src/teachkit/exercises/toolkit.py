"""The exercises of the toolkit lessons."""

from typing import Any

import pandas as pd

from teachkit.core.model import Model
from teachkit.exercises.judging import Choice, Exercise, NotYet, Number


def two_way_sweep(table: Any) -> str | None:
    if not isinstance(table, pd.DataFrame) or not {"mole_speed", "shortest_visit", "repetition"} <= set(table):
        return "the answer is the table that a sweep of WhackAMole returns."
    runs = table.groupby(["mole_speed", "shortest_visit"]).size()
    if set(runs.index) != {(speed, visit) for speed in (2, 4) for visit in (0, 1)}:
        return "the grid needs mole_speed 2 and 4, and shortest_visit 0 and 1."
    return None if set(runs) == {10} else f"each combination has {runs.iloc[0]} rows, not 10. Set repetitions."


def money_game(kind: Any) -> str | None:
    if not (isinstance(kind, type) and issubclass(kind, Model)):
        return "give the class itself, without brackets."
    model: Any = kind(seed=1)
    start = list(model.wealth)
    model.run(300)
    if list(model.wealth) == start:
        raise NotYet
    if min(model.wealth) < 0:
        return "somebody is in debt. Only those who have money give."
    if sum(model.wealth) != sum(start):
        return (
            f"the total went from ${sum(start):,} to ${sum(model.wealth):,}. If two people give to the same person, "
            "wealth[receivers] += 1 counts only one of them: use np.add.at, or a loop."
        )
    again: Any = kind(seed=1)
    again.run(300)
    return None if list(again.wealth) == list(model.wealth) else "the same seed gave another run. Draw from self.rng."


EXERCISES: dict[str, Exercise] = {
    "more runs": Choice(
        "the standard error",
        {
            "the spread": "the spread between runs belongs to the model. More runs only measure it better.",
            "both": "the spread between runs belongs to the model. More runs only measure it better.",
        },
    ),
    "count the runs": Number(
        600, "every combination is repeated.", {12: "each of those is repeated.", 350: "combinations multiply."}
    ),
    "two-way sweep": two_way_sweep,
    "coin bar": Number(0.6, "the mean attendance is people × chance.", {0.5: "that brings 50."}, within=0.005),
    "coin swings": Number(
        24**0.5,
        "for n coins with chance p, the variance is n p (1 − p).",
        {24: "that is the variance. Take its root."},
        within=0.3,
    ),
    "money game": money_game,
}
