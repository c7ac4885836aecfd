"""What is known exactly about the Minority Game."""

import math

from teachkit.core.model import declarations
from teachkit.models.minority_game.game import MinorityGame, require_odd


def coin_flip_success(participants: int) -> float:
    """The exact success rate when everyone flips a coin.

    You lose whenever the others split evenly, since you then tip the balance. Otherwise you win half the time.
    """
    participants = declarations(MinorityGame)["participants"].read("participants", participants)
    require_odd(participants)
    others = participants - 1
    even_split = math.exp(math.lgamma(others + 1) - 2 * math.lgamma(others / 2 + 1) - others * math.log(2))
    return (1 - even_split) / 2
