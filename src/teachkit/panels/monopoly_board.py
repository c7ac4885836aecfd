"""The picture of a Monopoly board: a heat map of visits, with the first game's tokens and dice."""

import textwrap
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from teachkit.figures import theme
from teachkit.models import Monopoly
from teachkit.ui import Boxes, Labels, Turtles, World
from teachkit.ui.shapes import Layer, blend

SIZE = (800, 506)  # pixels, which are also the world's coordinates
GROUPS = {
    "brown": "#8B5A36", "light blue": "#9FD8F5", "pink": "#D9479B", "orange": "#F7941D",
    "red": "#E02428", "yellow": "#F7E017", "green": "#1FA65A", "dark blue": "#1565B8",
}  # fmt: skip
TOKEN_COLORS = (*theme.COLORS, theme.YELLOW, theme.GREY)
TOKEN_SHAPES = ("circle", "square", "triangle", "diamond", "star", "cross", "heart", "hexagon")
PIPS = ["4", "26", "246", "0268", "02468", "023568"]  # places on a 3 × 3 grid


def shares(game: Monopoly) -> NDArray[np.float64]:
    fractions: NDArray[np.float64] = game.visits / max(1, int(game.visits.sum()))
    return fractions


def board(game: Monopoly) -> Iterator[Layer]:
    column, row, side = ring(len(game.fields))
    width, height = SIZE[0] / (side + 1), SIZE[1] / (side + 1)
    x, y = (column + 0.5) * width, (row + 0.5) * height
    share = shares(game)
    heat = blend(share, theme.HEAT)
    ink = np.where(heat[:, :3] @ [0.3, 0.59, 0.11] > 128, "#1B1B1B", "white")
    hover = [f"{n}. {field.name}\n{share[n - 1]:.3%} of visits" for n, field in enumerate(game.fields, start=1)]
    yield Boxes(x, y, width - 1.5, height - 1.5, color=as_css(heat), radius=3, hover=hover)
    groups = [GROUPS.get(field.group, "transparent") for field in game.fields]
    yield Boxes(x, y + height / 2 - 3.5, width - 1.5, 5.5, color=groups, radius=2)
    names = [short(field.name) for field in game.fields]
    yield Labels(x, y + 0.1 * height, names, color=ink, size=11.5, width=width - 5)
    numbers = [str(number) for number in range(1, len(x) + 1)]
    yield Labels(x - width / 2 + 4, y - 0.33 * height, numbers, color=ink, size=9.5, align="left", width=width / 3)
    if game.ticks:
        percents = [f"{each:.2%}" for each in share]
        yield Labels(
            x + width / 2 - 4, y - 0.32 * height, percents, color=ink, size=12.5, bold=True, align="right", width=width
        )
        yield from scale(share.min(), share.max())

    # Tokens stand on the inner edge of their field, where they hide nothing.
    on, players = game.positions[0] - 1, np.arange(game.players)
    behind = np.array([np.count_nonzero(on[:player] == on[player]) for player in players])
    inward_x = (column[on] == 0) * 1 - (column[on] == side)
    inward_y = (row[on] == 0) * 1 - (row[on] == side)
    yield tokens(x[on] + inward_x * (width / 2 + 10 + 13 * behind), y[on] + inward_y * (height / 2 + 10 + 13 * behind))
    yield from dice(game)


def ring(fields: int) -> tuple[NDArray[np.int64], NDArray[np.int64], int]:
    """Each field's column and row, clockwise from GO at the bottom right, and the fields along a side."""
    side = -(-fields // 4)
    edge, along = np.divmod(np.arange(fields), side)
    return np.choose(edge, [side - along, 0, along, side]), np.choose(edge, [0, along, side, side - along]), side


def short(name: str) -> str:
    name = name.split(" / ")[0].removesuffix(" Avenue")
    return "\n".join(textwrap.wrap(name, 13, break_long_words=False)[:2])


def as_css(colors: NDArray[np.uint8]) -> list[str]:
    return [f"#{bytes(color[:3]).hex()}" for color in colors]


def scale(low: float, high: float) -> Iterator[Layer]:
    steps, middle, y = np.linspace(0, 1, 40), SIZE[0] / 2, 0.68 * SIZE[1]
    yield Labels(middle, y + 28, "Share of visits, in all games", size=16, bold=True)
    yield Boxes(middle + 200 * (steps - 0.5), y, 6, 14, color=as_css(blend(steps, theme.HEAT)))
    yield Labels([middle - 112, middle + 112], y, [f"{low:.2%}", f"{high:.2%}"], align=["right", "left"], size=14)


def tokens(x: NDArray[np.float64], y: NDArray[np.float64]) -> Turtles:
    return Turtles(x, y, shape=TOKEN_SHAPES[: len(x)], color=TOKEN_COLORS[: len(x)], size=16, outline="ink")


def dice(game: Monopoly) -> Iterator[Layer]:
    middle, y = SIZE[0] / 2, 0.39 * SIZE[1]
    yield Labels(
        middle, y + 58, f"Game 1, round {game.ticks}" if game.ticks else "Press Go or Step", size=16, bold=True
    )
    x = middle + (np.arange(game.players) - (game.players - 1) / 2) * 44
    yield tokens(x, np.full(game.players, y + 28))
    if game.ticks:
        faces = game.dice[0].T.ravel()
        x, heights = np.tile(x, 2), np.repeat([y, y - 32], game.players)
        yield Boxes(x, heights, 28, 28, color="white", outline="faint", radius=5)
        die, place = np.transpose([(die, int(place)) for die, face in enumerate(faces) for place in PIPS[face - 1]])
        yield Turtles(x[die] + 7.5 * (place % 3 - 1), heights[die] + 7.5 * (place // 3 - 1), color="#1B1B1B", size=5.5)


WORLD = World(board, x=(0, SIZE[0]), y=(0, SIZE[1]), size=SIZE, description="The board, darker where visits are many")
