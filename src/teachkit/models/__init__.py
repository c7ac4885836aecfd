"""The models of the lessons."""

from teachkit.models.distribution_center import DistributionCenter
from teachkit.models.minority_game import ChalletZhangGame, MinorityGame
from teachkit.models.monopoly import Monopoly, MonopolyProfits
from teachkit.models.mousetrap import Mousetrap
from teachkit.models.whack_a_mole import WhackAMole

__all__ = [
    "ChalletZhangGame",
    "DistributionCenter",
    "MinorityGame",
    "Monopoly",
    "MonopolyProfits",
    "Mousetrap",
    "WhackAMole",
]
