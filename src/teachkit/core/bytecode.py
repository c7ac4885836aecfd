"""Reading compiled code, which is all that is left of a function once its cell or file has changed."""

import dis
import functools
import inspect
from collections.abc import Iterator
from types import CodeType

# Instructions that differ with how a cell was compiled, and not with what it does.
PADDING = {"NOP", "PUSH_NULL", "PRECALL", "EXTENDED_ARG"}
ATTRIBUTES = {"LOAD_ATTR", "LOAD_METHOD"}


def with_inner(code: CodeType) -> Iterator[CodeType]:
    """`code`, and that of the functions and comprehensions inside it."""
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from with_inner(inner)


def all_steps(code: CodeType) -> Iterator[dis.Instruction]:
    return (step for each in with_inner(code) for step in dis.get_instructions(each))


def global_names(code: CodeType) -> set[str]:
    """The names that `code`, and the code inside it, looks for in its module."""
    found, own = set(), set()
    for step in dis.get_instructions(code):
        if step.opname == "STORE_NAME":
            own.add(step.argval)
        elif step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval not in own:
            found.add(step.argval)
    return found.union(*(global_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


@functools.lru_cache(maxsize=1024)
def meaning_of(code: CodeType) -> tuple[list[object], list[str]]:
    """What `code` does, apart from where it was written, and the global names that it uses."""
    steps = [step for step in dis.get_instructions(code) if step.opname not in PADDING]
    meaning: list[object] = [inspect.getargs(code)]
    for step in steps:
        value = code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval
        if isinstance(value, CodeType):
            value = meaning_of(value)
        elif step.opcode in dis.hasjrel:
            value = sum(earlier.offset < value for earlier in steps)
        meaning.append((step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), type(value), value))
    return meaning, sorted(global_names(code))
