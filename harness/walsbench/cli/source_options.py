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
            help="A mark for an unknown value, besides ? and an empty cell. Repeat it for more.",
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
