"""The `teachkit` command. Each command imports what it needs, so that `--help` answers at once."""

from typing import Any

import click

from teachkit import __version__


class Commands(click.Group):
    """Bad input ends in one line that names the cause, not in a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ValueError, OSError) as error:
            raise click.ClickException(str(error)) from error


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
