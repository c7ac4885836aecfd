"""One run of a student's notebook, by nbclient, in which a cell that fails costs only what depends on it."""

import asyncio
import contextlib
import logging
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

import nbformat
import psutil
import zmq.asyncio
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionComplete, CellExecutionError, DeadKernelError

from teachkit.exercises.trials import Trial
from teachkit.homework import proctor
from teachkit.homework.sandbox import MOST_WRITTEN, Sandbox, family, new_folder

GLANCE = 0.2  # seconds between looks at a cell that is running
GRACE = 3  # seconds for a cell to heed an interruption
WHOLE = 20  # timeouts, for all of a notebook's cells together
MOST_NAMES = 50  # that one cell may give answers under
LONGEST = 500  # characters of a student's text that are kept
QUIET = logging.Logger("kernel", logging.CRITICAL + 1)


class Outcome(TypedDict):
    """Of one cell. Each of the `answers` is as `proctor.observed` gives it."""

    answers: dict[str, dict[str, str]]
    failure: str


class Lost(Exception):
    """The kernel is of no more use. The argument says what its cell did."""


@dataclass(frozen=True)
class Runner:
    trials: dict[str, Trial]
    timeout: float
    sandbox: Sandbox
    stop: threading.Event

    def run(self, cells: Sequence[str]) -> list[Outcome]:
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:  # the only kind that ZeroMQ can use
            runner.get_loop().set_exception_handler(lambda *_: None)  # a cell that we gave up on ends in an error
            return runner.run(self._run(cells))

    async def _run(self, cells: Sequence[str]) -> list[Outcome]:
        """From the top. A cell that loses its kernel is left out, and the others start again in a new one."""
        whole = WHOLE * self.timeout + 60
        end, fatal = time.monotonic() + whole, set()
        outcomes = [Outcome(answers={}, failure=f"was not run, as the notebook took over {whole:g} s") for _ in cells]
        while time.monotonic() < end:
            waiting = [at for at in range(len(cells)) if at not in fatal]
            async with self._kernel() as kernel:
                try:
                    while waiting:
                        for at in waiting:
                            if time.monotonic() < end:
                                outcomes[at] = await kernel.play(cells[at])
                        early = [at for at in waiting if _is_early(outcomes[at])]
                        waiting = early if early != waiting else []
                    break
                except Lost as loss:
                    outcomes[at] = Outcome(answers={}, failure=str(loss))
                    fatal.add(at)
        return outcomes

    @contextlib.asynccontextmanager
    async def _kernel(self) -> AsyncIterator["Kernel"]:
        with new_folder() as folder:
            (folder / proctor.ORDERS).write_bytes(
                pickle.dumps((self.trials, self.sandbox.memory * 10**6, MOST_WRITTEN))
            )
            start = f"import {proctor.__name__} as it; it.serve()"
            manager = Manager(folder, self.sandbox.command(folder, "-c", start, "-f", str(folder / "kernel.json")))
            kernel = Kernel(self, manager, folder)
            try:
                await manager.start_kernel(
                    cwd=folder, env=self.sandbox.environment(folder), independent=bool(self.sandbox.bubblewrap),
                    stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                )  # fmt: skip
                await kernel.async_start_new_kernel_client()
                yield kernel
            finally:
                for process in family(manager.process) if manager.has_kernel else ():
                    with contextlib.suppress(psutil.Error):
                        process.kill()
                for task in asyncio.all_tasks() - {asyncio.current_task()}:
                    task.cancel()
                if kernel.kc:
                    kernel.kc.stop_channels()
                if manager.has_kernel:
                    await manager.shutdown_kernel(now=True)
                manager.context.destroy(linger=0)


def _is_early(outcome: Outcome) -> bool:
    """Whether a cell may only have been moved above the one that defines what it needs."""
    said = [outcome["failure"], *(answer.get("words", "") for answer in outcome["answers"].values())]
    return any("led to NameError" in words for words in said)


class Manager(AsyncKernelManager):
    """Starts `command`, whatever kernels are installed, and talks to it through files in `folder`."""

    def __init__(self, folder: Path, command: list[str]) -> None:
        way = {} if sys.platform == "win32" else {"transport": "ipc", "ip": str(folder / "k")}
        super().__init__(connection_file=str(folder / "kernel.json"), context=zmq.asyncio.Context(), log=QUIET, **way)
        self.context.setsockopt(zmq.MAXMSGSIZE, 2 * proctor.LONGEST)
        self.context.setsockopt(zmq.RECONNECT_IVL, 20)
        # A signal would reach bubblewrap, and not the kernel inside.
        self._spec = KernelSpec(argv=command, interrupt_mode="message" if way else "signal")

    @property
    def kernel_spec(self) -> KernelSpec:
        return self._spec

    @property
    def process(self) -> int:
        return int(self.provisioner.pid)  # type: ignore[union-attr]

    def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
        return list(self._spec.argv)

    def client(self, **options: Any) -> Any:
        return super().client(context=self.context, log=QUIET, **options)


class Kernel(NotebookClient):
    """Keeps the answers that a cell gives, and nothing else of its output."""

    def __init__(self, runner: Runner, manager: Manager, folder: Path) -> None:
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()])
        super().__init__(notebook, manager, log=QUIET, record_timing=False, startup_timeout=120, iopub_timeout=60)
        self.runner, self.manager, self.folder = runner, manager, folder
        self.answers: dict[str, dict[str, str]] = {}

    async def play(self, source: str) -> Outcome:
        runner, cell, failure, self.answers = self.runner, self.nb.cells[0], "", {}
        cell.source, deadline = source, time.monotonic() + runner.timeout
        task = asyncio.ensure_future(self.async_execute_cell(cell, 0))
        while not runner.stop.is_set() and not (await asyncio.wait([task], timeout=GLANCE))[0]:
            if excess := runner.sandbox.excess(self.manager.process, self.folder):
                raise Lost(excess)
            if time.monotonic() > deadline + GRACE:
                raise Lost(failure)
            if time.monotonic() > deadline and not failure:
                failure = f"was stopped after the timeout of {runner.timeout:g} s"
                await self.manager.interrupt_kernel()
        if runner.stop.is_set():
            raise InterruptedError
        try:
            task.result()
        except CellExecutionError as error:
            if "MemoryError" in str(error.ename):  # and what it has taken may still be held
                raise Lost(runner.sandbox.out_of_memory) from None
            failure = failure or f"led to {error.ename}: {error.evalue}"[:LONGEST].removesuffix(": ")
        except DeadKernelError:
            raise Lost(failure or "killed its kernel") from None
        except Exception as error:
            raise Lost(f"garbled its kernel's messages ({type(error).__name__})") from None
        return Outcome(answers=self.answers, failure=failure)

    def process_message(self, msg: dict[str, Any], cell: Any, cell_index: int) -> None:
        match msg["content"]:
            case {"execution_state": "idle"}:
                raise CellExecutionComplete
            case {"data": {proctor.ANSWER: {"name": str(name), "shown": str(shown), **rest}}}:
                answer = {"shown": shown[:LONGEST], "words": str(rest.get("words", ""))[:LONGEST]}
                if name in self.runner.trials and "seen" in rest:
                    self.answers[name] = {"shown": answer["shown"], "seen": str(rest["seen"])}
                elif "seen" not in self.answers.get(name, ()) and len(self.answers) < MOST_NAMES:
                    self.answers[name[:100]] = answer
