"""The board."""

import csv
import functools
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    group: str  # a street's colour, else empty


@functools.cache
def us_board() -> tuple[Field, ...]:
    """The 40 fields of the US edition, from GO."""
    lines = (files("teachkit.models.monopoly") / "boards" / "us.csv").read_text(encoding="utf-8").splitlines()
    return tuple(Field(row["name"], row["kind"], row["group"]) for row in csv.DictReader(lines))
