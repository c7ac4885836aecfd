"""The picture of a Monopoly board: a heat map of visits, with the first game's tokens and dice."""

import textwrap
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from teachkit.figures import theme
from teachkit.models import Monopoly
from teachkit.ui import Boxes, Labels, Turtles, World
from teachkit.ui.shapes import Layer, blend

SIZE = (720, 572)  # pixels, which are also the world's coordinates
GROUPS = {
    "brown": "#8B5A36", "light blue": "#9FD8F5", "pink": "#D9479B", "orange": "#F7941D",
    "red": "#E02428", "yellow": "#F7E017", "green": "#1FA65A", "dark blue": "#1565B8",
}  # fmt: skip
TOKEN_COLORS = (*theme.COLORS, theme.YELLOW, theme.GREY)
TOKEN_SHAPES = ("circle", "square", "triangle", "diamond", "star", "cross", "heart", "hexagon")
PIPS = ["4", "26", "246", "0268", "02468", "023568"]  # places on a 3 × 3 grid


def shares(game: Monopoly) -> NDArray[np.float64]:
    """For each field, and last for being in jail."""
    fractions: NDArray[np.float64] = game.visits / max(1, int(game.visits.sum()))
    return fractions


def exact_shares(game: Monopoly) -> NDArray[np.float64]:
    """What `shares` should be after the rounds played; before the first, after the whole game."""
    return game._chain.over(game.ticks or game.rounds, game.count_per)


def board(game: Monopoly) -> Iterator[Layer]:
    column, row, side = ring(len(game.fields))
    width, height = SIZE[0] / (side + 1), SIZE[1] / (side + 1)
    x, y = (column + 0.5) * width, (row + 0.5) * height
    *_, in_jail = everywhere = shares(game)
    share = everywhere[:-1]
    span = (share[share > 0].min(), share.max()) if share.any() else (0, 1)
    heat = blend(share, theme.HEAT, span)
    ink = np.where(heat[:, :3] @ [0.3, 0.59, 0.11] > 128, "#1B1B1B", "white")
    yield Boxes(x, y, width - 1.5, height - 1.5, color=as_css(heat), radius=3, hover=details(game))
    groups = [GROUPS.get(field.group, "transparent") for field in game.fields]
    yield Boxes(x, y + 0.42 * height, width - 1.5, 0.12 * height, color=groups, radius=2)
    if side <= 15:  # on a larger board only the mouse can tell the fields apart
        type_size = min(13, height / 4.3)
        names = [short(field.name) for field in game.fields]
        yield Labels(x, y + 0.1 * height, names, color=ink, size=type_size, width=width - 5)
        numbers, low = [str(number) for number in range(1, len(x) + 1)], y - 0.32 * height
        yield Labels(x - width / 2 + 4, low, numbers, color=ink, size=0.85 * type_size, align="left", width=width / 3)
        percents = [f"{each:.2%}" if game.ticks else "" for each in share]
        yield Labels(
            x + width / 2 - 4, low, percents, color=ink, size=1.1 * type_size, bold=True, align="right", width=width
        )
    if game.ticks:
        yield from scale(span[0], span[1], f"In jail, not on the map: {in_jail:.2%}" if in_jail else "")

    # Tokens stand on the inner edge of their field, where they hide nothing.
    on, players = game.positions[0] - 1, np.arange(game.players)
    behind = np.array([np.count_nonzero(on[:player] == on[player]) for player in players])
    inward_x = (column[on] == 0) * 1 - (column[on] == side)
    inward_y = (row[on] == 0) * 1 - (row[on] == side)
    yield tokens(x[on] + inward_x * (width / 2 + 10 + 13 * behind), y[on] + inward_y * (height / 2 + 10 + 13 * behind))
    yield from dice(game)


def details(game: Monopoly) -> list[str]:
    simulated, exact = shares(game), exact_shares(game)

    def visits(place: int) -> str:
        return f"{simulated[place]:.3%} of visits (exactly {exact[place]:.3%})" if game.ticks else "no visits yet"

    return [
        f"{position + 1}. {field.name}\n{visits(position)}"
        + (f"\nin jail: {visits(-1)}" if field.kind == "jail" and exact[-1] else "")
        + (f"\n{field.group or field.kind}, price {field.price:,g}" if field.price else "")
        for position, field in enumerate(game.fields)
    ]


def ring(fields: int) -> tuple[NDArray[np.int64], NDArray[np.int64], int]:
    """Each field's column and row, clockwise from GO at the bottom right, and the fields along a side."""
    side = -(-fields // 4)
    edge, along = np.divmod(np.arange(fields), side)
    return np.choose(edge, [side - along, 0, along, side]), np.choose(edge, [0, along, side, side - along]), side


def short(name: str) -> str:
    name = name.split(" / ")[0].removesuffix(" Avenue")
    return "\n".join(textwrap.wrap(name, 11, break_long_words=False)[:2])


def as_css(colors: NDArray[np.uint8]) -> list[str]:
    return [f"#{bytes(color[:3]).hex()}" for color in colors]


def scale(low: float, high: float, remark: str) -> Iterator[Layer]:
    steps, middle, y = np.linspace(0, 1, 40), SIZE[0] / 2, 0.68 * SIZE[1]
    yield Labels(middle, y + 28, "Share of visits, in all games", size=16, bold=True)
    yield Boxes(middle + 200 * (steps - 0.5), y, 6, 14, color=as_css(blend(steps, theme.HEAT)))
    yield Labels([middle - 112, middle + 112], y, [f"{low:.2%}", f"{high:.2%}"], align=["right", "left"], size=14)
    yield Labels(middle, y - 26, remark, size=14)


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
        if game.dice_sides > len(PIPS):
            yield Labels(x, heights, [str(face) for face in faces], color="#1B1B1B", size=15, bold=True, width=24)
            return
        die, place = np.transpose([(die, int(place)) for die, face in enumerate(faces) for place in PIPS[face - 1]])
        yield Turtles(x[die] + 7.5 * (place % 3 - 1), heights[die] + 7.5 * (place // 3 - 1), color="#1B1B1B", size=5.5)


WORLD = World(board, x=(0, SIZE[0]), y=(0, SIZE[1]), size=SIZE, description="The board, darker where visits are many")
