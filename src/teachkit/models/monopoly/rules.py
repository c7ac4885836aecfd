"""How a token moves, stated once. The simulation and the Markov chain both work from tables of these rules."""

from dataclasses import dataclass
from typing import NamedTuple

from teachkit.core.parameters import ParameterError
from teachkit.core.values import listed
from teachkit.models.monopoly.board import CARD_STREETS, Board, find

CARDS = 16  # in each pile; those not listed do not move a token
PILES = {
    "community_chest": ("go", "jail"),
    "chance": ("go", "jail", *CARD_STREETS, "utility", "back three", "railroad", "railroad"),
}


class Token(NamedTuple):
    """All that matters for what happens next."""

    position: int
    doubles: int = 0  # in this turn; above 0, the player throws again
    jail: int = 0  # 0 when free; in jail, the number of the coming try for a double
    draws: bool = False  # a card is still to be drawn


@dataclass(frozen=True)
class Rules:
    board: Board
    go_to_jail: bool
    doubles: str
    cards: bool
    jail_stay: str
    dice_sides: int

    def after_throw(self, token: Token, total: int, double: bool) -> Token:
        if token.jail and self.jail_stay == "long":
            if not double and token.jail < 3:
                return token._replace(jail=token.jail + 1)
            return self.landing(token.position + total, doubles=0)  # freed, with no extra throw
        if not double or self.doubles == "ignore":
            return self.landing(token.position + total, doubles=0)
        if self.doubles == "roll again":
            return self.landing(token.position + total, doubles=1)  # however many: no need to count
        if token.doubles == 2:
            return self.jailed()
        return self.landing(token.position + total, token.doubles + 1)

    def after_card(self, token: Token, card: int) -> Token:
        pile = PILES[self.board[token.position].kind]
        order = pile[card] if card < len(pile) else None
        if order == "jail":
            return self.jailed()
        if order == "back three":
            return self.landing(token.position - 3, token.doubles)
        if order in CARD_STREETS:
            target: int | None = [field.card for field in self.board].index(order)
        else:
            target = find(self.board, order, after=token.position) if order else None
        return Token(token.position if target is None else target, token.doubles)

    def landing(self, position: int, doubles: int) -> Token:
        position %= len(self.board)
        kind = self.board[position].kind
        if kind == "go_to_jail" and self.go_to_jail:
            return self.jailed()
        return Token(position, doubles, draws=self.cards and kind in PILES)

    def jailed(self) -> Token:
        """By any route, this ends the turn and clears the count of doubles."""
        jail = find(self.board, "jail")
        assert jail is not None
        return Token(jail, jail=1)

    def check(self) -> None:
        """Raise ParameterError if the board lacks something that these rules need."""
        kinds = {field.kind for field in self.board}
        for rule, jails in (("cards", self.cards and kinds & set(PILES)), ("doubles", self.doubles == "third jails")):
            if jails and "jail" not in kinds:
                raise ParameterError(f"{rule}={getattr(self, rule)!r} sends players to jail, and this board has none.")
        missing = [street for street in CARD_STREETS if street not in {field.card for field in self.board}]
        if self.cards and "chance" in kinds and missing:
            raise ParameterError(
                f"Chance cards lead to {listed(missing)}, which this board lacks: "
                "in a column 'card', write these names beside the fields that stand for them."
            )

    def __str__(self) -> str:
        parts = {
            "Go To Jail": self.go_to_jail,
            "doubles roll again": self.doubles == "roll again",
            "third double jails": self.doubles == "third jails",
            "cards": self.cards,
            "long jail stay": self.jail_stay == "long",
        }
        in_force = [words for words, on in parts.items() if on]
        words = "All rules" + ", long jail stay" * (self.jail_stay == "long")
        if not (self.go_to_jail and self.cards and self.doubles == "third jails"):
            words = f"Dice with {listed(in_force)}" if in_force else "Dice only"
        return words + f", {self.dice_sides}-sided dice" * (self.dice_sides != 6)
