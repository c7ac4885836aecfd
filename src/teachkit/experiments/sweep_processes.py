"""A sweep's own worker processes. Each has its own pipes, so one can die or be stopped at no cost to the others."""

import contextlib
import ctypes
import io
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Iterator
from queue import Empty, SimpleQueue
from typing import IO, Any, cast

import cloudpickle
import numpy as np

from teachkit.experiments import child_processes
from teachkit.experiments.sweep_backlog import Backlog
from teachkit.experiments.sweep_parcel import Parcel
from teachkit.experiments.sweep_runs import LONGEST_TURN, Report, RunPlayer, drained, note_the_wait

GRACE = 2.0  # seconds for a worker to stop an overdue run itself, which names the line, before it is killed
UNFIT, GONE = "unfit", "gone"  # a worker's other messages are a report, and whether it waits for more runs


class Unfit(Exception):
    """Workers cannot start, load the model, or send back what it reports."""


class Worker:
    def __init__(self, parcel: Parcel, inbox: "SimpleQueue[tuple[Worker, Any]]") -> None:
        self.runs, self.since, self.idle, self.overdue = range(0), 0.0, False, False
        self.process = child_processes.start(serve, stdout=subprocess.PIPE)
        filters = [each for each in warnings.filters if each[2].__module__ == "builtins"]
        first = parcel, filters, np.geterr(), sys.getrecursionlimit()
        threading.Thread(target=self._listen, args=(first, inbox), name="sweep worker", daemon=True).start()

    def give(self, backlog: Backlog, workers: int) -> None:
        self.runs, self.since, self.idle = backlog.take(workers), time.monotonic(), False
        self._send(backlog.task(self.runs))

    def end(self) -> int:
        self.process.kill()
        with contextlib.suppress(OSError):
            cast(IO[bytes], self.process.stdin).close()
        return self.process.wait()

    def _send(self, message: object) -> None:
        pipe = cast(IO[bytes], self.process.stdin)
        with contextlib.suppress(OSError, ValueError):  # it is gone, as `_listen` will say
            pipe.write(pickle.dumps(message))
            pipe.flush()

    def _listen(self, first: object, inbox: "SimpleQueue[tuple[Worker, Any]]") -> None:
        self._send(first)
        with cast(IO[bytes], self.process.stdout) as pipe:
            try:
                while True:
                    inbox.put((self, pickle.load(pipe)))
            except (EOFError, pickle.UnpicklingError):
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self.process.wait(GRACE)
                inbox.put((self, GONE))
            except Exception:
                inbox.put((self, UNFIT))


def reports(player: RunPlayer, parcel: Parcel, backlog: Backlog, size: int) -> Iterator[Report]:
    """Work through the backlog with `size` workers. After Unfit, it has all the runs that were not reported."""
    inbox: SimpleQueue[tuple[Worker, Any]] = SimpleQueue()
    crew: list[Worker] = []
    report, false_starts = Report([]), 0
    try:
        while True:
            for worker in crew:
                if worker.idle and backlog.left:
                    worker.give(backlog, size)
            while len(crew) < size and backlog.left > sum(not worker.runs for worker in crew):
                crew.append(Worker(parcel, inbox))
            yield report
            if not backlog.left and not any(worker.runs for worker in crew):
                return
            worker, message = _next_message(inbox, crew, player.timeout)
            if message == GONE:
                crew.remove(worker)
                false_starts += not worker.since
                why = f"Its process {child_processes.ending(worker.end())}."
                if worker.overdue:
                    why = f"Overtime: it took longer than the timeout of {player.timeout:g} s"
                report = backlog.lost(worker.runs, why, certain=worker.overdue)
            elif message != UNFIT:
                report, worker.idle = message
                worker.runs = backlog.note(worker.runs, report)
                if worker.idle:
                    backlog.put_back(worker.runs)
                    worker.runs = range(0)
            if message == UNFIT or false_starts > size:
                raise Unfit
    except KeyboardInterrupt as interruption:
        for worker in crew:
            for run in worker.runs[:1]:
                note_the_wait(interruption, player.plan.name(run, backlog.seeds[run]), time.monotonic() - worker.since)
        raise
    finally:
        for worker in crew:
            worker.end()
            backlog.put_back(worker.runs)


def _next_message(
    inbox: SimpleQueue[tuple[Worker, Any]], crew: list[Worker], timeout: float | None
) -> tuple[Worker, Any]:
    while True:
        if timeout is not None and inbox.empty():
            for worker in crew:
                if worker.runs and time.monotonic() > worker.since + LONGEST_TURN + 1.2 * timeout + GRACE:
                    worker.overdue = True
                    worker.process.kill()
        with contextlib.suppress(Empty):
            return inbox.get(timeout=0.1)


# In a worker


class _Printed(io.TextIOBase):
    """Standard output, kept for the sweep's process to print: that may be a notebook's."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._pieces: deque[str] = deque()

    def write(self, text: str) -> int:
        self._pieces.append(text)
        return len(text)

    def take(self) -> str:
        return "".join(drained(self._pieces))


def serve() -> None:
    if sys.platform == "linux":  # die with the parent, even in compiled code that lets no other thread run
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)
    orders, answers = child_processes.lifeline(), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = printed = _Printed()
    tasks: SimpleQueue[Any] = SimpleQueue()
    sending = threading.Lock()

    def listen() -> None:
        try:
            while True:
                tasks.put(pickle.load(orders))
        finally:
            os._exit(0)

    def send(message: object) -> None:
        try:
            data = cloudpickle.dumps(message)
        except Exception:
            data = pickle.dumps(UNFIT)
        answers.write(data)
        answers.flush()

    def send_report(idle: bool) -> None:
        with sending:
            report = player.report()
            report.printed = printed.take()
            if idle or report.chunks or report.printed or report.warned:
                send((report, idle))

    def keep_reporting() -> None:
        """So that a run which hangs does not take those before it along."""
        while True:
            time.sleep(2 * LONGEST_TURN)
            send_report(idle=False)

    threading.Thread(target=listen, daemon=True).start()
    parcel, filters, on_errors, depth = tasks.get()
    np.seterr(**on_errors)
    sys.setrecursionlimit(depth)
    try:
        player = parcel.open()
    except Exception:
        return send(UNFIT)
    warnings.filters[:] = filters  # type: ignore[index]
    threading.Thread(target=keep_reporting, daemon=True).start()
    while True:
        send_report(idle=True)
        player.play(*tasks.get())
