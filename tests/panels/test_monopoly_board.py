from teachkit.models import Monopoly
from teachkit.panels.monopoly_board import board


def test_a_field_that_nobody_stays_on_differs_from_the_least_visited():
    game = Monopoly(go_to_jail=True, games=200, seed=1)
    game.run(50)
    colors = next(board(game)).color
    assert [field.name for field, color in zip(game.fields, colors, strict=True) if color == "#dadde1"] == [
        "Go To Jail"
    ]
