"""What the commands that read a database share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])


def source_options(command: F) -> F:
    """`SOURCE`, and the keywords of `read_source`."""
    options = (
        click.argument("source"),
        click.option(
            "--ignore",
            multiple=True,
            metavar="COLUMN",
            help="Leave out this column or feature. Repeat it for more.",
        ),
        click.option(
            "--unknown",
            multiple=True,
            metavar="MARK",
            help="A mark for a gap, besides ? and an empty cell. Repeat it for more.",
        ),
        click.option(
            "--value",
            multiple=True,
            metavar="MARK",
            help="A value that only looks like a gap. Both options also take FEATURE=MARK.",
        ),
        click.option(
            "--exact",
            is_flag=True,
            help="Keep apart spellings that differ in case, spacing or number format.",
        ),
        click.option(
            "--layout",
            type=click.Choice(["wide", "long", "transposed"]),
            help="A row per language, per value or per feature.  [default: as the table shows]",
        ),
        click.option(
            "--column",
            multiple=True,
            metavar="ROLE=HEADING",
            help="What a column holds, such as language=Doculect or feature=Cases. "
            "Repeat it for more.",
        ),
        click.option("--sheet", metavar="NAME", help="The xlsx sheet.  [default: the largest]"),
        click.option(
            "--from-wals",
            is_flag=True,
            help="Take missing genealogy and coordinates from WALS, by Glottocode.",
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command
