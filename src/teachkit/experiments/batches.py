"""Batches: papermill runs a notebook once for each scenario."""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

from teachkit.core.progress import progress_bar
from teachkit.core.spreadsheet import as_csv
from teachkit.experiments import pages
from teachkit.experiments.scenarios import Scenario, notebook_parameters, read_scenarios
from teachkit.experiments.workers import cores

RECORDS = "TEACHKIT_BATCH_RECORDS"  # the folder in which a notebook's kernel leaves its tables
SHOWN = 200  # rows of the results on the index page


def record(table: Any) -> None:
    """Add a DataFrame, or a dict as one row, to the results of the batch that runs this notebook; else do nothing."""
    if folder := os.environ.get(RECORDS):
        one_row = isinstance(table, dict) and all(map(pd.api.types.is_scalar, table.values()))
        table = pd.DataFrame([table] if one_row else table)
        table = table.reset_index(drop=table.index.name is None and pd.api.types.is_integer_dtype(table.index))
        table.to_pickle(Path(folder) / f"{len(list(Path(folder).glob('*.pickle'))):06}.pickle")


def batch(
    notebook: str | os.PathLike[str],
    scenarios: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    overwrite: bool = False,
) -> pd.DataFrame:
    """Run `notebook` for each scenario in a CSV or YAML file, and return a row each: `scenario`, `report`, `failure`.

    `out` gets the executed notebooks, their HTML reports, `index.html`, and in `results.csv` all that they recorded.
    """
    source, folder = Path(notebook).expanduser().resolve(), Path(out).expanduser().resolve()
    plans = read_scenarios(Path(scenarios).expanduser(), _parameters_of(source))
    stems = [f"{number:02}-{_file_name(plan.name)}" for number, plan in enumerate(plans, start=1)]
    names = ["index.html", "results.csv", pages.PLOTLY, *(stem + end for stem in stems for end in (".ipynb", ".html"))]
    for path in (folder / name for name in names):
        if path in (source, Path(scenarios).expanduser().resolve()):
            raise FileExistsError(f"The batch would write over its own input, {path.name}: choose another folder.")
        if os.path.lexists(path) and not overwrite:
            raise FileExistsError(f"{out} already has {path.name}: choose another folder, or ask to overwrite.")
    folder.mkdir(parents=True, exist_ok=True)
    pages.copy_plotly(folder)

    outcomes = []
    with progress_bar(len(plans), "scenarios") as bar:
        pool = ThreadPoolExecutor(cores())
        try:
            for outcome in pool.map(lambda plan, stem: _run(source, plan, folder / f"{stem}.ipynb"), plans, stems):
                outcomes.append(outcome)
                bar.update()
        finally:
            pool.shutdown(cancel_futures=True)

    summary = pd.DataFrame(
        {"scenario": [plan.name for plan in plans], "report": [f"{stem}.html" for stem in stems]}
        | {"failure": [failure for failure, _ in outcomes]}
    )
    tables = [table for _, recorded in outcomes for table in recorded]
    results = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame({"scenario": []})
    (folder / "results.csv").write_bytes(as_csv(results))
    _write(folder / "index.html", _index(source.stem, plans, summary, results))
    return summary


def _parameters_of(path: Path) -> dict[str, Any]:
    import nbformat

    if not path.is_file():
        raise FileNotFoundError(f"There is no notebook {str(path)!r}.")
    try:
        defaults = notebook_parameters(nbformat.reads(path.read_text(encoding="utf-8-sig"), 4))
    except (ValueError, AttributeError, SyntaxError, nbformat.ValidationError) as error:
        raise ValueError(f"{path.name} cannot be read as a notebook with parameters: {str(error)[:100]}") from None
    if not defaults:
        raise ValueError(f"{path.name} has no parameters: give the cell that sets them the tag 'parameters'.")
    return defaults


def _file_name(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.lower())[:40].strip("-") or "scenario"


def _run(source: Path, scenario: Scenario, target: Path) -> tuple[str, list[pd.DataFrame]]:
    """Why it failed, or nothing; and the tables that it recorded, if it got to its end."""
    import nbformat
    import yaml

    target.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        # papermill reads braces in a path as fields to fill in, so it gets paths of our own.
        (Path(scratch) / "in.ipynb").write_text(source.read_text(encoding="utf-8-sig"), encoding="utf-8")
        (Path(scratch) / "parameters.yaml").write_text(yaml.safe_dump(scenario.parameters), encoding="utf-8")
        options = [
            "-f",
            "parameters.yaml",
            "--cwd",
            str(source.parent),
            "--no-progress-bar",
            "-k",
            "python3",
            "-l",
            "python",
        ]
        finished = subprocess.run(
            [sys.executable, "-m", "papermill", "in.ipynb", str(executed := Path(scratch) / "out.ipynb"), *options],
            cwd=scratch, env=os.environ | {RECORDS: scratch, "TEACHKIT_NO_PROGRESS": "1"},
            stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", check=False,
        )  # fmt: skip
        notebook = nbformat.read(executed if executed.exists() else Path(scratch) / "in.ipynb", 4)
        tables = [pd.read_pickle(path) for path in sorted(Path(scratch).glob("*.pickle"))]

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    errors = [f"{each.ename}: {each.evalue}" for each in outputs if each.output_type == "error"]
    failure = [*errors, *finished.stderr.strip().splitlines()[-1:], "It was stopped."][0] if finished.returncode else ""
    pages.drop_widgets(notebook)
    nbformat.write(notebook, target)
    above = f'<p><a href="index.html">All scenarios</a> · <b><bdi>{escape(scenario.name)}</bdi></b></p>'
    _write(target.with_suffix(".html"), pages.notebook_page(notebook, scenario.name, above))
    tables = [table.drop(columns="scenario", errors="ignore") for table in tables]
    for table in tables:
        table.insert(0, "scenario", scenario.name)
    return failure, [] if failure else tables


def _index(title: str, scenarios: list[Scenario], summary: pd.DataFrame, results: pd.DataFrame) -> str:
    rows = []
    for scenario, report, failure in zip(scenarios, summary["report"], summary["failure"], strict=True):
        settings = ", ".join(f"{name} = {value}" for name, value in scenario.parameters.items() if name != "scenario")
        outcome = f'<td class="failed">failed: {escape(failure)}</td>' if failure else "<td>finished</td>"
        rows.append(
            f'<tr><td><a href="{quote(report)}">{escape(scenario.name)}</a></td>'
            f"<td>{escape(settings)}</td>{outcome}</tr>"
        )
    first = f", of which these are the first {SHOWN}" if len(results) > SHOWN else ""
    return pages.page(
        title,
        f"<h1>{escape(title)}</h1><table><tr><th>scenario</th><th>parameters</th><th>outcome</th></tr>"
        f"{''.join(rows)}</table>"
        f'<h2>Results</h2><p><a href="results.csv">results.csv</a> has {len(results):,} rows{first}.</p>'
        f'<div class="output_subarea">{results.head(SHOWN).to_html(index=False)}</div>',
    )


def _write(path: Path, html: str) -> None:
    path.write_text(html, encoding="utf-8", errors="replace")
