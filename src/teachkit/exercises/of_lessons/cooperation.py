"""The exercises of the lessons on cooperation."""

import itertools
from typing import Any

import numpy as np

from teachkit.core.grids import neighbor_sum
from teachkit.exercises.judging import Behaviour, Exercise, Function, Number
from teachkit.models import Altruism, Cooperation, SpatialDilemma
from teachkit.models.cooperation import Cow


def some_grid(rng: np.random.Generator) -> tuple[Any]:
    size = rng.integers(3, 7)
    return (rng.random((size, size)) < rng.random(),)


def consolation(model: SpatialDilemma) -> str | None:
    defects = ~model.cooperates
    usual, scores = SpatialDilemma.scores(model), model.scores()
    if np.shape(scores) != usual.shape:
        return "scores must return a grid, with a score for every cell."
    extra = scores - usual
    if not np.allclose(extra[~defects], 0):
        return "a cooperator's score must stay as it was."
    if np.allclose(extra, 0.1 * defects * neighbor_sum(defects, wrap=model.wrap)):
        return None
    if np.allclose(extra, 0.1 * defects * neighbor_sum(defects)):
        return "without wrap, a cell at the edge has fewer neighbours: pass on wrap=self.wrap."
    return "a defector gets its usual score, and 0.1 more for each neighbour that defects."


def teamwork(model: Altruism) -> str | None:
    usual, fitness = Altruism.fitness(model), model.fitness()
    if np.shape(fitness) != usual.shape:
        return "fitness must return a grid, with a value for every cell."
    altruist, empty = model.kinds == model.ALTRUIST, model.kinds == model.EMPTY
    if not np.allclose(fitness[empty], model.harshness):
        return "an empty cell's fitness is still the harshness."
    team = altruist + neighbor_sum(altruist, diagonal=False)
    if not np.allclose(fitness[team < 3], np.where(empty, usual, 1 - model.cost_of_altruism * altruist)[team < 3]):
        return "with fewer than three altruists there is no benefit, but an altruist still pays the cost."
    if not np.allclose(fitness[team >= 3], usual[team >= 3]):
        return "with three altruists or more, the cell itself included, the fitness is the usual one."
    return None


def fines(model: Cooperation) -> str | None:
    for cooperative, height in itertools.product([False, True], range(model.max_grass_height + 1)):
        cow = Cow(2.7, 7.7, 30, cooperative)
        model.grass[7][2] = height
        model.eat(cow)
        short = height <= model.low_high_threshold
        eats = height > 0 and not (cooperative and short)
        energy = 30 + eats * (model.grass_energy - 40 * short)
        case = f"a {'cooperative' if cooperative else 'greedy'} cow on grass of height {height}"
        if model.grass[7][2] != height - eats:
            return f"{case} leaves {model.grass[7][2]}, not {height - eats}. Cows eat as they did before."
        if cow.energy != energy:
            return (
                f"with low_high_threshold={model.low_high_threshold}, {case} gains {cow.energy - 30:g}, not "
                f"{energy - 30:g}. The fine is for really eating grass that a cooperative cow would leave."
            )
    return None


EXERCISES: dict[str, Exercise] = {
    "two defectors": Number(
        7 * 1.85,
        "count the cooperators that it meets. It gets the temptation from each.",
        {
            8 * 1.85: "meeting a defector, itself or the other, pays nothing.",
            7: "a defector gets the temptation, not 1.",
        },
        within=0.005,
    ),
    "corner": Number(
        9 / 5,
        "count the cooperators that the corner meets, and compare its score with the best that a cooperator can get.",
        {8 / 5: "a cooperator also plays itself.", 3: "that is for the middle of a side. A corner meets more."},
        within=0.005,
    ),
    "safe cooperators": Function(
        [
            ((np.full((3, 3), True),), 9, "Where all cooperate, all are safe."),
            ((np.arange(16).reshape(4, 4) > 0,), 7, "The grid wraps, and a defector is not a safe cooperator."),
        ],
        reference=lambda cooperates: int(np.sum(cooperates & (neighbor_sum(cooperates) == 8))),
        inputs=some_grid,
    ),
    "consolation": Behaviour(
        SpatialDilemma,
        consolation,
        [{"size": 12, "initial_cooperation": 0.5, "wrap": wrap, "temptation": 2 - wrap / 2} for wrap in (True, False)],
    ),
    "altruist's fitness": Number(
        1 + 0.48 * 3 / 5 - 0.13,
        "start from 1, add the benefit times the share of altruists among the five cells, and take off the cost.",
        {1 + 0.48 * 2 / 5 - 0.13: "it is one of the altruists in its own neighbourhood.", 1.288: "it pays the cost."},
        within=0.001,
    ),
    "lonely cell": Number(
        1 / 5.04,
        "divide the weight of the selfish by the sum of all weights.",
        {
            1 / 4.84: "disease adds to the weight of emptiness.",
            1 / 2.16: "each of the four empty cells has the harshness as its fitness.",
            1 / 5.64: "disease is added once, not for each empty cell.",
        },
        within=0.001,
    ),
    "teamwork": Behaviour(
        Altruism,
        teamwork,
        [{"altruistic_probability": 0.5}, {"harshness": 0.9, "cost_of_altruism": 0.2, "benefit_from_altruism": 0.7}],
    ),
    "first calf": Number(
        4,
        "it gains 26 and uses 6 each tick, and needs more than 102.",
        {6: "it starts with 24, not with nothing.", 3.9: "ticks come whole."},
    ),
    "harvest": Number(
        441 * (0.77 - 0.3),
        "each of the 441 cells grows one unit a tick with a chance of 77%, or of 30%.",
        {441 * 0.77: "that is all that the cooperative herd gets.", 0.47: "that is for one cell."},
        within=0.6,
    ),
    "fines": Behaviour(Cooperation, fines, [{}, {"low_high_threshold": 3, "grass_energy": 60}], seeds=1),
}
