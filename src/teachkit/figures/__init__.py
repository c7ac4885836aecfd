"""The lessons' static figures. Each takes a tidy table and returns an ordinary plotly figure."""

from teachkit.figures.charts import bars, lines, means, points
from teachkit.figures.fields import visits

__all__ = ["bars", "lines", "means", "points", "visits"]
