from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from walsbench.cli.options import by_option, echo, force_option, split_option
from walsbench.core.errors import InputError

if TYPE_CHECKING:
    from walsbench.core.task import Task

_FORMATS = ["table", "markdown", "latex", "csv", "json", "html", "pdf", "svg", "png"]


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option(
    "--task",
    "tasks",
    multiple=True,
    metavar="NAME|FOLDER|ZIP",
    help="The task, as for `score`. Repeat it for one table with a column per task.",
)
@split_option
@by_option
@click.option(
    "--baseline",
    multiple=True,
    metavar="NAME",
    help="Test every system against this one only. Repeat it for more.",
)
@click.option(
    "--rename",
    multiple=True,
    metavar="OLD=NEW",
    help="Show a system under another name. Repeat it for more.",
)
@click.option(
    "--entries",
    metavar="FILE",
    help="The organiser's table, with the columns team, file, name, track, role and time.  "
    "[default: entries.csv beside a folder named entries]",
)
@click.option("--live", is_flag=True, help="Score the live share.  [default: if the task has one]")
@click.option(
    "--final",
    is_flag=True,
    help="The task is over: score the final languages, and show more than the ranking. "
    "Before the deadline, this needs --force.",
)
@click.option(
    "--format",
    type=click.Choice(_FORMATS),
    help="By default a table, or what the extension of --out says.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the report to this file, such as report.html or ranking.pdf, and print its path.",
)
@click.option("--caption", metavar="TEXT", help="For a LaTeX table.")
@click.option("--label", metavar="KEY", help="For a LaTeX table.")
@force_option
@click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="For the intervals and tests."
)
def leaderboard(
    paths: tuple[str, ...],
    tasks: tuple[str, ...],
    format: str | None,
    out: Path | None,
    caption: str | None,
    label: str | None,
    **options: Any,
) -> None:
    """Rank submissions, with intervals and paired tests.

    A PATH is a submission, or a zip or folder of them, in which each subfolder is a team's.
    The default is where `run` writes. With several tasks, give a PATH for each, in their order.
    The exit status is 1 if a file failed.
    """
    from walsbench.ranking.request import requests_for
    from walsbench.reports.api import publish

    given: tuple[Any, ...] = paths, tasks
    if not paths:
        given = tuple(zip(*(_own_runs(x, options["split"]) for x in tasks or [None]), strict=True))
    submissions, loaded = given
    requests = requests_for(submissions, loaded, **options)
    text, boards = publish(requests, format, out, caption, label)
    echo(f"{out}\n" if out else text)
    if any(board.failed for board in boards):
        raise SystemExit(1)


def _own_runs(task: str | None, split: str | None) -> tuple[Path, "Task"]:
    """The folder that `run` writes to, and the task."""
    from walsbench.running.saving import default_folder
    from walsbench.tasks.loading import DEFAULT_TASK, load_task

    loaded = load_task(task or DEFAULT_TASK, split)
    if not (folder := default_folder(loaded)).is_dir():
        raise InputError("no such folder. Name the submissions, or make some with `run`", folder)
    return folder, loaded
