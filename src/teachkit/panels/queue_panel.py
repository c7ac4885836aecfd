"""The Queue panel."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from teachkit.figures import theme
from teachkit.models.queue import Queue, erlang_c, why_not_exact
from teachkit.panels.arguments import Compared, given_or_new
from teachkit.ui import Boxes, Labels, Monitor, Note, Panel, Plot, Turtles, World
from teachkit.ui.layers import Layer

ACROSS, ROWS = 12, 4  # places that are drawn


def queue(model: Queue | None = None, *, compare: Compared = None) -> Panel:
    """The servers and the line, and the waits beside Erlang's formula."""
    return Panel(
        given_or_new(model, Queue),
        compare=compare,
        title="Queue",
        speed=10,
        world=World(hall, x=(-0.8, 11.8), y=(-5.6, 2), size=(441, 266), description="The servers and the line"),
        monitors=[
            Monitor("waiting", "In line"),
            Monitor("served", "Served"),
            Monitor("mean_wait", "Mean wait", format=".2f"),
            Monitor(lambda bank: erlang("mean_wait")(bank).get("Erlang"), "Erlang's wait", format=".2f"),
            Note(why_not_exact),
        ],
        plots=[
            Plot("waiting", levels=erlang("waiting"), title="Customers in line", x_label="minutes", y_range=(0, 10)),
            Plot(
                "mean_wait", levels=erlang("mean_wait"), title="Mean wait so far", x_label="minutes",
                y_label="minutes", y_range=(0, 1),
            ),
        ],
    )  # fmt: skip


def erlang(name: str) -> Callable[[Queue], dict[str, float]]:
    """Nothing before the first tick, when it would give a prediction away."""
    return lambda bank: {} if not bank.ticks or why_not_exact(bank) else {"Erlang": _exact(bank)[name]}


def _exact(bank: Queue) -> Any:
    """`exact()` needs pandas, which the panel waits for only if a subclass has answers of its own."""
    if type(bank).exact is not Queue.exact:
        return bank.exact()
    return erlang_c(*(bank.parameters[name] for name in ("arrival_rate", "service_rate", "servers")))


def hall(bank: Queue) -> Iterator[Layer]:
    desks = np.arange(min(bank.servers, ACROSS))
    yield Labels(-0.4, 1.5, f"{len(bank.in_service):,} of {bank.servers:,} servers busy", align="left", size=14)
    yield Boxes(desks, 0.75, 0.86, 0.4, color=theme.GREY, radius=3)
    yield Turtles(desks[: len(bank.in_service)], 0, shape="person", color=theme.BLUE, size=28)
    waits = [bank.schedule.now - each.arrived for each in islice(bank.line, ACROSS * ROWS)]
    words = f"{len(bank.line):,} in line" + (f", the first for {waits[0]:.1f} minutes" if waits else "")
    yield Labels(-0.4, -1.15, words, align="left", size=14)
    row, place = np.divmod(np.arange(len(waits)), ACROSS)
    yield Turtles(np.where(row % 2, ACROSS - 1 - place, place), -2 - row, shape="person", color=theme.ORANGE, size=28)
