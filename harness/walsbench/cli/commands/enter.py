"""`walsbench enter`."""

from typing import Any

import click

from walsbench.cli.options import echo


@click.command()
@click.argument("file")
@click.option("--task", required=True, metavar="FOLDER", help="The task, with its rules.")
@click.option("--team", required=True, help="Who sent the file.")
@click.option("--name", default="", help="What the board shows in place of TEAM/FILE.")
@click.option(
    "--track",
    default="",
    metavar="constrained|unconstrained",
    help="[default: as its record or its name says]",
)
@click.option("--contrastive", is_flag=True, help="Show it for comparison, and do not rank it.")
@click.option("--time", help="When it came, such as '2030-06-20 17:40+02:00'.  [default: now]")
@click.option(
    "--out", default="entries", metavar="DIR", show_default=True, help="The folder of entries."
)
@click.option("--entries", metavar="FILE", help="The table of entries.  [default: DIR.csv]")
def enter(**options: Any) -> None:
    """Check a team's file, store it, and note when it came.

    FILE is a submission, or a zip of one. It is copied with its record and probabilities, under a
    name that no earlier entry has. A file that cannot be scored is not stored, and the exit status
    is then 1.
    """
    from walsbench.hosting import entering

    receipt = entering.enter(**options)
    fate = "It is ranked" if receipt.status == "ranked" else f"It is not ranked: {receipt.reason}"
    echo(f"Entered {receipt.name} at {receipt.time.isoformat(' ')}, as {receipt.path}. {fate}.\n")
