"""The kernel that runs a student's notebook. It sends back what each answer is or does, and knows no right one."""

import ast
import builtins
import contextlib
import json
import os
import pickle
import random
import sys
from pathlib import Path
from typing import Any

import numpy as np

from teachkit import homework
from teachkit.core.values import described
from teachkit.exercises.judging import Miss, judge, one_number
from teachkit.exercises.trials import Trial

ORDERS = "orders.pickle"  # from the teacher's process; only JSON goes the other way
ANSWER = "application/vnd.teachkit.answer"
LONGEST = 10 * 10**6  # characters of JSON for one answer
TAKE = "__teachkit_answer__"


class AnswerCalls(ast.NodeTransformer):
    """Makes `answer("name", ...)` reach us, even if another cell has used the name `answer` for something else."""

    def visit_Call(self, call: ast.Call) -> ast.AST:
        match call:
            case ast.Call(func=ast.Name("answer") as function, args=[ast.Constant(str()), *_]):
                function.id = TAKE
        return self.generic_visit(call)


def observed(trial: Trial | None, answer: object) -> dict[str, str]:
    """`seen` is JSON; without it, `words` say why."""
    seen: list[str] = []

    def observe(given: object) -> None:
        if trial and len(text := json.dumps(trial.observe(given))) > LONGEST:
            raise Miss("its results are too large.")
        seen.append(text if trial else "")

    words = judge(observe, answer, timed=False, strict=False).words
    shown = one_number(answer) if seen and trial and trial.form.kind == "number" else answer
    return {"shown": described(shown), **({"seen": seen[0]} if seen else {"words": words})}


def serve() -> None:
    trials, memory, most_written = pickle.loads(Path(ORDERS).read_bytes())
    Path(ORDERS).unlink()
    _limit(memory, most_written)
    sys.modules.update(debugpy=None, jedi=None)  # type: ignore[call-overload]  # they would double the time to start
    from ipykernel.kernelapp import IPKernelApp

    app: Any = IPKernelApp.instance(capture_fd_output=False)
    app.initialize([*sys.argv[1:], "--HistoryManager.enabled=False", "--InteractiveShell.xmode=Minimal"])
    shell, publish = app.shell, app.shell.display_pub.publish

    def answer(name: object, value: object) -> None:
        publish({ANSWER: {"name": str(name)[:100], **observed(trials.get(str(name)), value)}})

    def ignore(*_: object, **__: object) -> None:
        return None

    setattr(builtins, TAKE, answer)
    shell.ast_transformers.append(AnswerCalls())
    shell.user_ns.update(answer=answer, question=ignore, exit=sys.exit, quit=sys.exit)
    homework.open_handout = lambda *_: (ignore, answer)
    # Nobody reads what the notebook prints or shows, so none of it is made or sent.
    sys.stdout = sys.stderr = Path(os.devnull).open("w", errors="replace")  # noqa: SIM115
    shell.display_pub.publish, shell.display_formatter.format = ignore, lambda *_, **__: ({}, {})
    _repeat_chance(shell)
    app.start()


def _limit(memory: int, most_written: int) -> None:
    """As far as this system can. The teacher's process watches both too."""
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_DATA: memory, resource.RLIMIT_FSIZE: most_written, resource.RLIMIT_CORE: 0}
        for limit, most in limits.items():
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(limit, (most, most))


def _repeat_chance(shell: Any) -> None:
    """A simulation without a seed comes out the same at every marking."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    entropy = random.Random()
    random._urandom = entropy.randbytes  # type: ignore[attr-defined]  # behind NumPy's new generators, and our seeds
    shell.events.register("pre_run_cell", lambda cell: entropy.seed(cell.raw_cell))
