from pathlib import Path

import click

from walsbench.cli.options import by_option, echo, split_option, task_option
from walsbench.errors import InputError, UsageError


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@task_option
@split_option
@by_option
@click.option("--baseline", metavar="NAME", help="Test every system against this one only.")
@click.option(
    "--format",
    type=click.Choice(["table", "markdown", "latex", "csv", "json", "html"]),
    help="By default a table, or what the extension of --out says.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the report to this file, such as report.html, and print its path.",
)
@click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="For the intervals and tests."
)
def leaderboard(
    paths: tuple[str, ...],
    task: str,
    split: str | None,
    by: str | None,
    baseline: str | None,
    format: str | None,
    out: Path | None,
    seed: int,
) -> None:
    """Rank submissions, with intervals and paired tests.

    A PATH is a submission or a folder of them. The default is where `run` writes.
    The exit status is 1 if a file could not be ranked.
    """
    from walsbench.reports.api import FORMATS, publish
    from walsbench.running.layout import default_folder
    from walsbench.tasks.loading import load_task

    if not (format := format or (FORMATS.get(out.suffix.lower()) if out else "table")):
        raise UsageError(f"Give --format, or end --out in one of {', '.join(FORMATS)}.")
    loaded = load_task(task, split)
    folder = default_folder(loaded)
    if not paths and not folder.is_dir():
        raise InputError("no such folder. Name the submissions, or make some with `run`", folder)
    text, board = publish(paths or folder, loaded, format, by, baseline, seed, out)
    echo(f"{out}\n" if out else text)
    if board.failed:
        raise SystemExit(1)
