"""The Monopoly panel."""

from teachkit.models import Monopoly
from teachkit.panels.arguments import given_or_new
from teachkit.panels.monopoly_board import WORLD, shares
from teachkit.ui import Bars, Monitor, Panel


def monopoly(model: Monopoly | None = None) -> Panel:
    """The board as a heat map, and the histogram of visits as it grows."""
    return Panel(
        given_or_new(model, Monopoly),
        title="Monopoly",
        speed=4,
        world=WORLD,
        monitors=[
            Monitor("turns", "Turns played"),
            Monitor("busiest_share", "Highest share", format=".2%"),
            Monitor(busiest, "Most visited field so far"),
        ],
        plots=[
            Bars(
                shares, names=lambda game: [field.name for field in game.fields],
                title="Visits to each field", x_label="field", y_label="share", y_range=(0, 0.06), y_format=".1~%",
            )
        ],
    )  # fmt: skip


def busiest(game: Monopoly) -> str | None:
    position = int(game.visits.argmax())
    return f"{position + 1}. {game.fields[position].name}" if game.ticks else None
