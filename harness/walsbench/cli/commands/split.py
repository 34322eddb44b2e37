"""`walsbench split`."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from walsbench.cli.options import force_option, format_option, show, source_options

if TYPE_CHECKING:
    from walsbench.tasks.hosted import HostedTask

log = logging.getLogger("walsbench")


@click.command()
@click.option("--out", required=True, type=Path, metavar="DIR", help="The task's folder.")
@click.option("--title", help="What reports call the task.")
@click.option(
    "--hold-out",
    multiple=True,
    metavar="NAME",
    help="A group to hold out. Repeat it for more.  [default: one per macro-area]",
)
@click.option(
    "--level",
    metavar="COLUMN",
    help="What groups the languages: genus, family, macroarea, or a column of the source such as "
    "a region.  [default: genus, or else family]",
)
@click.option(
    "--test-share",
    type=float,
    metavar="SHARE",
    help="The share of the languages to test on.  [default: 0.25 if there are under 1,000]",
)
@click.option(
    "--dev-share",
    type=float,
    metavar="SHARE",
    help="The share of the languages for dev.  [default: 0.1 if there are under 1,000]",
)
@click.option(
    "--live-share",
    type=float,
    metavar="SHARE",
    help="Set this secret share of the test languages aside for `leaderboard --live`.",
)
@click.option(
    "--radius",
    type=float,
    metavar="KM",
    help="Drop other languages this near to a held-out one.  [default: 1000, or less if that "
    "leaves too few]",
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
@click.option(
    "--deadline", metavar="TIME", help="With its zone, such as 2030-06-30T23:59:59-12:00."
)
@click.option("--limit", type=int, metavar="N", help="The most entries that a team may make.")
@click.option(
    "--counts",
    type=click.Choice(["last", "best"]),
    help="Which of a team's entries is ranked.  [default: all]",
)
@source_options
@force_option
@format_option
def split(source: str, out: Path, format: str, **options: Any) -> None:
    """Make a task from a database, by the 2020 recipe.

    SOURCE is `wals`, `grambank`, `uriel`, `apics`, a CLDF StructureDataset (its folder or metadata
    file), a file in the task's format, or a table (CSV or xlsx). The task.toml of a task that this
    command made gives that task again.
    """
    from walsbench.hosting import splitting
    from walsbench.hosting.package import ARCHIVE
    from walsbench.reports.table import Column, Table

    given = {name: value for name, value in options.items() if value != () and value is not False}
    made = splitting.split(source, out, **given)
    task = made.task
    for note in made.notes:
        log.info("%s", note)
    held = ", ".join(f"{name} ({task.groups.count(name)})" for name in task.controlled)
    level = options["level"] or task.controlled_by
    notes = [
        f"Held out, by {level}: {held}." if held else "Held out: nothing.",
        *(f"Dropped {what}: {count:,}." for what, count in made.dropped.items() if count),
        f"Two systems must differ by about {made.margin:.3f} in macro accuracy to be told apart.",
        f"Give participants {out / ARCHIVE} alone: the folder has the gold and the seed.",
    ]
    columns = [Column("part"), Column("languages"), Column("known", "known cells")]
    title = f"{task.caption}: {len(task.languages):,} languages, {len(task.features):,} features"
    show(Table(title, [*columns, Column("asked", "asked cells")], _sizes(task), notes), format)
    for warning in made.warnings:
        log.warning("%s", warning)


def _sizes(task: HostedTask) -> list[dict[str, Any]]:
    from walsbench.core.task import UNKNOWN

    parts = {part: task.part == part for part in ("train", "dev", "test")}
    if task.live:
        final = task.scored.any(axis=1)
        parts |= {"test: live": parts.pop("test") & ~final, "test: final": final}
    return [
        {
            "part": part,
            "languages": int(members.sum()),
            "known": int((task.known[members] != UNKNOWN).sum()),
            "asked": int(task.asked[members].sum()),
        }
        for part, members in parts.items()
    ]
