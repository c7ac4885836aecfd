"""What a panel may see of a room, and do to it, beyond what `Classroom` offers a teacher's own code."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from teachkit.classroom import addresses, doors
from teachkit.classroom.entries import Entry, JournalError
from teachkit.classroom.host import Classroom
from teachkit.classroom.results import SIDES, played_games
from teachkit.classroom.state import Person, State


@dataclass(frozen=True)
class Status:
    """A room at one moment. During a rehearsal, the game and the people are the rehearsal's."""

    url: str | None
    host: str | None  # the address that it listens on
    closed: bool
    going: bool
    rehearsing: bool
    problem: str
    game: int  # its number in the journal
    round: int  # the open one
    people: dict[int, Person]
    online: frozenset[int]
    asked: frozenset[int]  # those online who have a question in the open turn
    answered: frozenset[int]
    seconds_left: float | None
    locked: bool
    hide_names: bool
    visits: int  # loads of the page by phones
    own_visits: int  # and by this computer

    @property
    def through_jupyter(self) -> bool:
        return self.host == doors.JUPYTER


class Desk:
    """`look` can be called from any thread. `copy` is the game played again from the journal, to be drawn."""

    def __init__(self, room: Classroom) -> None:
        self.room, self._thread = room, room._thread
        self._copy: State | None = None
        self._original: Any = None
        self._entries: list[Entry] = []

    def look(self) -> Status:
        status: Status = self._on_its_thread(self._status)
        return status

    def copy(self) -> State:
        """Its `game` stays the same object for as long as the room's does."""
        original, entries, count = self._on_its_thread(
            lambda: (self._thread.real.game, (entries := self._thread.room.journal.entries), len(entries))
        )
        if self._copy is None or original is not self._original:
            self._copy = State(original and self._on_its_thread(lambda: original.seating().blank().game))
        elif entries is not self._entries:
            self._copy = State(original and self._copy.game)
        self._original, self._entries = original, entries
        try:
            self._copy.catch_up(entries[:count])
        except JournalError as error:  # from the author's code; the game may be half played, so start again next time
            self._entries, self._copy.remark = [], f"The panel cannot follow the game. {error}"
        return self._copy

    def played(self) -> dict[int, str]:
        """The kind of each game in which the class has played a round, by its number."""
        return played_games(self._thread.real.journal.entries[:])

    def answers(self, game: int | None = None, *, names: bool = True) -> pd.DataFrame:
        return self.room._results(game).answers(names=names)

    def download(self, game: int, *, names: bool) -> tuple[str, pd.DataFrame]:
        """A file's name, and the table for it."""
        results = self.room._results(game)
        what, table = ("choices", results.choices) if results.kind == SIDES else ("answers", results.answers)
        return f"game-{game}-{what}{'' if names else '-without-names'}.csv", table(names=names)

    def set(self, name: str, value: Any) -> None:
        """Change a live parameter of the game."""
        self.room._set(name, value)

    def hide_names(self, hidden: bool) -> None:
        self._thread.call(self._thread.real.set_option, "hide_names", int(hidden))

    def kick(self, number: int, and_later: bool = False) -> None:
        self.room._kick(number, and_later)

    def give_back(self, number: int) -> None:
        self.room._give_back(number)

    def end_rehearsal(self) -> None:
        self._thread.call(self._thread.end_rehearsal)

    def inner_url(self) -> str | None:
        """The address for programs on this computer."""
        return self._thread.address(public=False)

    def learn_origin(self, origin: str) -> None:
        """Where the teacher's browser finds Jupyter, which the kernel of a hub cannot know."""
        self._thread.public_origin = origin

    @staticmethod
    def addresses() -> list[str]:
        """Those that the teacher can choose from."""
        return [] if addresses.on_a_hub() else addresses.addresses()

    def _on_its_thread(self, look: Any) -> Any:
        return look() if self._thread.closed else self._thread.call(look)

    def _status(self) -> Status:
        thread, room = self._thread, self._thread.room
        state, online, host = room.state, frozenset(room.phones.online), thread.door.host if thread.door else None
        asked = [person for person in online if room.going and room.guarded(state.seating.questions, person, ())]
        by_phones = thread.visits["elsewhere"] + (host == doors.JUPYTER) * thread.visits["here"]
        return Status(
            url=thread.address(), host=host, closed=thread.closed, going=room.going, rehearsing=room is not thread.real,
            problem=room.problem or thread.real.problem, game=state.games, round=state.round, people={**state.people},
            online=online, asked=frozenset(asked), answered=frozenset(state.answered),
            seconds_left=None if room.ends_at is None else max(0, room.ends_at - room.clock()),
            locked=thread.real.state.option("locked"), hide_names=thread.real.state.option("hide_names"),
            visits=by_phones, own_visits=thread.visits["here"],
        )  # fmt: skip
