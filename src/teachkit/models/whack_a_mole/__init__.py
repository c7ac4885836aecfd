"""Discrete-event Whack-a-Mole, after Steve Railsback's NetLogo model."""

from teachkit.models.whack_a_mole.game import WhackAMole
from teachkit.models.whack_a_mole.theory import expected_counts

__all__ = ["WhackAMole", "expected_counts"]
