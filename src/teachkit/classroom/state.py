"""A room as its journal describes it. Playing live, resuming and the teacher's panel all go through `apply`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from teachkit.classroom.journal import Entry, JournalError
from teachkit.classroom.names import likeness
from teachkit.models import MinorityGame
from teachkit.models.minority_game.rules import LONGEST_MEMORY


@dataclass(frozen=True)
class Person:
    number: int  # unlike a seat, never given to another
    name: str
    secret: str  # hashed
    seat: int


class State:
    def __init__(self, game: MinorityGame) -> None:
        for seat in list(game.seats):
            game.leave(seat)
        self.game = game
        self.applied = 0  # entries
        self.code = ""
        self.door: tuple[str, int] | None = None
        self.games = 0
        self.joined = 0
        self.size = 0  # the participants that the teacher asked for, before the game grew to seat everyone
        self.locked = False
        self.people: dict[int, Person] = {}
        self.by_secret: dict[str, Person] = {}
        self.names: set[str] = set()
        self.chosen: set[int] = set()  # people, in the open round
        self.leaving: dict[str, int] = {}  # secret → seat, of those who left after choosing: that is played first

    @property
    def round(self) -> int:
        """The round that is open."""
        return self.game.ticks + 1

    def catch_up(self, entries: Sequence[Entry]) -> None:
        """Apply the `entries` that are new. Rounds of finished games are skipped: only their seats matter now."""
        new = entries[self.applied :]
        last_start = max((index for index, entry in enumerate(new) if entry["type"] == "game"), default=-1)
        for index, entry in enumerate(new):
            try:
                if entry["type"] == "round":
                    self._replay(entry if index > last_start else None)
                self.apply(entry)
            except (LookupError, ValueError, TypeError) as error:
                raise JournalError(
                    f"Journal entry {self.applied + 1} does not fit those before it: {error!r}"
                ) from None

    def apply(self, entry: Entry) -> None:
        """Take in one entry. A round must already have been played in the game."""
        game = self.game
        match entry["type"]:
            case "room":
                self.code = entry["code"]
            case "door":
                self.door = entry["host"], entry["port"]
            case "game":
                self._between_rounds()
                game.reset(seed=entry["seed"], **entry["settings"])
                game._games.history[0] = int(entry["history"], 2)
                self.games, self.size = self.games + 1, entry["settings"]["participants"]
            case "set" if entry["name"] == "locked":
                self.locked = bool(entry["value"])
            case "set":
                setattr(game, entry["name"], entry["value"])
            case "join":
                person = Person(entry["person"], entry["name"], entry["secret"], game.join())
                self.people[person.number] = self.by_secret[person.secret] = person
                self.names.add(likeness(person.name))
                self.joined = person.number
            case "leave":
                person = self.people.pop(entry["person"])
                del self.by_secret[person.secret]
                self.names.discard(likeness(person.name))
                if person.number in self.chosen:
                    self.leaving[person.secret] = person.seat
                else:
                    game.leave(person.seat)
            case "choice":
                game.choose(self.people[entry["person"]].seat, entry["side"])
                self.chosen.add(entry["person"])
            case "round":
                self._between_rounds()
        self.applied += 1

    def new_game(self, seed: int, settings: dict[str, object]) -> Entry:
        """The entry that would start a game. Bad settings raise ParameterError."""
        trial = type(self.game)(seed=seed, **settings)  # type: ignore[arg-type]
        trial._check_size(max(self.game.seats, default=0) + 2)
        history = f"{trial._games.history[0]:0{LONGEST_MEMORY}b}"
        return {"type": "game", "seed": trial.seed, "settings": trial.parameters, "history": history}

    def play_round(self) -> Entry:
        """Play the open round in the game, and return the entry that records it."""
        game = self.game
        game.step()
        ones = int(game.sides.sum())
        absent = [person for person in self.people.values() if person.number not in self.chosen]
        return {
            "type": "round",
            "round": game.ticks,
            "zeros": game.participants - ones,
            "ones": ones,
            "minority": game.minority,
            "stand_ins": [[person.number, int(game.sides[person.seat])] for person in absent],
            "sides": np.packbits(game.sides).tobytes().hex(),
        }

    def _replay(self, entry: Entry | None) -> None:
        """Play a recorded round with everyone's recorded side, whatever today's random numbers would give."""
        game = self.game
        if entry is None:
            game.seats = dict.fromkeys(game.seats)
            return
        if (entry["round"], entry["zeros"] + entry["ones"]) != (self.round, game.participants):
            raise ValueError(f"expected round {self.round}, with {game.participants} participants")
        sides = np.unpackbits(np.frombuffer(bytes.fromhex(entry["sides"]), np.uint8), count=game.participants)
        vars(game)["_take_sides"] = lambda: game._games.play(range(game.participants), sides[None])[0]
        try:
            game.step()
        finally:
            del vars(game)["_take_sides"]

    def _between_rounds(self) -> None:
        for seat in self.leaving.values():
            self.game.leave(seat)
        self.leaving, self.chosen = {}, set()
