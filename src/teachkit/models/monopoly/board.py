"""A board: its fields in order, from GO. A field's number counts from 1, and its position from 0."""

import functools
import itertools
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from teachkit.core.values import advice, quoted, spelling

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


def field_number(board: Board, name: str, after: int) -> int | None:
    """The next field of this name or kind, going round from the field `after`; None for a railroad or utility only."""
    if not isinstance(name, str):
        raise TypeError(f"A field is found by its name or kind, such as 'Boardwalk' or 'jail', not by {quoted(name)}.")
    wanted = _spelling(name)
    kind = wanted.removeprefix("next")
    # The card streets are found by their marks, so that cards work on a board in any language.
    for words, label in ((kind, "kind") if kind in _KINDS else (wanted, "card"), (wanted, "name")):
        for position in itertools.chain(range(after, len(board)), range(after)):
            if words and _spelling(getattr(board[position], label)) == words:
                return position + 1
        if label == "kind" and kind in ("railroad", "utility"):
            return None
    known = [each for field in board for each in (field.kind, field.name)]
    otherwise = "a card that does something else needs a case in after_card."
    raise ValueError(f"This board has no field called {quoted(name)}; {advice(name, known, otherwise, 0.75)}")


def folded(board: Board, places: NDArray[Any], kind: type | None = None) -> NDArray[Any]:
    """By field instead of by place: the last of the places, being in jail, counts under the jail field."""
    fields = places[..., :-1].astype(kind or places.dtype)
    if places[..., -1].any():
        fields[..., find(board, "jail")] += places[..., -1]
    return fields


_spelling = functools.lru_cache(1024)(spelling)
_KINDS = set(map(spelling, KINDS))
