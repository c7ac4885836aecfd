"""The teacher's panel: the Minority Game's, with its controls wired to a room instead of to the game."""

import asyncio
import contextlib
import functools
import math
import threading
import time
from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets as widgets
import pandas as pd

from teachkit.classroom import doors
from teachkit.classroom.host import Classroom
from teachkit.classroom.rehearsal import rehearse
from teachkit.classroom.state import Person, State
from teachkit.core.spreadsheet import as_csv
from teachkit.core.values import quoted
from teachkit.models import MinorityGame
from teachkit.models.minority_game.identities import identity
from teachkit.panels.classroom_desk import QuickStart, Roster, invitation
from teachkit.panels.minority_game_panel import MONITORS, PLOTS
from teachkit.panels.minority_game_world import WORLD
from teachkit.ui import Panel, Table
from teachkit.ui.controls import box, on_change, show, styled
from teachkit.ui.panel import open_panels

LOOK = 0.3  # seconds between looks at the room
HEARTBEAT = 30  # Binder ends a kernel that stays silent, even in the middle of a game
DEADLINES = (5, 10, 20, 30, 60)


def classroom(room: Classroom) -> Panel:
    """Runs `room` from a notebook. Its `model` is a copy of the game, kept up to date from the journal."""
    if not isinstance(room, Classroom):
        raise TypeError(f"This panel runs a room made with Classroom(...), not {quoted(room)}.")
    for other in list(open_panels):
        if isinstance(other, TeachersPanel) and other._room is room:
            other._retired = True
    return TeachersPanel(room)


class TeachersPanel(Panel):
    _COLD_HEADING = "Waits for Setup"

    def __init__(self, room: Classroom) -> None:
        self._room, self._retired = room, False
        self._copy = State(MinorityGame(participants=3))
        self._waiting: dict[str, Any] = {}  # settings for the next Setup
        self._watching: asyncio.Task[None] | None = None
        self._stop_rehearsal = threading.Event()
        self._rehearsal = ""
        self._read_room()
        leaders = Table(lambda _: self._leaders(), "Leaderboard")
        super().__init__(
            self._copy.game, title="Classroom", world=WORLD, monitors=MONITORS, plots=PLOTS, tables=[leaders]
        )

    # Building

    def _lay_out(self, has_stage: bool) -> None:
        room = self._room
        del self.buttons["Step"], self.buttons["CSV"]
        self._steps = QuickStart()
        for button in [
            *self._steps.buttons,
            self._press("Login", "Open the room: students may join, and nobody plays yet", room.login),
            self._press(
                "Close round", "End this round now; a coin stands in for each missing choice", room.close_round
            ),
            self._press("CSV", "Download the choices, with names", lambda: self._download_choices(names=True)),
            self._press("CSV without names", "Download the choices", lambda: self._download_choices(names=False)),
            self._toggle("Lock the room", "Refuse newcomers", room.lock),
            self._toggle("Hide names", "Show figures instead of names, for the projector", lambda _: None),
            self._toggle("Rehearse", "Let 120 simulated students play five rounds", self._rehearse),
            self._toggle("Remove everyone", "Give every seat back to an android; asks first", lambda _: None),
            self._press("Yes, remove them all", "Their scores are lost", self._remove_everyone),
        ]:
            self.buttons[button.description] = button
        self._deadline = self._wired(
            widgets.Dropdown(description="deadline"), functools.partial(setattr, room, "deadline")
        )
        self._address = self._wired(widgets.Dropdown(description="address"), room.login)
        self._addresses = doors.addresses()
        self._invitation, self._progress = (
            styled(widgets.HTML(), "tk-invitation"),
            styled(widgets.HTML(), "tk-progress"),
        )
        self._note, self._roster = styled(widgets.HTML(), "tk-note"), Roster(self._kick, self._learn_origin)

        super()._lay_out(has_stage)
        toolbar, message, *game = self.children
        desk = self._row(
            "Lock the room",
            "Hide names",
            "Rehearse",
            "CSV",
            "CSV without names",
            "Remove everyone",
            "Yes, remove them all",
        )
        lobby = box([self._invitation, self._steps.widget], "tk-lobby")
        settings = box([self._deadline, self._address, desk], "tk-row", "tk-desk")
        self.children = [lobby, toolbar, message, self._note, *game, settings, self._roster]
        self.add_class("tk-classroom")

    def _toolbar_items(self) -> list[Any]:
        play = self._row("Login", "Setup", "Go", "Close round")
        return [play, self._view.counter, self._progress, styled(self._row("Pin", "Unpin"), "tk-tools")]

    def _toggle(self, label: str, help: str, act: Callable[[bool], object]) -> Any:
        return self._wired(widgets.ToggleButton(description=label, tooltip=help), act)

    def _wired(self, widget: Any, act: Callable[[Any], object]) -> Any:
        def changed(value: Any) -> None:
            with self._lock:
                if not self._busy:
                    self._do(lambda: act(value))

        return on_change(widget, changed)

    # Acting

    def _go(self, down: bool) -> None:
        with self._lock:
            if not self._busy:
                self._do(self._room.go if down else self._room.pause)

    def _release_go(self) -> None:
        """A slip at the panel must not stop the class."""

    def _set(self, name: str, value: Any) -> None:
        if name == "player_memory":
            self._room.set_player_memory(value)
        else:
            trial = MinorityGame(**self._settings() | {name: value})
            self._waiting[name] = getattr(trial, name)

    def _setup(self) -> None:
        self._room.setup(**self._waiting)
        self._waiting = {}

    def _kick(self, number: int) -> None:
        self._do(lambda: self._room._remove(lambda person: person.number == number))

    def _remove_everyone(self) -> None:
        if self.buttons["Remove everyone"].value:
            self._room.kick_everyone()
        self.buttons["Remove everyone"].value = False

    def _download_choices(self, names: bool) -> None:
        self._view.stage.download(f"game-{self._copy.games}-choices.csv", as_csv(self._room.choices(names=names)))

    def _learn_origin(self, origin: str) -> None:
        self._room._public_origin = origin

    def _rehearse(self, start: bool) -> None:
        self._stop_rehearsal.set()
        if not start:
            return
        self._room.login()
        stop = self._stop_rehearsal = threading.Event()
        self._rehearsal = "Rehearsal: simulated students play while Go is down, and leave after five rounds."

        def run(url: str) -> None:
            try:
                self._rehearsal = f"{rehearse(url, stop=stop)}\nPress Setup before the real game."
            finally:
                stop.set()

        threading.Thread(target=run, args=[self._room._address()], daemon=True).start()

    # Showing

    def _seen(self, frame: int) -> None:
        def start() -> None:
            self._watching = self._watching or asyncio.ensure_future(self._watch())

        self._pacer.soon(start)

    def _gone(self) -> None:
        """The game goes on without a browser."""

    async def _watch(self) -> None:
        drawn_at = time.monotonic()
        while not self._retired and self in open_panels:
            await asyncio.sleep(LOOK)
            self._retired |= self._room._closed
            with self._lock, contextlib.suppress(Exception):
                self._read_room()
                if self._shown != self._state() or time.monotonic() - drawn_at > HEARTBEAT:
                    drawn_at = time.monotonic()
                    self._show_everything()
                else:
                    self._show_room()

    def _read_room(self) -> None:
        self._status = self._room._status()
        self._copy.catch_up(self._room._room.journal.entries[: self._status.entries])

    def _state(self) -> object:
        return super()._state(), self._copy.joined, len(self._copy.people)

    def _settings(self) -> dict[str, Any]:
        return super()._settings() | self._waiting

    def _show_everything(self) -> None:
        self._read_room()
        super()._show_everything()
        self._show_room()

    def _show_room(self) -> None:
        room, status, copy, buttons = self._room, self._status, self._copy, self.buttons
        host = room._door.host if room._door else None
        was_busy, self._busy = self._busy, True
        buttons["Go"].value, buttons["Lock the room"].value = status.going, copy.locked
        buttons["Rehearse"].value &= not self._stop_rehearsal.is_set()
        show(buttons["Yes, remove them all"], buttons["Remove everyone"].value)
        seconds = sorted({*DEADLINES, room.deadline or 20})
        _offer(self._deadline, [*((f"{each:g} s", each) for each in seconds), ("off", 0)], room.deadline or 0)
        _offer(self._address, [(each, each) for each in dict.fromkeys([*self._addresses, host]) if each], host)
        show(self._address, host != doors.JUPYTER and not doors.on_a_hub())
        self._busy = was_busy

        self._invitation.value = invitation(room.url, status.visits, host == doors.JUPYTER)
        here, people = len(status.online), len(copy.people)
        left = "" if status.seconds_left is None else f" · {math.ceil(status.seconds_left)} s left"
        chosen = f"{len(copy.chosen & status.online)} of {here} have chosen{left}"
        idle = f"{here} connected" + f", {people - here} away" * (people > here)
        self._progress.value = idle if not status.going else chosen if here else "Waiting for a student to connect"
        note = status.problem or self._rehearsal
        self._note.value = "<br>".join(map(escape, note.splitlines()))
        show(self._note, note)
        self._roster.rows = [
            [number, self._name(person), identity(person.seat).words, number in status.online, number in copy.chosen,
             copy.game.scores.item(person.seat)]
            for number, person in copy.people.items()
        ]  # fmt: skip

    def _name(self, person: Person) -> str:
        return "(hidden)" if self.buttons["Hide names"].value else person.name

    def _leaders(self) -> pd.DataFrame:
        scores, hidden = self._copy.game.scores, self.buttons["Hide names"].value
        rows = [
            (identity(person.seat).words if hidden else person.name, scores[person.seat])
            for person in self._copy.people.values()
        ]
        table = pd.DataFrame(rows, columns=["name", "score"]).sort_values("score", ascending=False, kind="stable")
        table.insert(0, "rank", table.score.rank(method="min", ascending=False).astype(int))
        return table

    def _explain(self, error: BaseException) -> str:
        return str(error)


def _offer(dropdown: Any, options: list[tuple[str, Any]], value: Any) -> None:
    if list(dropdown.options) != options:
        dropdown.options = options
    dropdown.value = value
