"""The plots of one panel as they grow, and the curves pinned on them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from teachkit.core.model import Model, record_of
from teachkit.figures import theme
from teachkit.ui.curve import Curve
from teachkit.ui.plots import Bars, Histogram, Plot, Scatter, Trace
from teachkit.ui.sources import Source, binary, label_of, read

AnyPlot = Plot | Histogram | Bars | Scatter
PIN_DASHES = ("solid", "dash", "dot", "dashdot")  # so at most four pins; a fifth replaces the oldest


class Pen:
    """One line of a Plot during one run. Reported values come from the record; others are sampled every tick."""

    def __init__(self, x: Source | None, y: Source, mean_of: int) -> None:
        self.x, self.y = x, y
        self.curve = Curve(mean_of)
        self.taken = 0  # ticks
        self.samples: list[tuple[int, Any, Any]] = []

    def recorded(self, model: Model) -> bool:
        record = record_of(model)
        names = (*record.reported, *record.live)
        return self.y in names and (self.x is None or self.x in names)

    def sample(self, model: Model) -> None:
        if model.ticks > self.taken:
            self.samples.append((model.ticks, read(self.x or "ticks", model), read(self.y, model)))
            self.taken = model.ticks

    def line(self, model: Model) -> Trace:
        new: Sequence[Any]
        if self.recorded(model):
            record, ticks = record_of(model), np.arange(self.taken, model.ticks) + 1
            x = ticks if self.x is None else record.column(str(self.x), self.taken)
            new, self.taken = (ticks, x, record.column(str(self.y), self.taken)), model.ticks
        else:
            if isinstance(self.y, str):
                read(self.y, model)  # a misspelt name is refused before the first tick
            self.sample(model)
            new, self.samples = list(zip(*self.samples, strict=True)), []
        try:
            self.curve.extend(*(new or ((), (), ())))
        except (TypeError, ValueError):
            raise TypeError(f"A Plot needs one number each tick, and {label_of(self.y)} is something else.") from None
        return {"kind": "line", "x": self.curve.points[1], "y": self.curve.points[2]}


class Pin(NamedTuple):
    settings: dict[str, Any]
    ticks: int
    traces: dict[str, list[Trace]]  # by the plot's place and title


class Charts:
    def __init__(self) -> None:
        self.plots: Sequence[AnyPlot] = ()
        self.pens: list[dict[str, Pen]] = []
        self.sampled: list[Pen] = []
        self.pins: list[Pin] = []

    def start(self, plots: Sequence[AnyPlot], model: Model) -> None:
        """Begin new curves, and keep the pins."""
        self.plots = plots
        self.pens = [
            {label: Pen(plot.x, y, plot.mean_of) for label, y in plot.pens.items()} if isinstance(plot, Plot) else {}
            for plot in plots
        ]
        self.sampled = [pen for pens in self.pens for pen in pens.values() if not pen.recorded(model)]

    def pin(self, model: Model) -> None:
        self.pins = [*self.pins, Pin(_settings(model), model.ticks, self._traces(model))][-len(PIN_DASHES) :]

    def message(self, model: Model) -> list[dict[str, Any]]:
        pins = list(zip(self.pins, self._pin_labels(model), PIN_DASHES, strict=False))
        charts = []
        for plot, (key, traces) in zip(self.plots, self._traces(model).items(), strict=True):
            pinned = [
                {**trace, "pin": label, "dash": dash}
                for pin, label, dash in pins
                for trace in _faint(pin.traces.get(key, []))
            ]
            charts.append(
                {
                    **{name: getattr(plot, name) for name in ("title", "x_label", "y_label", "y_format")},
                    "log": [getattr(plot, "log_x", False), getattr(plot, "log_y", False)],
                    "x_format": getattr(plot, "x_format", ""),
                    "x_range": getattr(plot, "range", None),
                    "y_range": _grown(plot.y_range, [*pinned, *traces]),
                    "traces": [_packed(trace) for trace in pinned + traces],
                }
            )
        return charts

    def _traces(self, model: Model) -> dict[str, list[Trace]]:
        all_traces = {}
        for place, (plot, pens) in enumerate(zip(self.plots, self.pens, strict=True)):
            if isinstance(plot, Plot):
                traces = [{"name": label, **pen.line(model)} for label, pen in pens.items()]
            else:
                traces = plot._traces(model)
            all_traces[f"{place} {plot.title}"] = [
                {"color": theme.COLORS[index % len(theme.COLORS)], **trace} for index, trace in enumerate(traces)
            ]
        return all_traces

    def _pin_labels(self, model: Model) -> list[str]:
        """Each pin is named by the settings that are not the same in all the runs on show."""
        now = _settings(model)
        varied = [name for name in now if any(pin.settings[name] != now[name] for pin in self.pins)]
        return [
            ", ".join(f"{name} = {pin.settings[name]}" for name in varied) or f"pinned at tick {pin.ticks}"
            for pin in self.pins
        ]


def _settings(model: Model) -> dict[str, Any]:
    return {**model.parameters, "seed": model.seed}


def _packed(trace: Trace) -> Trace:
    return {name: binary(value) if name in ("x", "y", "error") else value for name, value in trace.items()}


def _faint(traces: list[Trace]) -> list[Trace]:
    """What a pin keeps: the simulated curves, and of a stack its outline."""
    kept = [trace for trace in traces if trace["kind"] in ("line", "bar", "points")]
    if kept and kept[0].get("stacked"):
        return [{**kept[0], "y": sum(trace["y"] for trace in kept), "stacked": False}]
    return kept


def _grown(span: tuple[float, float] | None, traces: list[Trace]) -> list[float] | None:
    if span is None:
        return None
    values = np.concatenate(
        [[], *(trace["y"] for trace in [*traces, *_faint([each for each in traces if "pin" not in each])])]
    )
    known = np.isfinite(values)
    low, high = values.min(where=known, initial=span[0]), values.max(where=known, initial=span[1])
    return [float(low), float(high + 0.02 * (high - low))]
