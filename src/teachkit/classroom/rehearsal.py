"""Simulated students, who join a room as phones do, so that a teacher can try the whole thing alone."""

import asyncio
import contextlib
import json
import random
import re
import secrets
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from tornado.httpclient import HTTPClientError
from tornado.websocket import WebSocketClientConnection, WebSocketError, websocket_connect

from teachkit.classroom.relay import REFUSED, SEATS, room_for_sockets
from teachkit.core.parameters import slider
from teachkit.core.values import quoted

PATIENCE = 5.0  # seconds to reach the room at first
UNREACHABLE = (OSError, HTTPClientError, WebSocketError)


@dataclass(frozen=True)
class Report:
    """What the simulated students saw. Printed, it reads as sentences."""

    students: int
    joined: int
    idle: int
    rounds: int
    choices: int
    returns: int
    wrong_scores: int
    answer_seconds: float | None  # the median, from a choice to its acknowledgement
    refusals: tuple[str, ...]

    def __str__(self) -> str:
        lines = [f"{self.joined} of {self.students} simulated students joined; {self.idle} of them stayed idle."]
        if self.answer_seconds is not None:
            lines.append(
                f"{self.choices:,} choices were acknowledged, typically in {self.answer_seconds * 1000:.0f} ms."
            )
        if self.rounds:
            wrong = f"{self.wrong_scores} saw a wrong score" if self.wrong_scores else "every score added up"
            lines.append(
                f"They saw {self.rounds} rounds and came back {self.returns} times after dropping out; {wrong}."
            )
        elif self.joined:
            lines.append("No round ended: press Go while they are in the room.")
        return "\n".join([*lines, *(f"Refused: {reason}" for reason in self.refusals)])


class Student:
    """Joins, chooses at random after thinking for up to `think` seconds, and checks the score that it is shown."""

    def __init__(self, url: str, name: str, think: float, idle: bool = False, flaky: bool = False) -> None:
        self.address = re.sub("^http", "ws", url.rstrip("/")) + "/socket"
        self.name, self.think, self.idle, self.flaky = name, think, idle, flaky
        self.secret = secrets.token_hex(16)
        self.socket: WebSocketClientConnection | None = None
        self.you: dict[str, Any] | None = None
        self.round = (0, 0)  # (game, round)
        self.rounds = self.returns = 0
        self.acknowledged: dict[tuple[int, int], int] = {}
        self.waits: list[float] = []
        self.refusal = ""
        self.wrong_score = self.reached = False
        self._intent: tuple[tuple[int, int], int] | None = None
        self._sent_at: float | None = None

    async def play(self, rounds: int) -> None:
        began = time.monotonic()
        while self.rounds < rounds and not self.refusal:
            try:
                self.socket = await websocket_connect(self.address, connect_timeout=PATIENCE)
                self._sent_at = None
                self.send(type="hello", secret=self.secret)
                await self._listen(self.socket, rounds)
                trouble = self.socket.close_reason
            except UNREACHABLE as error:
                trouble = f"The room cannot be reached ({error})."
            if not self.reached and time.monotonic() - began > PATIENCE:
                self.refusal = trouble or "The room closed the connection."
            if self.rounds < rounds:
                await asyncio.sleep(random.uniform(0.1, 0.4))

    def send(self, **message: object) -> None:
        if self.socket and self.socket.protocol and not self.socket.protocol.is_closing():
            with contextlib.suppress(*UNREACHABLE):
                sending = self.socket.write_message(json.dumps(message))
                sending.add_done_callback(lambda done: done.cancelled() or done.exception())

    async def _listen(self, socket: WebSocketClientConnection, rounds: int) -> None:
        returning = self.you is not None
        while self.rounds < rounds and not self.refusal and (text := await socket.read_message()):
            self.reached, message, before = True, json.loads(text), self.rounds
            if not message:
                self.send()
            elif message["own"]["you"]:
                self.returns, returning = self.returns + returning, False
                self._see(message["shared"], message["own"]["you"])
                if self.flaky and before < self.rounds < rounds and random.random() < 0.5:
                    socket.close()
                    return
            elif message["own"]["notice"] or self.you:
                self.refusal = message["own"]["notice"] or "The seat was gone."
            else:
                self.send(type="join", name=self.name)
        if socket.close_code == REFUSED:
            self.refusal = str(socket.close_reason)

    def _see(self, room: dict[str, Any], you: dict[str, Any]) -> None:
        now = room["game"], room["round"]
        if self.you and now[0] == self.round[0]:
            passed = now[1] - self.round[1]
            self.rounds += passed
            if passed <= 1:
                won = bool(passed) and self.acknowledged.get(self.round) == room["history"][-1]
                unsure = bool(passed) and self._intent is not None and self.round not in self.acknowledged
                self.wrong_score |= you["score"] - self.you["score"] not in {won, won or unsure}
        if now != self.round:
            self._intent = self._sent_at = None
        self.you, self.round = you, now
        if you["choice"] is not None:
            self.acknowledged[now] = you["choice"]
            if self._sent_at:
                self.waits.append(time.monotonic() - self._sent_at)
                self._sent_at = None
        elif not room["going"]:
            self._sent_at = None
        elif not self.idle and self._intent is None:
            self._intent = now, random.getrandbits(1)
            asyncio.get_running_loop().call_later(random.uniform(0.1, 1) * self.think, self._choose, now)
        elif self._intent and not self._sent_at:  # again, after a pause or a lost connection
            self._choose(now)

    def _choose(self, when: tuple[int, int]) -> None:
        if self._intent and self._intent[0] == when and when not in self.acknowledged:
            self._sent_at = time.monotonic()
            self.send(type="choose", game=when[0], round=when[1], side=self._intent[1])


def cast(url: str, students: int, think: float) -> list[Student]:
    """A class in which a tenth never choose, and another tenth keep losing their connection."""
    troupe = secrets.token_hex(2)  # so that two rehearsals can share a room
    return [
        Student(url, f"Simulated {troupe}-{number}", think, idle=number % 10 == 0, flaky=number % 10 == 5)
        for number in range(1, students + 1)
    ]


async def perform(students: list[Student], rounds: int, seconds: float, stop: threading.Event) -> Report:
    room_for_sockets(len(students))
    tasks, ends_at = [], time.monotonic() + seconds
    for index, student in enumerate(students):
        tasks.append(asyncio.create_task(student.play(rounds)))
        await asyncio.sleep(0.05 if index % 25 == 24 else 0)
    # Once anyone has seen enough, the rest would be left waiting for those who joined first.
    while time.monotonic() < ends_at and not stop.is_set() and not all(task.done() for task in tasks):
        await asyncio.sleep(0.05)
        if any(student.rounds >= rounds for student in students):
            await asyncio.wait(tasks, timeout=1)
            break
    for task in tasks:
        task.cancel()
    for result in await asyncio.gather(*tasks, return_exceptions=True):
        if isinstance(result, Exception):
            raise result
    await asyncio.gather(*map(_leave, students))
    waits = [wait for student in students for wait in student.waits]
    joined = [student for student in students if student.you]
    return Report(
        students=len(students),
        joined=len(joined),
        idle=sum(student.idle for student in joined),
        rounds=max(student.rounds for student in students),
        choices=sum(len(student.acknowledged) for student in students),
        returns=sum(student.returns for student in students),
        wrong_scores=sum(student.wrong_score for student in students),
        answer_seconds=statistics.median(waits) if waits else None,
        refusals=tuple(sorted({student.refusal for student in students} - {""})),
    )


async def _leave(student: Student) -> None:
    """Give the seat back, on a new connection in case the old one is down."""
    if student.socket:
        student.socket.close()
    with contextlib.suppress(*UNREACHABLE):
        if student.reached:
            async with asyncio.timeout(PATIENCE):
                student.socket = socket = await websocket_connect(student.address)
                student.send(type="hello", secret=student.secret)
                student.send(type="leave")
                while (text := await socket.read_message()) and json.loads(text).get("own", {"you": 1})["you"]:
                    pass
                socket.close()


def rehearse(
    url: str, students: int = 120, *, rounds: int = 5, seconds: float = 180, stop: threading.Event | None = None
) -> Report:
    """Fill the room at `url` with simulated students, who leave after `rounds` or `seconds`, or when `stop` is set."""
    if not isinstance(url, str) or not re.fullmatch(r"https?://[^\s?#]+/play/\w+/?", url.strip()):
        raise ValueError(f"A room's address looks like http://192.168.1.20:8642/play/ABCD2345, not {quoted(url)}.")
    class_ = cast(url.strip(), slider(1, 1, SEATS).read("students", students), think=2)
    rounds, seconds = slider(1, 1, 10_000).read("rounds", rounds), slider(1.0, 1, 3600).read("seconds", seconds)
    stop = stop or threading.Event()
    with ThreadPoolExecutor(1) as thread:  # a notebook's own thread already has an event loop
        report = thread.submit(asyncio.run, perform(class_, rounds, seconds, stop))
        try:
            return report.result()
        except KeyboardInterrupt:
            stop.set()
            return report.result()
