import numpy as np
import pytest
from small_games import Guess, Sale

from teachkit import panels
from teachkit.classroom import Classroom
from teachkit.models import BeautyContest, ElFarol, PrisonersDilemma, PublicGood, Restaurants
from teachkit.panels.game_panel import streets
from teachkit.ui import Panel


def traces(panel, title):
    (chart,) = [chart for chart in panel._view.screen.charts if chart["title"] == title]
    return {trace["name"]: np.frombuffer(trace["y"]["f8"]).tolist() for trace in chart["traces"]}


@pytest.mark.slow
@pytest.mark.parametrize("make", [panels.game, Panel])
@pytest.mark.parametrize("game", [PrisonersDilemma, PublicGood, BeautyContest, ElFarol, Restaurants, Guess, Sale])
def test_a_panel_plays_the_run_that_the_seed_gives(make, game):
    panel = make(game(players=8, seed=1))
    for _ in range(2):
        panel.buttons["Step"].click()
    assert panel.model.data.equals(game(players=8, seed=1).run(2))
    drawn = traces(panel, "mean points" if make is Panel else "Mean points")
    assert next(iter(drawn.values())) == panel.model.data.mean_points.tolist()


def test_options_are_spelt_as_on_the_phones():
    panel = panels.game(Restaurants(seed=1))
    assert "Chose American" in panel._view.monitors.value
    assert list(traces(panel, "Share who chose each")) == ["American", "Asian", "European"]


@pytest.mark.parametrize(("androids", "display"), [(0, "none"), (3, None)])
def test_a_simulated_class_shows_no_count_of_0_androids(androids, display):
    assert panels.game(ElFarol(androids=androids))._settings.controls["androids"].row.layout.display == display


def test_the_theory_follows_the_settings():
    panel = panels.game(PublicGood(seed=1))
    panel.controls["multiplier"].value = 2
    assert traces(panel, "Mean points") == {"played": [], "all give all": [40], "nobody gives": [20]}


def test_a_changed_rule_takes_the_theory_away_and_says_so():
    panel = panels.game(type("Taxed", (PublicGood,), {"pay": lambda self, group: 1})(seed=1))
    assert list(traces(panel, "Mean points")) == ["played"]
    assert "you have changed pay" in panel._view.monitors.value


def test_a_class_sees_the_theory_only_when_the_teacher_shows_it(tmp_path):
    with Classroom(BeautyContest(androids=3), tmp_path) as room:
        panel = panels.classroom(room)
        panel.buttons["Close round"].click()
        assert list(traces(panel, "Mean guess")) == ["played"]
        panel.buttons["Theory"].value = True
        assert traces(panel, "Mean guess")["equilibrium"] == [0]


def test_the_key_of_the_town_has_the_colours_of_its_picture():
    town = Restaurants(seed=1)
    town.run(1)
    hungry, fed, owners, marks, names = streets(town)
    key = dict(zip(names.text, marks.color, strict=True))
    assert (key["hungry"], key["fed"], len(set(key.values()))) == (hungry.color, fed.color, 5)
    assert owners.color == [key[player.last.cuisine] for player in town.everyone]
