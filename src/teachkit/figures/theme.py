"""The one look that figures and panels share."""

import html
from typing import Any

# Okabe and Ito's colours, which colour-blind people can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442",
)  # fmt: skip
GREY = "#8A919A"
COLORS = (BLUE, ORANGE, GREEN, PINK, SKY, RED)
HEAT = ("#FFF8E1", "#FFD27A", "#F08C3A", "#B8341B")  # from light to dark, so it also reads without colour

FONT = "system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif"
_AXIS = {
    "gridcolor": "rgba(138, 145, 154, 0.22)",
    "linecolor": GREY,
    "showline": True,
    "zeroline": False,
    "ticklabelstandoff": 4,
    "automargin": True,
    "title": {"standoff": 8},
}
LAYOUT: dict[str, Any] = {
    "colorway": list(COLORS),
    "font": {"family": FONT, "size": 13, "color": "#24292F"},
    "paper_bgcolor": "white",
    "plot_bgcolor": "white",
    "xaxis": {**_AXIS, "showgrid": False},
    "yaxis": {**_AXIS, "showline": False},
    "bargap": 0.12,
    "hoverlabel": {"namelength": -1},
}


def plain(words: object) -> str:
    """`words` so that plotly shows them as they are, and reads no markup or formula in them."""
    return html.escape(str(words), quote=False).replace("$", "&#36;")
