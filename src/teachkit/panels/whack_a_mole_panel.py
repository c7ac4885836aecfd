"""The Whack-a-Mole panel."""

from collections.abc import Iterator

import numpy as np

from teachkit.figures import theme
from teachkit.models.whack_a_mole.game import CELLS, SIZE, WhackAMole
from teachkit.panels.arguments import given_or_new
from teachkit.ui import Boxes, Monitor, Panel, Plot, Table, Turtles, World

GRASS, HOLE, BROWN, RED = "#7DB86B", "#33261C", "#9A6637", "#F01E1E"


def whack_a_mole(model: WhackAMole | None = None) -> Panel:
    """The board, the schedule behind it, and the fraction of moles whacked."""
    edges = (-0.56, SIZE - 0.44)
    return Panel(
        given_or_new(model, WhackAMole),
        title="Whack-a-Mole",
        speed=2,
        world=World(lawn, x=edges, y=edges, size=(330, 330), description="A lawn with 25 holes, and the mole"),
        tables=[
            Table(lambda game: game.schedule.pending()[["time", "action"]], "Events waiting"),
            Table(lambda game: game.schedule.recent()[::-1][["time", "action", "outcome"]].head(10), "Just now"),
        ],
        monitors=[
            Monitor("fraction_whacked", "Fraction of moles whacked", format=".3f"),
            Monitor("moles", "Moles"),
            Monitor("whacked", "Whacked"),
        ],
        plots=[
            Plot("fraction_whacked", title="Fraction of moles whacked", x_label="seconds", y_range=(0, 1)),
            Plot("moles", "whacked", title="Moles so far", x_label="seconds", y_range=(0, 5)),
        ],
    )


def lawn(game: WhackAMole) -> Iterator[Boxes | Turtles]:
    x, y = np.transpose(CELLS)
    yield Boxes(x, y, 0.94, 0.94, radius=7, color=[theme.YELLOW if cell == game.struck else GRASS for cell in CELLS])
    yield Boxes(x, y - 0.27, 0.74, 0.24, radius=20, color=HOLE)
    if game.mole:
        yield Turtles(*game.mole, shape="mole", color=BROWN, size=48)
    if game.hit and game.struck:  # the star tells a hit to those who cannot tell red from brown
        yield Turtles(*game.struck, shape="star", color="white", size=70, linger=0.5)
        yield Turtles(*game.struck, shape="mole", color=RED, size=44, linger=0.5)
