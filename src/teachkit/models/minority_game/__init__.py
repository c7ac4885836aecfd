"""The Minority Game of Challet and Zhang, after Uri Wilensky's NetLogo model Minority Game HubNet."""

from teachkit.models.minority_game.game import MinorityGame
from teachkit.models.minority_game.theory import coin_flip_success

__all__ = ["MinorityGame", "coin_flip_success"]
