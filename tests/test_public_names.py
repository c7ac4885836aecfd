"""What is public must keep working. A new name or argument is added to public_names.txt; none is ever removed."""

import importlib
import inspect
import re

from shared import ROOT

from teachkit import Model
from teachkit.core.model import declarations

PACKAGES = [
    "teachkit", "teachkit.classroom", "teachkit.exercises", "teachkit.experiments",
    "teachkit.figures", "teachkit.models", "teachkit.models.minority_game",
    "teachkit.models.minority_game.players", "teachkit.models.monopoly",
    "teachkit.models.whack_a_mole", "teachkit.panels", "teachkit.ui",
]  # fmt: skip


def signature(function):
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    return str(inspect.Signature([each for each in parameters if each.name != "self"]))


def describe(name, thing):
    if not inspect.isclass(thing):
        yield f"{name}{signature(thing)}"
        return
    is_model = issubclass(thing, Model) and thing is not Model
    yield name if is_model or issubclass(thing, Exception) else f"{name}{signature(thing.__init__)}"
    ours = [
        kind for kind in thing.__mro__ if kind.__module__.startswith("teachkit") and (kind is not Model or not is_model)
    ]
    for member in sorted({member for kind in ours for member in vars(kind) if not member.startswith("_")}):
        value = getattr(thing, member)
        if is_model and member in declarations(thing):
            declared = declarations(thing)[member]
            live = ", live" if declared.live else ""
            yield f"{name}.{member} = {declared.default!r}: {declared.allowed}{live}, {declared.aliases}"
        elif isinstance(value, property):
            yield f"{name}.{member}"
        elif inspect.isfunction(value) and not (is_model and hasattr(Model, member)):
            yield f"{name}.{member}{signature(value)}"


def public_names():
    described = set()
    for package in map(importlib.import_module, PACKAGES):
        for name in package.__all__:
            thing, full_name = getattr(package, name), f"{package.__name__}.{name}"
            yield from [full_name] if thing in described else describe(full_name, thing)
            described.add(thing)


def test_public_names_and_signatures_are_as_pinned():
    assert list(public_names()) == (ROOT / "tests" / "public_names.txt").read_text(encoding="utf-8").splitlines()


def test_the_docs_cover_every_public_name():
    docs = " ".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    words = set(re.findall(r"\w+", docs))
    assert {re.match(r"[\w.]+", line)[0].split(".")[-1] for line in public_names()} - words == set()


if __name__ == "__main__":
    print(*public_names(), sep="\n")
