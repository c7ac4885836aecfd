"""Parameter sweeps."""

import contextlib
import os
import warnings
from collections.abc import Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from teachkit.core.model import SEED, Model, derived_seeds, new_seed, read_ticks
from teachkit.core.parameters import slider
from teachkit.core.progress import progress_bar
from teachkit.core.values import quoted
from teachkit.experiments import workers
from teachkit.experiments.folder import SweepFolder
from teachkit.experiments.plan import MOST_RUNS, Chunk, Plan, read_grid


def sweep(
    model: type[Model],
    grid: Mapping[str, Any] | None = None,
    repetitions: int = 100,
    ticks: int | None = None,
    seed: int | None = None,
    every_tick: bool = False,
    folder: str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """Run `model` with every combination of the values in `grid`, `repetitions` times each.

    A row a run: `run`, `repetition`, `seed`, the parameters, `tick` and the last reported values; with `every_tick`, a
    row a tick. The table does not depend on who did the work. If runs fail, there is a warning, and a column `failure`
    says why. With a `folder`, results are kept as they come, and the same call resumes after an interruption.
    """
    if not (isinstance(model, type) and issubclass(model, Model)):
        hint = f"{type(model).__name__} without brackets" if isinstance(model, Model) else f"not {quoted(model)}"
        raise TypeError(f"A sweep needs a model's class: {hint}.")
    if not isinstance(grid, Mapping | None):
        raise TypeError(f'grid must be a dict such as {{"mole_speed": [1, 2, 3]}}, not {quoted(grid)}.')
    repetitions = slider(1, 1, MOST_RUNS).read("repetitions", repetitions)
    ticks = read_ticks(model, ticks, "ticks=100")
    plan = Plan(read_grid(model, grid or {}, repetitions), repetitions, ticks, bool(every_tick))
    root = new_seed() if seed is None else SEED.read("seed", seed)
    store = (
        None if folder is None else SweepFolder(Path(folder).expanduser(), model.__name__, plan, root, seed is not None)
    )
    root, chunks = (store.seed, store.load()) if store else (root, [])

    seeds = derived_seeds(root, len(plan))
    edges = [0, *(edge for chunk in chunks for edge in (chunk.start, chunk.stop)), len(plan)]
    queue = workers.Queue([gap for gap in map(range, edges[::2], edges[1::2]) if gap], seeds)
    with (
        progress_bar(queue.left, "runs") as bar,
        contextlib.closing(workers.chunks(model, plan, queue, executor)) as work,
    ):
        for chunk in work:
            if store:
                store.save(chunk)
            chunks.append(chunk)
            bar.update(chunk.stop - chunk.start)
    table = _table(plan, seeds, chunks)
    table.attrs.update(seed=root, failures=sum(len(chunk.failures) for chunk in chunks))
    return table


def _table(plan: Plan, seeds: NDArray[np.uint32], chunks: list[Chunk]) -> pd.DataFrame:
    chunks.sort(key=lambda chunk: chunk.start)
    parts = [part for chunk in chunks for part in chunk.parts]
    failures = {run: why for chunk in chunks for run, why in chunk.failures.items()}
    if failures:
        column, taken = "failure", {*plan.grid, *(name for part in parts for name in part)}
        while column in taken:
            column += "_"
        parts.append({"run": np.array(list(failures)), column: np.array(list(failures.values()), object)})
        run, why = next(iter(failures.items()))
        settings = ", ".join(
            f"{name}={value!r}" for name, value in (plan.settings(run) | {"seed": int(seeds[run])}).items()
        )
        warnings.warn(
            f"{len(failures):,} of {len(plan):,} runs failed, and the column {column!r} says why. "
            f"The first is run {run + 1}, with {settings}: {why}", stacklevel=3,
        )  # fmt: skip
    results = {}
    for name in dict.fromkeys(["run", "tick", *(name for part in parts for name in part)]):
        values = np.concatenate([part[name] if name in part else np.full(len(part["run"]), np.nan) for part in parts])
        results[name] = values.astype(np.int64) if values.dtype.kind == "i" else values
    runs = results.pop("run")
    columns = {"run": runs + 1, "repetition": runs % plan.repetitions + 1, "seed": seeds[runs].astype(np.int64)}
    parameters = {name: pd.Series(plan.grid[name]).array.take(places) for name, places in plan.places(runs).items()}
    table = pd.DataFrame(columns | parameters | results, copy=False).infer_objects()
    return table.sort_values("run", kind="stable", ignore_index=True) if failures else table
