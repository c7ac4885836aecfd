import itertools

import numpy as np
import pytest

from teachkit import panels
from teachkit.models import Altruism, Cooperation, SpatialDilemma
from teachkit.panels.cooperation_panels import KINDS, STRATEGIES, flip, habitat, pasture, strategies
from teachkit.ui.layers import blend


def colors(patches):
    pixels = blend(patches.values, patches.colors, patches.range)
    return [["#" + bytes(pixel[:3]).hex().upper() for pixel in row] for row in pixels]


def test_each_cell_has_the_colour_that_the_key_gives_it():
    grid, world = SpatialDilemma(size=3), Altruism(size=3)
    grid.cooperates[0], grid.cooperated[0] = [True, False, True], [True, False, False]
    grid.cooperates[1, 0], grid.cooperated[1, 0] = False, True
    top, middle, _ = colors(next(strategies(grid)))
    names = ["cooperates", "defects", "new cooperator", "new defector"]
    assert [*top, middle[0]] == [STRATEGIES[name][1] for name in names]
    world.kinds[0] = [world.ALTRUIST, world.SELFISH, world.EMPTY]
    assert colors(next(habitat(world)))[0] == [KINDS[name][1] for name in ("altruist", "selfish", "empty")]


@pytest.mark.parametrize("key", [STRATEGIES, KINDS])
def test_the_colours_differ_even_in_grey(key):
    light = [(np.array(list(bytes.fromhex(color[1:]))) / 255) ** 2.2 @ [0.21, 0.72, 0.07] for _, color in key.values()]
    assert all((high + 0.05) / (low + 0.05) > 1.4 for low, high in itertools.pairwise(sorted(light)))


def test_a_click_flips_the_cell_under_it_and_one_on_the_key_nothing():
    grid = SpatialDilemma(size=9, initial_cooperation=1)
    flip(grid, 6.4, 1.6)
    flip(grid, 3, -1)
    assert np.argwhere(~grid.cooperates).tolist() == [[2, 6]]


def test_a_cow_is_drawn_on_the_grass_that_it_eats():
    field = Cooperation(initial_cows=1, cooperative_probability=1, low_growth_chance=0, high_growth_chance=0, seed=1)
    field.step()
    grass, _, cow, *_ = pasture(field)
    assert grass.values[round(cow.y[0])][round(cow.x[0])] == 9


@pytest.mark.parametrize(
    ("make", "kind"),
    [(panels.spatial_dilemma, SpatialDilemma), (panels.altruism, Altruism), (panels.cooperation, Cooperation)],
)
def test_a_compared_run_in_a_panel_is_the_plain_run(make, kind):
    panel = make(kind(size=9, seed=1), compare=kind)
    for _ in range(5):
        panel.buttons["Step"].click()
    assert panel.message == ""
    assert panel.model.data.equals(kind(size=9, seed=1).run(5))
    panel.close()


def test_a_count_is_plotted_in_the_colour_of_its_cells():
    drawn = {trace["name"]: trace["color"] for trace in panels.altruism()._view.screen.charts[0]["traces"]}
    assert drawn == {"altruists": KINDS["altruist"][1], "selfish": KINDS["selfish"][1]}
