"""A ready-made panel for each model. Without a model, each makes one with the default settings."""

from teachkit.panels.classroom_panel import classroom
from teachkit.panels.minority_game_panel import minority_game
from teachkit.panels.monopoly_panel import monopoly
from teachkit.panels.whack_a_mole_panel import whack_a_mole

__all__ = ["classroom", "minority_game", "monopoly", "whack_a_mole"]
