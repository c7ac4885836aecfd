"""Figures with an entry for each field of a board."""

from typing import Any

import pandas as pd

from teachkit.figures.charts import bars
from teachkit.figures.frame import column


def visits(frequencies: pd.DataFrame, exact: pd.DataFrame | None = None, *, title: str = "") -> Any:
    """A bar for each field's `share`, on an axis that reaches 6% at least. With `exact`, those shares are marked."""
    table = frequencies
    if exact is not None:
        table = table.merge(exact[["field", "share"]].rename(columns={"share": "exact"}), on="field", how="outer")
    compared = exact is not None
    figure = bars(
        table, "field", "share", exact="exact" if compared else None,
        error="standard_error" if compared and "standard_error" in table else None,
        title=title, y_label="share of visits", percent=True,
    )  # fmt: skip
    if "name" in table:
        figure.update_traces(hovertext=column(table, "name"))
    highest = max(share or 0 for trace in figure.data for share in trace.y)
    figure.update_yaxes(range=[0, round(max(0.06, 1.08 * highest), 4)])
    return figure.update_xaxes(tick0=1, dtick=1, tickangle=0, tickfont={"size": 11})
