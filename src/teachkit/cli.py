"""The `teachkit` command. Each command imports what it needs, so that `--help` answers at once."""

import contextlib
import math
import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from teachkit import __version__


class Commands(click.Group):
    """Bad input ends in one line that names the cause, not in a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as interruption:
            for note in getattr(interruption, "__notes__", ()):
                click.echo(f"\n{note}", err=True, nl=False)
            raise
        except BrokenPipeError:
            raise
        except (ValueError, OSError) as error:
            raise click.ClickException(str(error)) from error


@contextlib.contextmanager
def _plain_warnings() -> Iterator[None]:
    """Each as it comes, as a sentence."""
    with warnings.catch_warnings(action="default", category=UserWarning):
        warnings.showwarning = lambda message, *_: click.echo(message, err=True)
        yield


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="teachkit")
def main() -> None:
    """Jupyter lessons that teach simulation."""


@main.command()
@click.argument("url")
@click.option("--students", default=120, show_default=True, help="A tenth stay idle, and a tenth keep dropping out.")
@click.option("--rounds", default=5, show_default=True, help="They leave after this many rounds,")
@click.option("--seconds", default=180.0, show_default=True, help="or after this long.")
def rehearse(url: str, students: int, rounds: int, seconds: float) -> None:
    """Fill the classroom at URL with simulated students."""
    from teachkit import classroom

    click.echo("Rehearsing. Press Go in the teacher's panel; Ctrl+C ends early.", err=True)
    report = classroom.rehearse(url, students, rounds=rounds, seconds=seconds)
    click.echo(report)
    if report.joined < report.students or report.wrong_scores:
        raise SystemExit(1)


@main.command()
@click.argument("model")
@click.argument("settings", nargs=-1)
@click.option("--repetitions", "-r", default=100, show_default=True, help="Runs for each combination of values.")
@click.option("--ticks", type=int, help="The longest that a run goes on. A model without an end needs it.")
@click.option("--seed", type=int, help="Repeats the whole sweep.")
@click.option("--every-tick", is_flag=True, help="A row for each tick, not only the last.")
@click.option("--folder", type=click.Path(file_okay=False), help="Keep results here, and resume from them.")
@click.option("--allow-changed-code", is_flag=True, help="Resume although the model's code has changed.")
@click.option("--timeout", default=math.inf, metavar="SECONDS", help="A run that takes longer fails.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")
@click.option(
    "--out", "-o", type=click.Path(dir_okay=False, path_type=Path), help="The CSV file; else standard output."
)
@click.option("--overwrite", is_flag=True, help="Replace that file if it exists.")
def sweep(
    model: str, settings: tuple[str, ...], scheduler: str | None, out: Path | None, overwrite: bool, **options: Any
) -> None:
    """Run MODEL with every combination of SETTINGS, and write CSV.

    MODEL is a name such as whack-a-mole, or file.py:Class. Each setting is in one of these forms:

    \b
      mole-speed=1,2,7
      '["mole-speed" 1 2 7]'
      '["mole-speed" [1 0.5 10]]'    start, step and end
    """
    from teachkit import experiments
    from teachkit.core.writing_tables import as_csv
    from teachkit.experiments import naming, workers
    from teachkit.experiments.sweep_arguments import read_settings

    with contextlib.redirect_stdout(sys.stderr):  # what a model prints is no part of the CSV
        kind, grid = naming.find_model(model), {}
    for name, values in (setting for text in settings for setting in read_settings(text)):
        if name in grid:
            raise ValueError(f"The sweep names {name} twice.")
        grid[name] = values
    if out and out.exists() and not overwrite:
        raise FileExistsError(f"{out} exists: choose another file, or add --overwrite.")
    if out and not os.access(out.resolve().parent, os.W_OK):
        raise OSError(f"{out} cannot be written: its folder is missing or read-only.")
    with workers.cluster(scheduler) as executor, _plain_warnings(), contextlib.redirect_stdout(sys.stderr):
        table = experiments.sweep(kind, grid, executor=executor, **options)
    (out.write_bytes if out else sys.stdout.buffer.write)(as_csv(table))
    click.echo(f"{table['run'].nunique():,} runs; --seed {table.attrs['seed']} repeats them.", err=True)
    if table.attrs["failures"]:
        raise SystemExit(1)


@main.command()
@click.argument("notebook")
@click.argument("scenarios")
@click.option("--out", "-o", required=True, metavar="DIR", help="For the notebooks, reports and results.")
@click.option("--overwrite", is_flag=True, help="Replace files of the same names in DIR.")
@click.option("--resume", is_flag=True, help="Keep the finished scenarios in DIR; run the failed, changed and new.")
@click.option("--timeout", type=float, metavar="SECONDS", help="A scenario that takes longer fails.")
def batch(notebook: str, scenarios: str, out: str, **options: Any) -> None:
    """Run NOTEBOOK once for each scenario in a CSV or YAML file. After an interruption, the same command goes on."""
    from teachkit import experiments

    with _plain_warnings():
        summary = experiments.batch(notebook, scenarios, out, **options)
    failed = summary[summary["failure"] != ""]
    for name, failure in zip(failed["scenario"], failed["failure"], strict=True):
        click.echo(f"Scenario {name!r} failed: {failure}", err=True)
    click.echo(f"{len(summary) - len(failed)} of {len(summary)} scenarios finished. Open {Path(out) / 'index.html'}")
    if len(failed):
        raise SystemExit(1)


@main.group()
def homework() -> None:
    """Give each student other numbers in one notebook, and mark what comes back."""


FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
id_column = click.option("--id-column", metavar="HEADING", help="The roster's column of ids, if it is not found.")


@homework.command()
@click.argument("topic")
def sample(topic: str) -> None:
    """Write a sample homework to this folder, with a key of its own.

    TOPIC is monopoly, discrete_events, minority_game, class_games, cooperation or toolkit.
    """
    from teachkit.homework.samples import copy_sample

    click.echo(f"Wrote {copy_sample(topic, Path())}. The samples' solutions are public: for marks that count, edit it.")


@homework.command()
@click.argument("file", type=FILE)
@click.argument("roster", type=FILE)
@click.option("--out", "-o", type=FOLDER, default="handout", show_default=True, help="For the notebook.")
@id_column
@click.option("--overwrite", is_flag=True, help="Replace a handout that has other questions.")
def assign(file: Path, roster: Path, out: Path, id_column: str | None, overwrite: bool) -> None:
    """Write one notebook, in which everyone on the ROSTER finds their own variant of the homework in FILE."""
    from teachkit.homework import assigning
    from teachkit.homework.roster import read_roster
    from teachkit.homework.teachers_file import load

    with _plain_warnings():
        (name, questions), students = load(file), read_roster(roster, id_column)
        path = assigning.assign(name, questions, students, out, overwrite=overwrite)
    heading, example = students.header[students.id_column], students.spelt(next(iter(students.rows)))
    click.echo(
        f"Post {path}. It has questions for {len(students.rows)} ids from the column {heading}, such as {example}."
    )
    click.echo(f"Questions and points: {', '.join(f'{each.name} {each.points:g}' for each in questions.values())}.")


@homework.command()
@click.argument("file", type=FILE)
@click.argument("submissions", type=click.Path(path_type=Path))
@click.option("--roster", required=True, type=FILE, help="A CSV file with a row for each student.")
@click.option("--out", "-o", type=FOLDER, default="marks", show_default=True, help="For the gradebook and feedback.")
@id_column
@click.option("--timeout", default=30.0, show_default=True, metavar="SECONDS", help="For each cell.")
@click.option(
    "--memory", type=click.IntRange(300), default=800, show_default=True, metavar="MB", help="For a notebook."
)
@click.option("--allow-changed-questions", is_flag=True, help="Mark although the handout had other words.")
def grade(file: Path, submissions: Path, roster: Path, out: Path, **options: Any) -> None:
    """Mark a folder or zip of SUBMISSIONS to the homework in FILE. After an interruption, the same command goes on."""
    from teachkit.homework import grading

    with _plain_warnings():
        table = grading.grade(file, submissions, roster, out, **options)
    marked, noted = ((table[column] != "").sum() for column in ("total", "note"))
    click.echo(
        f"{out / 'gradebook.csv'} has {len(table)} rows: {marked} with a total, and {noted} with a note to read."
    )
    click.echo(f"The students' pages are in {out / 'feedback'}.")
    if table.attrs["unmarked"]:
        raise ValueError(table.attrs["unmarked"])


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="[DIR] [JUPYTERLAB OPTIONS]", nargs=-1, type=click.UNPROCESSED)
def lab(arguments: tuple[str, ...]) -> None:
    """Copy the lessons to DIR (teachkit-lessons) and open JupyterLab. No file that is already there is touched."""
    from teachkit.launch import lessons, servers

    named = bool(arguments) and not arguments[0].startswith("-")
    folder = Path(arguments[0] if named else "teachkit-lessons").expanduser().resolve()
    copied, kept = lessons.copy_to(folder)
    click.echo(f"{folder}: {copied} files copied, {kept} of yours kept.")
    options = [f"--notebook-dir={folder}", *arguments[named:]]
    if not any("default_url" in option for option in options):  # so that the printed address leads there too
        options.append("--LabApp.default_url=/lab/tree/start_here.ipynb")
    servers.become("jupyterlab", *options)


@main.command()
@click.argument("model")
@click.argument("settings", nargs=-1)
@click.option("--port", default=8866, show_default=True, help="On this computer only.")
@click.option("--no-browser", is_flag=True, help="Print the address, and open nothing.")
def present(model: str, settings: tuple[str, ...], port: int, no_browser: bool) -> None:
    """Show one panel alone, full width and in large type.

    MODEL is a panel such as whack-a-mole or classroom, or file.py:Class. SETTINGS are as in mole-speed=5; the
    classroom also takes game (a model or file.py:Class), folder, deadline, host, port, seats and class_list.
    To ask the class, add predict=NAME to a model, or give poll as MODEL, with question="..." and options=a,b,c.
    """
    from teachkit.launch import lecture

    lecture.present(model, settings, port, open_browser=not no_browser)


@main.command()
@click.argument("out", type=click.Path(path_type=Path))
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--title", default="", help="For the front page; else the name of FOLDER.")
@click.option(
    "--pyodide",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Bundle this distribution of Pyodide, so that students fetch nothing from its CDN.",
)
def site(out: Path, folder: Path | None, **options: Any) -> None:
    """Write static files to OUT, from which students run the lessons, or the notebooks in FOLDER, in their browsers."""
    from teachkit.launch.site.building import build

    course = build(out, folder, **options)
    if folder and course.files:
        click.echo(f"Published beside the notebooks: {', '.join(course.files)}")
    for words in (*course.left_out, *course.problems):
        click.echo(words, err=True)
    click.echo(
        f"Notebooks on the site: {len(course.notebooks)}. To try it: python -m http.server -b 127.0.0.1 -d {out}"
    )
    if folder and course.problems:
        raise SystemExit(1)


@main.command()
def doctor() -> None:
    """Look for the usual causes of a blank panel, and say how to mend them."""
    from teachkit.launch.doctor import examine

    findings = list(examine())
    for what, cure in findings:
        click.echo(f"PROBLEM  {what}\n         {cure}" if cure else f"ok       {what}")
    if any(cure for _, cure in findings):
        raise SystemExit(1)
    click.echo("If a panel is still blank, restart JupyterLab, reload the page and run the cell again.")
