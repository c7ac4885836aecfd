"""The plots of a panel, as they are declared."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from teachkit.core.model import Model, record_of
from teachkit.ui.sources import Source, checked, label_of, read
from teachkit.ui.world import Span

Trace = dict[str, Any]  # name, kind ("line", "bar", "mark" or "band"), x, y, and what else that kind needs


@dataclass(frozen=True, kw_only=True)
class Axes:
    """What all plots take. `y_range` is shown at least, and grows to fit. `y_format` is a spec such as ".0%"."""

    title: str = ""
    x_label: str = ""
    y_label: str = ""
    y_range: Span | None = None
    y_format: str = ""


@dataclass(frozen=True, init=False)
class Plot(Axes):
    """Lines over time, one for each pen. A dict gives pens their labels. `x` replaces the tick as the time."""

    pens: Mapping[str, Source]
    x: Source | None

    def __init__(
        self,
        *pens: Source | Mapping[str, Source],
        x: Source | None = None,
        title: str = "",
        x_label: str = "",
        y_label: str = "",
        y_range: Span | None = None,
        y_format: str = "",
    ) -> None:
        named: dict[str, Source] = {}
        for pen in pens:
            for label, source in pen.items() if isinstance(pen, Mapping) else [(label_of(checked(pen)), pen)]:
                named[f"{label} {len(named) + 1}" if label in named else label] = checked(source)
        if not named:
            raise ValueError('A Plot needs something to draw, as in Plot("mean").')
        x_label = x_label or ("tick" if x is None else label_of(x))
        super().__init__(
            title=title or ", ".join(named), x_label=x_label, y_label=y_label, y_range=y_range, y_format=y_format
        )
        vars(self).update(pens=named, x=x)


@dataclass(frozen=True)
class Histogram(Axes):
    """How the values that `source` gives now are spread; for a reported name, its values over the run so far.

    The last of the `bins` includes the top of `range`.
    """

    source: Source
    _: KW_ONLY
    bins: int = 20
    range: Span | None = None
    x_format: str = ""

    def __post_init__(self) -> None:
        vars(self).update(title=self.title or label_of(checked(self.source)), y_label=self.y_label or "count")

    def _traces(self, model: Model) -> list[Trace]:
        record = record_of(model)
        over_the_run = isinstance(self.source, str) and self.source in record.reported
        values = np.asarray(record.column(str(self.source)) if over_the_run else read(self.source, model), float)
        values = values[np.isfinite(values)]
        low, high = self.range or np.histogram_bin_edges(values, 1)
        # Whole multiples divided once: a value such as 3/25 is then exactly on its edge, not a hair below it.
        edges = np.append(low + np.arange(self.bins) * (high - low) / self.bins, high)
        counts, _ = np.histogram(values, edges)
        return [{"name": self.title, "kind": "bar", "x": (edges[:-1] + edges[1:]) / 2, "y": counts}]


@dataclass(frozen=True)
class Bars(Axes):
    """A bar for each number that `source` gives now, numbered from 1. `names` are shown under the mouse."""

    source: Source
    _: KW_ONLY
    names: Source | None = None

    def __post_init__(self) -> None:
        vars(self).update(title=self.title or label_of(checked(self.source)))

    def _traces(self, model: Model) -> list[Trace]:
        heights = np.ravel(np.asarray(read(self.source, model), float))
        bars = {"name": self.title, "kind": "bar", "x": np.arange(1, len(heights) + 1), "y": heights}
        if self.names is not None:
            bars["names"] = [str(name) for name in read(self.names, model)]
        return [bars]
