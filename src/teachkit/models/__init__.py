"""The models of the lessons."""

from teachkit.models.minority_game import MinorityGame
from teachkit.models.monopoly import Monopoly
from teachkit.models.whack_a_mole import WhackAMole

__all__ = ["MinorityGame", "Monopoly", "WhackAMole"]
