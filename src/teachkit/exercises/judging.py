"""The kinds of exercise. An exercise is a function from an answer to a hint, or to None if the answer is right."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from teachkit.core.values import as_number, listed, quoted, spelling

Exercise = Callable[[Any], str | None]


class NotYet(Exception):
    """The student has not written anything."""


@dataclass(frozen=True)
class Verdict:
    right: bool
    words: str

    def __bool__(self) -> bool:
        return self.right

    def __repr__(self) -> str:
        return self.words


def judge(exercise: Exercise, answer: object) -> Verdict:
    try:
        hint = exercise(given(answer))
    except NotYet:
        return Verdict(False, "Not yet: put your answer in place of the three dots.")
    except Exception as error:  # it is the student's code that ran
        hint = f"your answer led to {type(error).__name__}: {error}"
    return Verdict(False, f"Not quite: {hint}") if hint else Verdict(True, "Right!")


def given(value: Any) -> Any:
    if value is ... or value is None:
        raise NotYet
    return value


@dataclass(frozen=True)
class Number:
    """`mistakes` are likely wrong answers, each with its own hint; any other gets `hint`."""

    right: float
    hint: str
    mistakes: Mapping[float, str]
    within: float = 1e-9

    def __call__(self, answer: object) -> str | None:
        number = as_number(answer)
        if number is None:
            return f"the answer is one number, not {quoted(answer)}."
        hints = {self.right: None, **self.mistakes}
        if 0 < self.right < 1:
            hints.setdefault(100 * self.right, "give a share as a fraction, not in percent.")
        near = (
            value for value in hints if abs(number - value) <= self.within * (100 if value == 100 * self.right else 1)
        )
        return hints.get(next(near, float("nan")), self.hint)


@dataclass(frozen=True)
class Choice:
    right: str
    mistakes: Mapping[str, str]

    def __call__(self, answer: object) -> str | None:
        hints = {spelling(option): hint for option, hint in {self.right: None, **self.mistakes}.items()}
        options = listed(map(repr, sorted([self.right, *self.mistakes])), "or")
        return hints.get(spelling(str(answer)), f"answer with {options}.")


@dataclass(frozen=True)
class Function:
    """The answer is a function. Each case has its arguments, the right result, and a hint for getting it wrong."""

    cases: list[tuple[tuple[Any, ...], Any, str]]

    def __call__(self, answer: Any) -> str | None:
        if not callable(answer):
            return "give the function itself, without calling it."
        for index, (arguments, expected, hint) in enumerate(self.cases):
            result = answer(*arguments) if index else given(answer(*arguments))
            number = as_number(result)
            close = (
                number is not None and isinstance(expected, float) and abs(number - expected) <= 1e-6 * abs(expected)
            )
            if not close and result != expected:
                shown = ", ".join(
                    quoted(each) for each in arguments if isinstance(each, int | float | str | tuple | list)
                )
                return f"{f'for {shown} ' if shown else ''}it gives {quoted(result)}, not {quoted(expected)}. {hint}"
        return None
