"""Lecture mode: one panel on a page of its own, served by Voilà."""

import contextlib
import os
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nbformat
from IPython.display import HTML, display

from teachkit import panels
from teachkit.classroom.host import Classroom
from teachkit.classroom.journal import JournalError
from teachkit.core.model import Model, declarations
from teachkit.core.values import listed, quoted, spelling
from teachkit.experiments.naming import BUILT_IN, find_model
from teachkit.launch import servers
from teachkit.models.minority_game.phase_diagram import PhaseDiagram
from teachkit.models.monopoly.comparison import RuleByRule
from teachkit.ui import Panel
from teachkit.ui.screens import static

# The model behind each panel whose name is not that of its model.
MODELS: dict[str, type[Model]] = {
    "classroom": BUILT_IN["MinorityGame"], "monopoly_dashboard": RuleByRule, "phase_transition": PhaseDiagram,
}  # fmt: skip
ROOM = ("folder", "deadline", "host", "port")


def present(name: str, settings: Sequence[str], port: int, open_browser: bool) -> None:
    for setting in settings:
        if "=" not in setting:
            raise ValueError(f"Write a setting as name=value, not {quoted(setting)}.")
    given = dict(setting.split("=", 1) for setting in settings)
    with_room = make_panel(name, given)  # so that a mistake shows here, and not on the projector
    if room := getattr(with_room, "_room", None):
        room.close()
    code = f"from teachkit.launch.lecture import show\nshow({name!r}, {given!r}, {str(Path.cwd())!r})"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)], metadata={"kernelspec": kernel})
    with tempfile.TemporaryDirectory() as folder:
        nbformat.write(notebook, path := Path(folder) / "teachkit.ipynb")
        options = [
            "--Voila.ip=127.0.0.1",
            f"--port={port}",
            f"--Voila.open_browser={open_browser}",
            "--show_tracebacks=True",
        ]
        servers.become("voila", str(path), *options)


def make_panel(name: str, given: dict[str, Any]) -> Panel:
    ready_made = next((each for each in panels.__all__ if spelling(each) == spelling(name)), "")
    try:
        kind = MODELS.get(ready_made) or find_model(name)
    except ValueError:
        if ":" in name:
            raise
        choices = listed([*(each.replace("_", "-") for each in panels.__all__), "file.py:Class"], "or")
        raise ValueError(f"There is no panel {quoted(name)}: choose {choices}.") from None
    room = {key: value for key, value in given.items() if key in ROOM and ready_made == "classroom"}
    parameters: dict[str, Any] = dict(
        declarations(kind).translate(*pair) for pair in given.items() if pair[0] not in room
    )
    if ready_made == "phase_transition":
        return panels.phase_transition(**parameters)
    model: Any = kind(**parameters)
    if ready_made == "classroom":
        return panels.classroom(Classroom(model, **room))
    panel: Panel = getattr(panels, ready_made, Panel)(model)
    return panel


def show(name: str, given: dict[str, Any], folder: str) -> None:
    """What the page's kernel runs."""
    newest = Path("newest-kernel").resolve()  # beside the page's notebook
    newest.write_text(str(os.getpid()))
    os.chdir(folder)
    for patience in reversed(range(20)):
        try:
            panel = make_panel(name, given)
            break
        except JournalError:  # after a reload, the last page's kernel needs a moment to let go of the classroom
            if not patience:
                raise
            time.sleep(0.5)
    if room := getattr(panel, "_room", None):
        threading.Thread(target=_give_way, args=[room, newest], daemon=True).start()
    display(HTML(f"<style>{static('lecture.css')}</style>"), panel)  # type: ignore[no-untyped-call]


def _give_way(room: Classroom, newest: Path) -> None:
    """Every load of the page starts a kernel, and the old one may live on. The room goes to the newest."""
    with contextlib.suppress(OSError):
        while newest.read_text() == str(os.getpid()):
            time.sleep(0.25)
    room.close()
