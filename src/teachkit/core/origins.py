"""Where each model's class was written. `inspect` cannot tell this of a class in a notebook's cell."""

import inspect
import linecache
import re
from types import CodeType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary


class Origin(NamedTuple):
    lines: list[str]  # of the file or cell, as it was then; none if Python did not keep them
    line: int  # the number of one line of the class statement
    names: dict[str, Any]  # the global names that the class sees
    members: dict[str, Any]  # as the class statement left them
    file: str

    def line_of(self, name: str) -> int:
        """The number of the line in the class's body that defines `name`, or else of the class statement."""
        start = re.compile(rf"\s+(def\s+)?{re.escape(name)}\s*[=:(]")
        below = enumerate(self.lines[self.line :], self.line + 1)
        return next((number for number, text in below if name in self.members and start.match(text)), self.line)


ORIGINS: WeakKeyDictionary[type, Origin] = WeakKeyDictionary()


def is_shipped(thing: object) -> bool:
    """Whether this class or function was written in teachkit."""
    return str(getattr(thing, "__module__", "")).startswith("teachkit.")


def shipped_ancestor(thing: object) -> type[Any]:
    """The nearest of teachkit's own classes that a model builds on."""
    return next(filter(is_shipped, type(thing).__mro__))


def note_origin(kind: type) -> None:
    """Call this while the class statement of `kind` is running."""
    frame = inspect.currentframe()
    while frame and not any(
        isinstance(each, CodeType) and each.co_name == kind.__name__ for each in frame.f_code.co_consts
    ):
        frame = frame.f_back
    if frame:
        linecache.checkcache(frame.f_code.co_filename)
        lines = linecache.getlines(frame.f_code.co_filename, frame.f_globals)
        ORIGINS[kind] = Origin(lines, frame.f_lineno, frame.f_globals, dict(vars(kind)), frame.f_code.co_filename)
