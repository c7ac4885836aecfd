"""The exercises of the lesson on queues."""

import numpy as np

from teachkit.exercises.judging import Behaviour, Exercise, Function, Number
from teachkit.models import Queue


def waits(arrivals: list[float], works: list[float]) -> list[float]:
    free, found = 0.0, []
    for arrived, work in zip(arrivals, works, strict=True):
        found.append(max(free - arrived, 0))
        free = max(free, arrived) + work
    return found


def some_customers(rng: np.random.Generator) -> tuple[list[float], list[float]]:
    gaps, works = rng.integers(0, 12, (2, rng.integers(1, 8))) / 2
    return gaps.cumsum().tolist(), works.tolist()


def turning_away(model: Queue) -> str | None:
    for length in range(8):
        model.reset()
        model.in_service += [model.new_customer(1) for _ in range(model.servers)]
        model.line += [model.new_customer(1) for _ in range(length)]
        before, events = list(model.line), len(model.schedule)
        model.arrive()
        if len(model.schedule) != events + 1:
            return f"with {length} in line, an arrival must schedule one more, whether the customer stays or not."
        if len(model.line) != length + (length < 5):
            return f"a customer who finds {length} in line {'joins it' if length < 5 else 'goes away'}."
        if list(model.line)[:length] != before:
            return "it is the newcomer who goes away, and the others keep their places."
    model.reset()
    model.arrive()
    return None if (len(model.line), len(model.in_service)) == (0, 1) else "a customer goes to a free server at once."


EXERCISES: dict[str, Exercise] = {
    "fewest servers": Number(
        6,
        "together the servers must get through more customers a minute than arrive.",
        {5: "five would be busy all the time, and never make up for a rush. Try it in the panel."},
    ),
    "little's law": Number(
        4,
        "the number in line is the arrival rate times the mean wait. Mind the units.",
        {1 / 15: "that is in hours.", 60: "divide the number in line by the rate.", 0.25: "that is upside down."},
        within=0.005,
    ),
    "one server": Function(
        [
            (([0, 10], [3, 3]), [0, 0], "Whoever finds the server free does not wait, and no wait is below 0."),
            (([0, 1, 2], [3, 3, 3]), [0, 2, 4], "The server is free when a customer's wait and work are both over."),
        ],
        reference=waits,
        inputs=some_customers,
    ),
    "turning away": Behaviour(Queue, turning_away, [{}, {"servers": 1}], seeds=1),
}
