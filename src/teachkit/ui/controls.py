"""The widgets that a person presses, drags and types in."""

import math
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from teachkit.core.parameters import Chooser, Parameter, Slider, Switch, Text

SPEEDS = (0.5, 1, 2, 4, 8, 15, 30, 100, 300, 1000, math.inf)  # ticks a second


def styled(widget: Any, *classes: str) -> Any:
    for name in classes:
        widget.add_class(name)
    return widget


def box(children: list[Any], *classes: str) -> Any:
    return styled(widgets.Box(children), *classes)


def show(widget: Any, shown: object) -> None:
    widget.layout.display = None if shown else "none"


def on_change(widget: Any, act: Callable[[Any], None]) -> Any:
    widget.observe(lambda change: act(change["new"]), "value")
    return widget


class Press(widgets.Button):  # type: ignore[misc]
    """A button whose action's exceptions reach whoever pressed it. ipywidgets' own would swallow them."""

    def __init__(self, label: str, help: str, action: Callable[[], None]) -> None:
        super().__init__(description=label, tooltip=help or label)
        self._action = action

    def click(self) -> None:
        self._action()
        super().click()


def speed_slider(speed: float) -> Any:
    if not speed > 0:
        raise ValueError(f"speed is in ticks a second and must be above 0, not {speed!r}.")
    options = [("fastest" if math.isinf(each) else f"{each:g} / s", each) for each in sorted({*SPEEDS, speed})]
    return widgets.SelectionSlider(options=options, value=speed, description="speed", tooltip="Ticks a second")


class Control:
    """A parameter's widgets. A slider comes with a box, in which any allowed value can be typed."""

    def __init__(self, name: str, parameter: Parameter, change: Callable[[str, Any], None]) -> None:
        self.parameter = parameter
        common = {"description": name, "tooltip": parameter.help or f"{name} is {parameter.allowed}."}
        self.typed = None
        if isinstance(parameter, Slider):
            self.typed = on_change(widgets.Text(continuous_update=False, **common), lambda text: change(name, text))
            # The browser adds up steps in floating point, and sends 1.2000000000000002.
            self.widget = on_change(_slider(parameter, common), lambda value: change(name, float(f"{value:.14g}")))
            self.row = box([self.typed, self.widget], "tk-control", "tk-slider")
            return
        if isinstance(parameter, Switch):
            self.widget = widgets.Checkbox(indent=False, **common)
        elif isinstance(parameter, Chooser):
            self.widget = widgets.Dropdown(options=[(str(option), option) for option in parameter.options], **common)
        elif isinstance(parameter, Text) and parameter.suggestions:
            self.widget = widgets.Combobox(options=parameter.suggestions, continuous_update=False, **common)
        else:
            self.widget = widgets.Text(continuous_update=False, **common)
        self.row = box([on_change(self.widget, lambda value: change(name, value))], "tk-control")

    def show(self, value: Any) -> None:
        if self.typed is not None:
            self.typed.value = f"{value:.14g}"
            self.widget.min, self.widget.max = min(self.widget.min, value), max(self.widget.max, value)
        self.widget.value = value


def _slider(parameter: Slider, common: dict[str, str]) -> Any:
    low, high, step = parameter.low, parameter.high, parameter.step
    if parameter.whole:
        return widgets.IntSlider(low, low, high, step, continuous_update=parameter.live, **common)
    if step == 1 and high > low and (high - low <= 1 or parameter.default % 1):  # no step was given, and 1 is no use
        step = 10 ** math.floor(math.log10((high - low) / 20))
    decimals = len(f"{step:.12f}".rstrip("0").partition(".")[2])
    return widgets.FloatSlider(
        low, min=low, max=high, step=step, readout_format=f".{decimals}f", continuous_update=parameter.live, **common
    )
