"""`walsbench bundle`."""

import logging
from pathlib import Path

import click

from walsbench.cli.options import echo, force_option

log = logging.getLogger("walsbench")


@click.command()
@click.argument("task")
@click.option(
    "--for",
    "platform",
    required=True,
    type=click.Choice(["codabench", "github", "participants"]),
    help="A Codabench competition, a private repository that publishes the board as a page, "
    "or the participants' package again, with the rules that task.toml now has.",
)
@click.option("--out", required=True, type=Path, help="A folder, or a file that ends in .zip.")
@force_option
def bundle(task: str, platform: str, out: Path, force: bool) -> None:
    """Pack a task for a platform that hosts it.

    TASK is a folder that `split --live-share` made. A platform's bundle holds the gold.
    """
    from walsbench.hosting import bundling

    made = bundling.bundle(task, platform, out, force=force)
    caution = " It holds the gold, so keep it from the participants." * (platform != "participants")
    echo(f"Wrote {made.path}.{caution}\n")
    for note in made.notes:
        log.info("%s", note)
