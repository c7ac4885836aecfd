"""The lessons' static figures. Each takes a tidy table and returns an ordinary plotly figure."""

from teachkit.figures.charts import bars, lines, points
from teachkit.figures.fields import visits

__all__ = ["bars", "lines", "points", "visits"]
