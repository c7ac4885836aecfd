"""What all figures have in common."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from teachkit.core.values import no_such
from teachkit.figures import theme

INK = "#24292F"
LONGEST_LINE = 72  # letters of a title that fit a notebook on a laptop


def frame(title: str, x_label: str, y_label: str, percent: bool = False) -> Any:
    """An empty figure in the theme. A `percent` axis takes fractions and shows percent."""
    lines = textwrap.wrap(title, LONGEST_LINE)  # plotly cuts off what does not fit
    more = 22 * max(0, len(lines) - 1)
    return go.Figure(
        layout={
            "template": {"layout": theme.LAYOUT},
            "title": {
                "text": "<br>".join(map(theme.plain, lines)), "font": {"size": 17, "weight": 600},
                "x": 0, "xref": "paper", **({"y": 1, "yanchor": "top", "pad": {"t": 24}} if more else {}),
            },
            "height": 380 + more,
            "margin": {"l": 70, "r": 25, "t": 78 + more, "b": 55},
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
            "xaxis": {"title": {"text": theme.plain(x_label)}},
            "yaxis": {
                "title": {"text": theme.plain(y_label)},
                **({"tickformat": ".2~%", "hoverformat": ".3%"} if percent else {}),
            },
        }
    )  # fmt: skip


def column(table: pd.DataFrame, name: str) -> list[Any]:
    """A column as a figure holds it."""
    if name not in table:
        raise ValueError(no_such("The table has no column", name, list(map(str, table.columns))))
    values = table[name]
    if pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values):
        return rounded(values)
    return [theme.plain(value) for value in values]


def rounded(values: ArrayLike) -> list[float | None]:
    """Six digits, because linear algebra differs in its last digit between processors and notebooks are compared."""
    numbers = np.asarray(values, float)
    return [(int(each) if each % 1 == 0 else float(f"{each:.6g}")) if np.isfinite(each) else None for each in numbers]


def error_bars(table: pd.DataFrame, error: str | None, color: str) -> dict[str, Any] | None:
    """Two standard errors each way: about 95% of such bars hold the true value."""
    if error is None:
        return None
    sizes = [None if each is None else 2 * each for each in column(table, error)]
    if all(size is None for size in sizes):  # plotly would still draw their caps
        return None
    return {"array": sizes, "color": color, "thickness": 1.2, "width": 3}


def in_words(name: str) -> str:
    return str(name).replace("_", " ")
