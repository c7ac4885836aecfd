"""Colours as people write them. A browser passes over one that it does not know, so they are checked here."""

import functools
import re

import webcolors

from teachkit.core.values import advice, quoted

NAMED = {name: webcolors.name_to_hex(name) for name in webcolors.names()} | {"rebeccapurple": "#663399"}
UNNAMED = re.compile(r"#([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})|[a-z-]+\(.*\)|transparent|currentcolor")
THEMED = ("ink", "faint", "paper")


@functools.lru_cache(maxsize=4096)
def check_color(color: str, also: tuple[str, ...] = ("", *THEMED)) -> None:
    """Refuse what is no CSS colour, and not one of `also`."""
    word = color.strip().lower()
    if color not in also and word not in NAMED and not UNNAMED.fullmatch(word):
        otherwise = 'write a name such as "red", or "#rrggbb".'
        raise ValueError(f"There is no colour {quoted(color)}: {advice(word, NAMED, otherwise, 0.75)}")


def red_green_blue(color: str) -> list[int]:
    check_color(color)
    try:
        return list(webcolors.hex_to_rgb(NAMED.get(color.strip().lower(), color)))
    except ValueError:
        raise ValueError(f'A colour to blend is a name such as "red", or "#rrggbb", not {quoted(color)}.') from None
