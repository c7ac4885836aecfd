"""Which runs a sweep consists of, and how some of them are played. Workers need nothing else."""

import itertools
import math
import pickle
import time
from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np

from teachkit.core.model import Model, check_settings, declarations, last_report, play, record_of
from teachkit.core.parameters import ParameterError
from teachkit.core.record import pack
from teachkit.core.values import quoted

MOST_RUNS = 10_000_000

Columns = dict[str, Any]  # equally long, `run` among them


@dataclass(frozen=True)
class Plan:
    """Runs count from 0 here. The last parameter varies fastest, and repetitions faster still."""

    grid: dict[str, list[Any]]  # every parameter of the model
    repetitions: int
    ticks: int | None
    every_tick: bool

    def __len__(self) -> int:
        return self.repetitions * math.prod(map(len, self.grid.values()))

    def places(self, runs: Any) -> dict[str, Any]:
        """Which of each parameter's values a run has; for an array of runs, an array."""
        places, rest = {}, runs // self.repetitions
        for name, values in reversed(self.grid.items()):
            rest, places[name] = divmod(rest, len(values))
        return dict(reversed(places.items()))

    def settings(self, run: int) -> dict[str, Any]:
        return {name: self.grid[name][place] for name, place in self.places(run).items()}


def read_grid(kind: type[Model], given: Mapping[str, Any], repetitions: int) -> dict[str, list[Any]]:
    """The values of every parameter, those `given` first. A ParameterError if any run would be refused."""
    declared, runs = declarations(kind), repetitions
    lists: dict[str, Any] = {}
    for name, values in given.items():
        if isinstance(values, str) or not np.iterable(values):
            values = [values]
        elif not isinstance(values, Sized):
            values = list(itertools.islice(values, MOST_RUNS // runs + 1))
        try:
            runs *= len(values)
        except OverflowError:
            runs = MOST_RUNS + 1
        if runs > MOST_RUNS:
            raise ParameterError(
                f"This sweep has over {MOST_RUNS:,} runs, which is the limit: use fewer values or repetitions."
            )
        if not runs:
            raise ParameterError(f"The sweep has no values for {quoted(name)}.")
        lists[name] = sorted(values, key=str) if isinstance(values, set | frozenset) else values

    grid: dict[str, list[Any]] = {}
    for name, values in lists.items():
        own = declared.translate(str(name), None)[0]
        if own == "seed":
            raise ParameterError("seed is not swept: every run gets its own, which follows from the sweep's seed.")
        if own not in declared:
            raise declared.unknown(own)
        if own in grid:
            raise ParameterError(f"The sweep names {own} twice.")
        grid[own] = [declared[own].read(own, _translated(kind, name, value)) for value in values]
    if kind.check is not Model.check:
        for combination in itertools.product(*grid.values()):
            check_settings(kind, dict(zip(grid, combination, strict=True)))
    return grid | {name: [default] for name, default in declared.defaults.items() if name not in grid}


def _translated(kind: type[Model], name: str, value: object) -> object:
    return value if name in declarations(kind) else declarations(kind).translate(name, value)[1]


@dataclass(frozen=True)
class Chunk:
    """The results of the runs from `start` to before `stop`."""

    start: int
    stop: int
    parts: list[Columns]  # a new one wherever the reported names change
    failures: dict[int, str]
    seconds: float = 0


def play_runs(kind: type[Model] | bytes, plan: Plan, start: int, seeds: Iterable[int]) -> Chunk:
    model_class: type[Model] = pickle.loads(kind) if isinstance(kind, bytes) else kind
    began, run = time.perf_counter(), start
    parts: list[Columns] = []
    failures = {}
    for run, seed in enumerate(seeds, start):
        try:
            model = model_class(seed=seed, **plan.settings(run))
            (play if plan.every_tick else last_report)(model, plan.ticks)
        except (Exception, SystemExit) as error:
            failures[run] = f"{type(error).__name__}: {error}"
            continue
        record = record_of(model)
        if plan.every_tick and model.ticks:
            rows = {"run": [run] * model.ticks, "tick": range(1, model.ticks + 1)}
            rows |= {name: record.column(name).tolist() for name in record.reported}
        else:
            rows = {"run": [run], "tick": [model.ticks]} | {name: [value] for name, value in record.latest.items()}
        if not parts or parts[-1].keys() != rows.keys():
            parts.append({name: [] for name in rows})
        for name, values in rows.items():
            parts[-1][name].extend(values)
    packed = [{name: pack(values) for name, values in part.items()} for part in parts]
    return Chunk(start, run + 1, packed, failures, time.perf_counter() - began)
