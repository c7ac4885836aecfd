"""A tournament of students' players against the androids and one another."""

import copy
import inspect
import numbers
import zlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from teachkit.core.intervals import margin
from teachkit.core.model import derived_seeds
from teachkit.core.parameters import ParameterError, slider
from teachkit.core.progress import progress_bar
from teachkit.core.values import quoted
from teachkit.models.minority_game.game import MinorityGame
from teachkit.models.minority_game.many_games import GAMES, ROUNDS, batches

COLUMNS = ["name", "success", "low", "high", "androids", "common_good", "common_good_margin", "problem"]
MOST_SEATS = 20_000  # players that exist at a time


class Foul(Exception):
    def __init__(self, name: str, problem: str) -> None:
        self.name, self.problem = name, problem


class Player(NamedTuple):
    name: str
    choose: Callable[..., Any]
    learn: Callable[[int], object] | None
    rng: np.random.Generator


def tournament(
    entries: Mapping[str, Any],
    games: int = 20,
    rounds: int = 500,
    seed: int | None = None,
    *,
    copies: int = 1,
    **parameters: Any,
) -> pd.DataFrame:
    """Seat `copies` of every entry together among the androids, and rank the entries by `success`.

    `low` and `high` bound its 95% confidence interval, and `androids` is their success in the same games.
    `common_good` is the change in the whole crowd's success when this entry alone takes a tenth of the seats (or
    `copies`, if that is more). An entry that fails is left out of all games, and its `problem` says when and how.
    """
    if not isinstance(entries, Mapping) or not entries:
        raise TypeError(f'entries must be a dict such as {{"mine": my_player}}, not {quoted(entries)}.')
    games, rounds = GAMES.read("games", games), ROUNDS.read("rounds", rounds)
    like, copies = MinorityGame(seed=0, **parameters), slider(1, 1, MOST_SEATS).read("copies", copies)
    if len(entries) * copies > like.participants:
        raise ParameterError(
            f"The entries need {len(entries) * copies} seats, but participants is {like.participants}."
        )
    seeds, problems, effects = derived_seeds(seed, games).tolist(), {}, {}

    def play(names: list[str], seats_each: int) -> NDArray[np.float64]:
        return _success({name: entries[name] for name in names}, seats_each, like, seeds, rounds)

    with progress_bar(len(entries) + 1, "entries") as bar:
        without = play([], 0).mean(axis=1)
        for name in entries:
            try:
                effects[name] = play([name], max(copies, like.participants // 10)).mean(axis=1) - without
            except Foul as foul:
                problems[name] = foul.problem
            bar.update()
        while True:
            names = [name for name in entries if name not in problems]
            try:
                success = play(names, copies)
                break
            except Foul as foul:
                problems[foul.name] = foul.problem

    androids = success[:, len(names) * copies :]
    rows: list[dict[str, Any]] = [{"name": name, "problem": problem} for name, problem in problems.items()]
    for index, name in enumerate(names):
        own, effect = success[:, index * copies : (index + 1) * copies].mean(axis=1), effects[name]
        interval = own.mean() - margin(own), own.mean() + margin(own)
        values = (
            name,
            own.mean(),
            *interval,
            androids.mean() if androids.size else np.nan,
            effect.mean(),
            margin(effect),
            "",
        )
        rows.append(dict(zip(COLUMNS, values, strict=True)))
    board = pd.DataFrame(rows, columns=COLUMNS).sort_values(
        "success", ascending=False, kind="stable", ignore_index=True
    )
    board.insert(0, "rank", board.success.rank(method="min", ascending=False).astype("Int64"))
    return board


def _success(
    entries: Mapping[str, Any], copies: int, like: MinorityGame, seeds: list[int], rounds: int
) -> NDArray[np.float64]:
    """Everyone's success rate, shaped (game, participant), with the entries on the first seats."""
    seats, results, waiting = list(range(len(entries) * copies)), [], iter(seeds)
    at_a_time = MOST_SEATS // (len(seats) or 1) or 1
    ages = np.arange(like.player_memory)[::-1]
    for start in range(0, len(seeds), at_a_time):
        for games in batches(like, seeds[start : start + at_a_time]):
            tables = [_seat(entries, copies, next(waiting)) for _ in games.rngs]
            scores = np.zeros((len(tables), like.participants))
            for number in range(1, rounds + 1):
                histories = map(tuple, (games.history[:, None] >> ages & 1).tolist())
                choices = [_ask(table, history, number) for table, history in zip(tables, histories, strict=True)]
                sides, winners = games.play(seats, np.array(choices) if seats else None), games.history & 1
                scores += sides == winners[:, None]
                for table, minority in zip(tables, winners.tolist(), strict=True):
                    _teach(table, minority, number)
            results.append(scores / rounds)
    return np.concatenate(results)


def _seat(entries: Mapping[str, Any], copies: int, seed: int) -> list[Player]:
    """New players for one game. Each entry has random numbers of its own, so it cannot disturb the others'."""
    players = []
    for name, entry in entries.items():
        rng = np.random.default_rng([seed, 1 + zlib.crc32(str(name).encode(errors="replace"))])
        try:
            for _ in range(copies):
                player: Any = entry() if inspect.isclass(entry) else copy.deepcopy(entry)
                players.append(Player(name, getattr(player, "choose", player), getattr(player, "learn", None), rng))
        except (Exception, SystemExit) as error:
            raise Foul(name, f"before round 1: {type(error).__name__}: {error}") from error
        if not callable(players[-1].choose):
            raise Foul(name, "before round 1: it is neither a function nor a class with a method choose")
    return players


def _ask(players: list[Player], history: tuple[int, ...], number: int) -> list[int]:
    sides = []
    for name, choose, _, rng in players:
        try:
            side = choose(history, rng)
        except (Exception, SystemExit) as error:
            raise Foul(name, f"round {number}: {type(error).__name__}: {error}") from error
        if not (type(side) is int or isinstance(side, numbers.Real | np.bool_)) or side not in (0, 1):
            raise Foul(name, f"round {number}: returned {quoted(side)}, not 0 or 1")
        sides.append(1 if side else 0)
    return sides


def _teach(players: list[Player], minority: int, number: int) -> None:
    for name, _, learn, _ in players:
        try:
            if learn:
                learn(minority)
        except (Exception, SystemExit) as error:
            raise Foul(name, f"round {number}, in learn: {type(error).__name__}: {error}") from error
