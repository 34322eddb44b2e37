"""`walsbench split`."""

import logging
from pathlib import Path
from typing import Any

import click

from walsbench.cli.options import format_option, show
from walsbench.cli.source_options import source_options

log = logging.getLogger("walsbench")


@click.command()
@click.option("--out", required=True, type=Path, metavar="DIR", help="The task's folder.")
@click.option("--title", help="What reports call the task.")
@click.option(
    "--hold-out",
    multiple=True,
    metavar="NAME",
    help="A genus or family to hold out. Repeat it for more.  [default: one per macro-area]",
)
@click.option(
    "--level",
    type=click.Choice(["genus", "family"]),
    help="What to hold out.  [default: genus, if there are genera]",
)
@click.option(
    "--radius",
    type=float,
    metavar="KM",
    help="Drop other languages this near to a held-out one.  [default: 1000]",
)
@click.option(
    "--min-features", type=int, help="Keep languages with this many features.  [default: 4]"
)
@click.option(
    "--min-languages", type=int, help="Keep features with this many languages.  [default: 10]"
)
@click.option(
    "--blanking",
    type=(float, float),
    metavar="LOW HIGH",
    help="The share of a test language's cells to ask.  [default: 0.05 0.95]",
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**63 - 1),
    metavar="N",
    help="The random seed.  [default: a secret one, recorded in task.toml]",
)
@source_options
@format_option
def split(source: str, out: Path, format: str, **options: Any) -> None:
    """Make a task from a database, by the 2020 recipe.

    SOURCE is `wals`, a CLDF StructureDataset (its folder or metadata file), a file in the task's
    format, or a table with a row per language (CSV or xlsx). The task.toml of a task that this
    command made gives that task again.
    """
    from walsbench.reports.table import Column, Table
    from walsbench.sources import splitting
    from walsbench.tasks.model import UNKNOWN

    given = {name: value for name, value in options.items() if value != () and value is not False}
    made = splitting.split(source, out, **given)
    task = made.task
    for note in made.notes:
        log.info("%s", note)
    rows = [
        {
            "part": part,
            "languages": int(members.sum()),
            "known": int((task.known[members] != UNKNOWN).sum()),
            "asked": int(task.asked[members].sum()),
        }
        for part in ("train", "dev", "test")
        for members in [task.part == part]
    ]
    held = ", ".join(f"{name} ({task.groups.count(name)})" for name in task.controlled)
    notes = [
        f"Held out, by {task.controlled_by}: {held}." if held else "Held out: nothing.",
        *(f"Dropped {count:,} {what}." for what, count in made.dropped.items() if count),
        f"Give participants {out / splitting.ARCHIVE} alone: the folder has the gold and the seed.",
    ]
    columns = [Column("part"), Column("languages"), Column("known", "known cells")]
    title = f"{task.caption}: {len(task.languages):,} languages, {len(task.features):,} features"
    show(Table(title, [*columns, Column("asked", "asked cells")], rows, notes), format)
