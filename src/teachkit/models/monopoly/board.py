"""A board: its fields in order, from GO. Inside the package a position counts from 0."""

from dataclasses import dataclass

KINDS = (
    "go", "street", "railroad", "utility", "chance", "community_chest", "tax", "jail", "go_to_jail", "free_parking",
    "auction", "bus_ticket", "birthday_gift", "other",
)  # fmt: skip
PROPERTIES = ("street", "railroad", "utility")
# Where Chance cards send a token, with the positions that these have on the US board.
CARD_STREETS = {"Reading Railroad": 5, "St. Charles Place": 11, "Illinois Avenue": 24, "Boardwalk": 39}


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    group: str = ""  # a street's colour
    price: float | None = None
    rents: tuple[float | None, ...] = (None,) * 6  # bare, with 1 to 4 houses, with a hotel
    house_cost: float | None = None
    card: str = ""  # the one of CARD_STREETS that this field stands for


Board = tuple[Field, ...]


def find(board: Board, kind: str, after: int = -1) -> int | None:
    """The position of the next field of this kind, going round from the position `after`."""
    ahead = ((after + step) % len(board) for step in range(1, len(board) + 1))
    return next((position for position in ahead if board[position].kind == kind), None)
