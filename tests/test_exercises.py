"""Every exercise in the lessons: its folded solution passes, and plausible wrong answers get their own hints."""

import ast
import itertools
import re

import nbformat
import numpy as np
import pytest
from shared import LESSONS, assert_agrees

from teachkit import Model
from teachkit.exercises import EXERCISES, check
from teachkit.experiments import sweep
from teachkit.models import Monopoly, WhackAMole
from teachkit.models.minority_game import ensemble


def exercises_of(path):
    cells = nbformat.read(path, 4).cells
    trees = [ast.parse(cell.source) for cell in cells if cell.cell_type == "code"]
    imports = [
        ast.unparse(line) for tree in trees for line in tree.body if isinstance(line, ast.Import | ast.ImportFrom)
    ]
    for cell, following in itertools.pairwise(cells):
        if call := re.search(r'^check\("(.+)", .*\)\Z', cell.source, re.M):
            solution = re.match(r"<details><summary>Solution</summary>.*?```python\n(.*?)```", following.source, re.S)
            yield call[1], ("\n".join([*imports, solution[1]]), call[0], cell.outputs[0].data["text/plain"])


IN_LESSONS = {path.stem: dict(exercises_of(path)) for path in LESSONS if path.stem != "start_here"}
FOUND = {name: parts for exercises in IN_LESSONS.values() for name, parts in exercises.items()}


class LeakyMoney(Model):
    def setup(self):
        self.wealth = np.full(100, 10)

    def go(self):
        givers = self.wealth > 0
        self.wealth -= givers
        self.wealth[self.rng.integers(100, size=givers.sum())] += 1


WRONG = {
    "move": (lambda field, throw: (field + throw) % 40, "no field 0"),
    "chances after": (lambda matrix, rounds: (np.array(matrix) ** rounds)[0, 0], "matrix product"),
    "payback": (lambda cost, chance, before, after: cost / (chance * after), "Only the rise"),
    "blinker": (lambda schedule, flash: schedule.after(3, flash), "only once"),
    "mean wait": (lambda received, taken: sum(taken) - sum(received), "not the sum"),
    "minority": (lambda sides: min(set(sides), key=sides.count), "nobody picked"),
    "switch chance": (lambda losers, winners: (losers - winners) / losers, "Half of the difference"),
    "volatility": (lambda zeros, n: (n - 2 * np.mean(zeros)) ** 2 / n, "before you take the mean"),
    "two rounds ago": (lambda history, rng: history[1], "history[-2]"),
    "two-way sweep": (
        sweep(WhackAMole, {"mole_speed": [2, 4], "shortest_visit": [0, 1]}, 1, ticks=1),
        "Set repetitions",
    ),
    "money game": (LeakyMoney, "np.add.at"),
}


def test_every_lesson_has_three_to_five_and_every_check_is_used():
    assert {len(exercises) for exercises in IN_LESSONS.values()} <= {3, 4, 5}
    assert FOUND.keys() == EXERCISES.keys()


@pytest.mark.parametrize("name", FOUND)
def test_the_solution_passes_and_mistakes_get_their_hints(name):
    solution, call, unanswered = FOUND[name]
    exec(solution, names := {})
    assert repr(eval(call, names)) == "Right!"
    assert unanswered.startswith("Not yet")
    for wrong, hint in [WRONG[name]] if name in WRONG else EXERCISES[name].mistakes.items():
        assert not check(name, wrong)
        assert hint in repr(check(name, wrong))
    assert repr(check(name, "banana")).startswith("Not quite")


def test_random_answers_fail_less_than_once_in_a_thousand():
    model = Monopoly(games=10_000, rounds=10, seed=1)
    games = ensemble(400, 500, seed=1, participants=101, android_memory=6, strategies=1).volatility
    truths = {
        "short games": (model.exact().share[7], model.frequencies().standard_error[7]),
        "one strategy": (1, games.sem()),
    }
    assert_agrees(games, 1)
    for name, (truth, error) in truths.items():
        assert abs(truth - EXERCISES[name].right) + 3.3 * error < EXERCISES[name].within


def test_percent_errors_and_misspelt_names():
    assert "fraction" in repr(check("three swings", 48.8))
    assert "ZeroDivisionError" in repr(check("move", lambda field, throw: 1 / 0))
    with pytest.raises(ValueError, match="did you mean 'move'"):
        check("mvoe", 1)
