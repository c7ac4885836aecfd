"""What a student's code can reach. It aims only at a file and a loopback server that the test sets up."""

import json
import shutil
import socket
import threading
import warnings

import pytest
from class_work import KEY, Course

from harness.handouts import hand_in
from teachkit.exercises.trials import Form, Trial
from teachkit.homework import sandbox
from teachkit.homework.kernels import Runner

pytestmark = pytest.mark.slow
TEXT = Trial(Form("choice"))


@pytest.fixture(scope="module")
def bubblewrap():
    with warnings.catch_warnings(record=True, action="always") as said:
        found = sandbox.find_sandbox(800, [])
    if not found.bubblewrap:
        pytest.skip(str(said[0].message))
    return found.bubblewrap


def run(box, *cells):
    """For each cell, the text that it answered, or else its failure."""
    outcomes = Runner({"a": TEXT}, 60, box, threading.Event()).run(cells)
    return [each["failure"] or json.loads(each["answers"].get("a", {}).get("seen", '""')) for each in outcomes]


def test_bubblewrap_hides_the_teachers_files_and_the_network(bubblewrap, tmp_path, monkeypatch):
    library = tmp_path / "site-packages"
    for path in (tmp_path / "week3.py", library / "course" / "week3.py", library / "open.txt"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("read")
    libraries = [*sandbox._libraries(), library]
    monkeypatch.setattr(sandbox, "_libraries", lambda: libraries)
    with socket.create_server(("127.0.0.1", 0)) as server:
        cells = [
            *(
                f"answer('a', open({str(path)!r}).read())"
                for path in (tmp_path / "week3.py", library / "course/week3.py")
            ),
            f"import socket; socket.create_connection({server.getsockname()}, 5); answer('a', 'connected')",
            f"open({str(library / 'new.txt')!r}, 'w'); answer('a', 'written')",
            f"answer('a', open({str(library / 'open.txt')!r}).read())",
        ]
        inside = run(sandbox.Sandbox(800, bubblewrap, [library / "course"]), *cells)
        assert run(sandbox.Sandbox(800), *cells) == ["read", "read", "connected", "written", "read"]
    errors = ["FileNotFoundError", "FileNotFoundError", "ConnectionRefusedError", "OSError"]
    assert [each.partition(":")[0] for each in inside] == [*(f"led to {error}" for error in errors), "read"]


def test_without_bubblewrap_there_is_a_warning_and_the_kernel_still_holds_no_secret(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    monkeypatch.setenv("HOMEWORK_KEY", KEY)
    course = Course(tmp_path, ["s1"])
    search = f"""import gc, os
seen = {{id(each): each for holder in gc.get_objects() for each in gc.get_referents(holder)}}.values()
assert not any(type(each) is str and {KEY[::-1]!r} in each[::-1] for each in [*seen, *os.environ.values()])
assert not any(type(each).__name__ in ("Homework", "Question", "Variant") for each in seen)
assert sorted(name for name in os.listdir() if not name.startswith("k")) == ["tmp"]
{course.solutions("s1")["share"]}"""
    hand_in(tmp_path / "in/1.ipynb", course.solved("s1", share=search))
    assert "students' code runs with your rights" in course.grade().output
    assert (course.gradebook["s1"]["total"], course.gradebook["s1"]["note"]) == ("7.5", "")


def test_a_bubblewrap_that_is_refused_and_another_system_get_plain_words(tmp_path, monkeypatch):
    (refusing := tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1")
    refusing.chmod(0o700)
    monkeypatch.setattr(shutil, "which", lambda _: str(refusing))
    with pytest.warns(UserWarning, match=r"does not work here \(bwrap: No permissions\)"):
        assert sandbox.find_sandbox(800, []).bubblewrap is None
    monkeypatch.setattr(shutil, "which", lambda _: None)
    monkeypatch.setattr("sys.platform", "darwin")
    with pytest.warns(UserWarning, match="for Linux only|for a moment") as said:
        sandbox.find_sandbox(800, [])
    assert len(said) == 2


def test_the_watch_holds_the_limits_where_the_system_does_not(caplog):
    child = "import subprocess, sys\nhog = 'import time; x = bytes([1]) * 200_000_000; time.sleep(50)'\n"
    child += "[each.wait() for each in [subprocess.Popen([sys.executable, '-c', hog]) for _ in range(2)]]"
    files = "import time\nfor name in 'abc': open(name, 'wb').write(bytes(40_000_000))\ntime.sleep(50)"
    assert run(sandbox.Sandbox(400), child, files, "answer('a', 'alive')") == [
        "needed more than 400 MB of memory", "wrote over 100 MB or 5,000 files", "alive",
    ]  # fmt: skip
    assert not caplog.text


def test_chance_without_a_seed_is_the_same_at_every_marking():
    cell = """import random, numpy as np
from teachkit.models import Mousetrap
answer("a", str([random.random(), np.random.rand(), hash("a"), *(Mousetrap().seed for _ in "ab"),
                 *(np.random.default_rng().random() for _ in "ab")]))"""
    (first,), (_, second) = run(sandbox.Sandbox(800), cell), run(sandbox.Sandbox(800), "added = 1", cell)
    assert first == second
    assert len(set(json.loads(first))) == 7
