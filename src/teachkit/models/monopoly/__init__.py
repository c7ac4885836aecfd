"""Where Monopoly players land, after Gerhard Svolba's article series on simulating the game in SAS."""

from teachkit.models.monopoly.simulation import Monopoly

__all__ = ["Monopoly"]
