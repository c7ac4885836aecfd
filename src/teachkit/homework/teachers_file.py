"""The Python file in which a teacher writes a homework."""

import re
import warnings
from pathlib import Path

from teachkit.core.values import quoted
from teachkit.exercises.practice import Practice
from teachkit.exercises.variants import Question

FORMAT = 1
SAMPLE_KEY = "change this key"
TAKEN = ("total", "note")  # the gradebook's own columns


class Homework(Practice):
    """Questions for marks. The `key` decides every student's numbers: keep it from them, and do not change it."""

    def __init__(self, name: str, *, key: str, format: int = 1) -> None:
        super().__init__()
        if format != FORMAT:
            raise ValueError(
                f"This homework has format {quoted(format)}, and this teachkit reads {FORMAT}: upgrade it."
            )
        if not (isinstance(name, str) and re.fullmatch(r"\w([\w .-]{0,78}\w)?", name)):
            raise ValueError(f"{quoted(name)} cannot name a homework's file: use letters, digits, spaces and hyphens.")
        if not (isinstance(key, str) and key.strip()):
            raise ValueError("The key is a phrase that students never see.")
        self.name, self._key = name, key

    def _add(self, question: Question) -> None:
        if question.name in self._questions:
            raise ValueError(f"{self.name} has two questions called {question.name!r}.")
        if question.name.casefold() in TAKEN or not question.name.isidentifier():
            raise ValueError(f"A question cannot be called {question.name!r}: give its function another name.")
        super()._add(question)


def load(path: Path) -> tuple[str, dict[str, Question]]:
    """The name and the questions of the one homework in a teacher's file."""
    from teachkit.experiments.naming import run_file  # not at the top: students import this module too

    if path.suffix.lower() != ".py":
        raise ValueError(f"The homework's .py file comes first, and not {path.name}.")
    try:
        defined = run_file(str(path))
    except ValueError as error:
        if ".question() takes 1 positional" in str(error):
            error.args = (f"{error}\nWrite .question() with its brackets, and name its options, as in points=2.",)
        raise
    found = list({id(each): each for each in defined.values() if isinstance(each, Homework)}.values())
    if len(found) != 1:
        raise ValueError(f"{path.name} must make one Homework(...), and it makes {len(found)}.")
    (homework,) = found
    if not homework._questions:
        raise ValueError(f"{path.name} has no questions: put @{homework.name}.question() above each.")
    if homework._key == SAMPLE_KEY:
        warnings.warn(f"{path.name} has the samples' key, so anyone can work out its answers: change it.", stacklevel=2)
    return homework.name, homework._questions
