"""The panel of the Minority Game's phase transition."""

import functools
from typing import Any

import numpy as np
import pandas as pd

from teachkit.models.minority_game import critical_alpha, replica_solution
from teachkit.models.minority_game.phase_diagram import PhaseDiagram
from teachkit.ui import Monitor, Panel, Scatter

TITLES = {"volatility": "Volatility (lower is better)", "predictability": "Predictability", "frozen": "Frozen share"}


def phase_transition(*, seed: int | None = None, **parameters: Any) -> Panel:
    """The three curves over α, redrawn by sliders for `participants`, `strategies` and `rounds`. Go adds games."""
    return Panel(
        PhaseDiagram(seed=seed, **parameters),
        title="Phase transition",
        speed=1,
        monitors=[Monitor("games_a_point", "Games a point"), Monitor("best_memory", "Best memory")],
        plots=[
            Scatter(
                functools.partial(points, measure), guides=functools.partial(guides, measure), title=title,
                x_label="α = histories / participants", log_x=True, log_y=measure == "volatility",
            )
            for measure, title in TITLES.items()
        ],
    )  # fmt: skip


def points(measure: str, diagram: PhaseDiagram) -> pd.DataFrame:
    by_alpha = diagram.games.groupby("alpha")[measure]
    return pd.DataFrame({"y": by_alpha.mean(), "error": by_alpha.sem()}).rename_axis("x").reset_index()


def guides(measure: str, diagram: PhaseDiagram) -> dict[str, Any]:
    least, most = diagram.games.alpha.min(), diagram.games.alpha.max()
    lines: dict[str, Any] = {"coin flips": {"x": [least, most], "y": [1, 1]}} if measure == "volatility" else {}
    if diagram.strategies == 2 and most > critical_alpha():
        theory = replica_solution(np.geomspace(critical_alpha(), most, 30))
        lines = {"theory": {"x": theory.alpha, "y": theory[measure]}} | lines
    return lines
