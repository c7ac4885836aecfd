"""Many runs of a model or of a notebook, gathered in one table."""

from teachkit.experiments.batches import batch, record
from teachkit.experiments.behaviorspace import read_behaviorspace
from teachkit.experiments.sweeps import sweep

__all__ = ["batch", "read_behaviorspace", "record", "sweep"]
