import enum
import json
import shutil
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from shared import ROOT, Walk, run_cell

from teachkit import models, rules_of
from teachkit.experiments import folder, sweep, sweep_processes
from teachkit.experiments.own_code import OwnCode
from teachkit.experiments.plan import Plan
from teachkit.experiments.sweep_parcel import Parcel
from teachkit.experiments.sweep_runs import RunPlayer
from teachkit.models import DistributionCenter, Monopoly, WhackAMole

CELL = """
import dataclasses, functools
import numpy as np
from teachkit import Model

PAY, PRICES, WEIGHTS, LOG = 1, {"a": [1, 2]}, np.array([1, 2]), []

@functools.cache
def bonus(x, extra=3):
    return round(x, ndigits=1) + extra

@dataclasses.dataclass
class Purse:
    coins: int = 4

class Shop(Model):
    "A shop."
    RENT, SHELVES, visits = 5, [6], 0

    def go(self):
        LOG.append(self.seed)
        type(self).visits += 1
        self.RENT += 1
        self.SHELVES = list(self.SHELVES)
        self.SHELVES.append(1)
        self.x = PAY + PRICES["a"][0] + WEIGHTS[1] + bonus(7) + Purse().coins + self.rent + self.SHELVES[0]

    @property
    def rent(self):
        return sum(self.RENT for _ in range(8))

    def report(self):
        return {"x": self.x}
"""


@pytest.fixture(autouse=True)
def played(monkeypatch):
    """The runs that are played, all of them in this process."""

    def unfit(*_):
        raise sweep_processes.Unfit

    runs, rows = [], RunPlayer._rows
    monkeypatch.setattr(sweep_processes, "reports", unfit)
    monkeypatch.setattr(RunPlayer, "_rows", lambda player, run, seed: runs.append(run) or rows(player, run, seed))
    return runs


def test_an_interrupted_sweep_resumes(tmp_path):
    starts = []

    class Counted(DistributionCenter):
        def setup(self):
            starts.append(self.seed)
            if len(starts) == 20:
                raise KeyboardInterrupt
            super().setup()

    def run(**more):
        return sweep(
            Counted, {"backlog_tolerance": [1, 2]}, 15, **{"ticks": 3, "every_tick": True, "folder": tmp_path} | more
        )

    with pytest.raises(KeyboardInterrupt, match="19 of 30 runs had finished"):
        run()
    with (tmp_path / "runs.jsonl").open("a") as file:
        file.write('{"start":')
    resumed = run()
    assert len(starts) == 30 + 1
    played = len(starts)
    pd.testing.assert_frame_equal(run(), resumed)
    assert len(starts) == played
    pd.testing.assert_frame_equal(run(folder=None, seed=resumed.attrs["seed"]), resumed)
    with pytest.raises(ValueError, match="another sweep, whose ticks is 3 and not 4"):
        run(ticks=4)


def test_every_good_run_is_kept_and_only_the_failed_are_played_again(tmp_path, played):
    class Brittle(Walk):
        def go(self):
            return 1 / (self.seed % 100)

    def run():
        with pytest.warns(UserWarning, match="runs failed"):
            return sweep(Brittle, {"walkers": 1}, 2000, ticks=1, seed=1, folder=tmp_path)

    table = run()
    played.clear()
    pd.testing.assert_frame_equal(run(), table)
    assert played == table.index[table.seed % 100 == 0].tolist() != []


@pytest.mark.parametrize(
    ("sample", "grid", "repetitions", "missing"),
    [
        ("sweep-format-1", {"mole_speed": [1, 2.5], "shortest_visit": range(2)}, 2, []),
        ("sweep-format-1-interrupted", {"mole_speed": np.arange(1, 1.45, 0.1)}, 4, range(3, 20)),
        ("sweep-format-2", [{"mole_speed": 1}, {"mole_speed": 2.5, "shortest_visit": 1}], 2, []),
    ],
)
def test_a_stored_folder_opens_whole_and_resumes(tmp_path, played, sample, grid, repetitions, missing):
    shutil.copytree(ROOT / "tests/samples" / sample, tmp_path, dirs_exist_ok=True)
    expected = pd.read_csv(tmp_path / "table.csv", converters={"mole_speed": float})
    for _ in range(2):
        table = sweep(WhackAMole, grid, repetitions, folder=tmp_path)
        pd.testing.assert_frame_equal(table, expected)
        assert table.mole_speed.tolist() == expected.mole_speed.tolist()
        assert played == list(missing)


def test_a_resumed_table_has_one_kind_of_value_in_a_column(tmp_path):
    class Shares(Walk):
        def report(self):
            return {"mood": enum.Enum("Mood", "UP").UP}

    sweep(Shares, {}, 5, ticks=1, folder=tmp_path)
    (tmp_path / "runs.jsonl").write_text((tmp_path / "runs.jsonl").read_text().splitlines()[0])
    assert sweep(Shares, {}, 5, ticks=1, folder=tmp_path).mood.tolist() == ["Mood.UP"] * 5


@pytest.mark.parametrize("name", models.__all__)
def test_a_copy_of_the_shipped_rules_can_go_to_workers_from_the_first_run(name):
    kind = run_cell(str(rules_of(getattr(models, name))))[f"My{name}"]
    code = OwnCode(kind)
    assert (bool(code.digests), code.writes_outside) == (True, False)
    Parcel(RunPlayer(kind, Plan({}, 1, 1, False), None), code)


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "sweep.json").write_text('{"format": 3, "seed": 1}')
    with pytest.raises(ValueError, match="format 3.*upgrade"):  # noqa: RUF043
        sweep(WhackAMole, folder=tmp_path)


def shop(path, code=CELL, **more):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*setup")  # the advice about lists on a class
        return sweep(run_cell(code)["Shop"], {}, 2, ticks=1, folder=path, **more)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("PAY + PRICES", "PAY - PRICES", "Shop.go"),
        ("= 1, {", "= 1.5, {", "PAY"),
        ("[1, 2]}", "[2, 2]}", "PRICES"),
        ("[1, 2])", "[1, 3])", "WEIGHTS"),
        ("extra=3", "extra=4", "bonus"),
        ("ndigits=1", "digits=1", "bonus"),
        ("int = 4", "int = 5", "Purse.coins"),
        ("= 5, [6]", "= 6, [6]", "Shop.RENT"),
        ("[6]", "[7]", "Shop.SHELVES"),
        ("range(8)", "range(9)", "Shop.rent"),
        ("    def report", "    def done(self):\n        return True\n    def report", "Shop.done"),
    ],
)
def test_changed_code_is_refused_by_name_with_a_way_forward(tmp_path, old, new, named):
    table, changed = shop(tmp_path), CELL.replace(old, new)
    with pytest.raises(ValueError, match=f"other code: .*{named}.* changed.*another folder.*allow_changed_code=True"):
        shop(tmp_path, changed)
    pd.testing.assert_frame_equal(shop(tmp_path, changed, allow_changed_code=True), table)
    pd.testing.assert_frame_equal(shop(tmp_path, changed), table)


def test_comments_layout_other_cells_and_what_runs_write_are_no_change():
    names = run_cell(CELL)
    before = OwnCode(names["Shop"]).digests
    with warnings.catch_warnings(action="ignore"):
        names["Shop"]().run(1)
    retyped = CELL.replace("A shop.", "Mine.").replace("go(self):", 'go(self):\n\n        "Sell."  # all of it')
    retyped = "UNUSED = 1\n" + retyped.replace("bonus(7)", "bonus(\n7\n)")
    assert OwnCode(names["Shop"]).digests == OwnCode(run_cell(retyped)["Shop"]).digests == before


@pytest.mark.parametrize(("above", "inside"), [("import prices", ""), ("", "import prices; ")])
def test_a_change_to_a_module_of_ones_own_is_seen(tmp_path, monkeypatch, above, inside):
    code = f"{above}\nimport teachkit\nclass Shop(teachkit.Model):\n    def go(self): {inside}prices.tea()"
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "prices.py").write_text("TEA = 1\ndef tea(): return TEA")
    try:
        shop(tmp_path / "sweep", code)
        shop(tmp_path / "sweep", code)
        (tmp_path / "prices.py").write_text("TEA = 22\ndef tea(): return TEA")
        del sys.modules["prices"]
        with pytest.raises(ValueError, match=r"(TEA|prices).* changed"):
            shop(tmp_path / "sweep", code)
    finally:
        sys.modules.pop("prices", None)


def test_installed_libraries_are_not_the_users_code():
    code = CELL.replace("dataclasses, ", "click, dataclasses, json, ").replace(
        "LOG.append(self.seed)", "click.echo(json.dumps(1))"
    )
    assert OwnCode(run_cell(code)["Shop"]).modules == {"__main__"}


def test_a_change_to_a_board_file_is_seen(tmp_path):
    board = tmp_path / "board.csv"
    shutil.copy(ROOT / "tests/samples/board-format-1.csv", board)
    arguments = {"grid": {"board": str(board), "games": 1}, "repetitions": 1, "ticks": 1, "folder": tmp_path / "a"}
    sweep(Monopoly, **arguments)
    board.write_bytes(board.read_bytes() + b"\n")
    with pytest.raises(ValueError, match=r"board\.csv changed"):
        sweep(Monopoly, **arguments)


@pytest.mark.parametrize("older", ["teachkit", "Python"])
def test_a_folder_that_cannot_tell_resumes_and_says_so_once(tmp_path, monkeypatch, older):
    table = shop(tmp_path)
    if older == "Python":
        monkeypatch.setattr(folder, "PYTHON", "3.99")
    else:
        about = json.loads((tmp_path / "sweep.json").read_text())
        del about["code"], about["chosen"]
        (tmp_path / "sweep.json").write_text(json.dumps(about | {"format": 1}))
    with pytest.warns(UserWarning, match="cannot be seen"):
        pd.testing.assert_frame_equal(shop(tmp_path), table)
    with pytest.raises(ValueError, match="other code"):
        shop(tmp_path, CELL.replace("[6]", "[7]"))
