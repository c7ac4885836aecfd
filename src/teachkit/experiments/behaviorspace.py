"""NetLogo's BehaviorSpace: its way of writing values, and its table files."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd

from teachkit.core.sheets import Sheet, key, read_sheet
from teachkit.core.values import as_number, quoted
from teachkit.experiments.naming import translate

LARGEST = 100_000_000  # bytes
WORD = r'"[^"]*"|[^\s\[\]"]+'
FORM = re.compile(rf'\s*\[\s*"([^"]+)"\s*(?:\[([^\[\]]*)\]|((?:(?>{WORD})\s*)+))\s*\]\s*')
FORMS = "name=1,2,7 or '[\"name\" 1 2 7]' or '[\"name\" [start step end]]'"


@dataclass(frozen=True)
class Steps:
    """From `start` by `step`, the end included. In decimals, so that ten steps of 0.1 arrive."""

    start: Decimal
    step: Decimal
    count: int

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Decimal]:
        return (self.start + turn * self.step for turn in range(self.count))


def read_settings(text: str) -> list[tuple[str, Any]]:
    """The parameters and their values in one argument of the command line."""
    if plain := re.fullmatch(r"([^\[=]+)=(.+)", text, re.DOTALL):
        values = plain[2].strip()
        stepped = re.fullmatch(r"\[(.*)\]", values)
        return [(plain[1].strip(), _steps(stepped[1]) if stepped else [each.strip() for each in values.split(",")])]
    settings, at = [], 0
    while form := FORM.match(text, at):
        name, stepped_values, words = form.groups()
        listed = [word.strip('"') for word in re.findall(WORD, words or "")]
        settings.append((name, listed if words else _steps(stepped_values)))
        at = form.end()
    if not settings or at < len(text):
        raise ValueError(f"Cannot read the setting {quoted(text)}: write {FORMS}.")
    return settings


def _steps(text: str) -> Steps:
    numbers = [as_number(word) for word in text.split()]
    if len(numbers) != 3 or None in numbers:
        raise ValueError(f"A range is three numbers, [start step end], not [{text[:40]}].")
    start, step, end = (Decimal(str(number)) for number in numbers)
    if not step or (end - start) / step < 0:
        raise ValueError(f"Steps of {step} never get from {start} to {end}: a range is [start step end].")
    return Steps(start, step, int((end - start) / step) + 1)


def read_behaviorspace(path: str | os.PathLike[str]) -> pd.DataFrame:
    """A BehaviorSpace "table" file in the form of `sweep`: `run`, `repetition`, `seed`, parameters, `tick`, metrics.

    Names get our spelling where we have the parameter, and otherwise underscores for hyphens. `seed` is missing unless
    the experiment varied `random-seed`, and even then it is NetLogo's seed, which replays nothing here.
    """
    sheet = read_sheet(
        Path(path).expanduser(), lambda name: key(name) in ("runnumber", "step"), "[run number] and [step]", LARGEST
    )
    kept = [index for index, heading in enumerate(sheet.header) if heading]
    keys = [key(sheet.header[index]) for index in kept]
    if keys[0] != "runnumber" or "step" not in keys:
        raise sheet.error(
            len(sheet.above) + 1,
            "the header must go from [run number] to [step]: choose Table output, not Spreadsheet.",
        )
    step = max(range(len(keys)), key=lambda at: (keys[at] == "step", "[" in sheet.header[kept[at]]))
    names = ["run", *(_name(sheet.header[index]) for index in kept[1:])]
    names[step] = "tick"
    for twice in {name for name in names if names.count(name) > 1 or name == "repetition"}:
        raise sheet.error(len(sheet.above) + 1, f"two columns would both be called {twice!r}.")
    table = pd.DataFrame({name: _column(sheet, index, name) for name, index in zip(names, kept, strict=True)})
    table = table.sort_values(["run", "tick"], kind="stable", ignore_index=True)

    varied = [name for name in names[1:step] if name != "seed"]
    runs = table.drop_duplicates("run").set_index("run")
    repetitions = runs.groupby(varied or runs["tick"] * 0, dropna=False).cumcount() + 1
    table.insert(1, "repetition", table["run"].map(repetitions))
    table.insert(2, "seed", table.pop("seed") if "seed" in table else float("nan"))
    return table


def _name(heading: str) -> str:
    own = "seed" if key(heading) == "randomseed" else translate(heading)[0]
    return own.replace("-", "_").lower().rstrip("?") if re.fullmatch(r"[\w-]+\??", own) else own


def _column(sheet: Sheet, index: int, name: str) -> list[Any]:
    seen: dict[str, Any] = {}
    for row, cells in sheet.rows:
        if (cell := cells[index]) not in seen:
            missing = cell.lower() in ("", "n/a", "na", "nan") or cell.startswith(
                ("<Runtime", "#DIV/0", "#N/A", "#VALUE", "#NUM")
            )
            value = {"true": True, "false": False}.get(cell.lower(), sheet.number(row, cell))
            if name in ("run", "tick") and type(value) is not int:
                raise sheet.error(row, f"{sheet.header[index]} must be a whole number, not {quoted(cell)}.")
            seen[cell] = None if missing else cell.removeprefix('"').removesuffix('"') if value is None else value
    return [seen[cells[index]] for _, cells in sheet.rows]
