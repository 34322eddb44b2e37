"""The options that several commands share, those of plug-ins included."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from walsbench.reports.table import Table

F = TypeVar("F", bound=Callable[..., Any])

task_option = click.option(
    "--task",
    metavar="NAME|FOLDER|ZIP",
    help="sigtyp2020, grambank, uriel-gaps, demo, demo:LANGUAGES, or a task's folder or zip.  "
    "[default: the one that every record names, or sigtyp2020]",
)
split_option = click.option(
    "--split",
    metavar="test|dev|fold-N",
    help="Use blanked dev languages, or a fresh split, in place of the test set.",
)
by_option = click.option(
    "--by",
    type=click.Choice(
        ["group", "genus", "family", "macroarea", "language", "known", "area", "feature", "cell"]
    ),
    help="Break the scores down. `known` is how many features a language showed.",
)
format_option = click.option(
    "--format",
    type=click.Choice(["table", "markdown", "csv", "json"]),
    default="table",
    show_default=True,
    help="How to print the results.",
)
force_option = click.option(
    "--force",
    is_flag=True,
    help="Replace files that walsbench did not write, or that were edited. Never an input.",
)


def settings_options(command: F) -> F:
    """`--preset`, `--set` and `--seed`, passed as `preset`, `settings` (a dict) and `seed`."""
    options = (
        click.option(
            "--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="The random seed."
        ),
        click.option(
            "--set",
            "settings",
            multiple=True,
            metavar="KEY=VALUE",
            callback=key_value_pairs,
            help="Change one setting. `walsbench list` shows them.",
        ),
        click.option("--preset", metavar="NAME", help="Start from these named settings."),
    )
    for option in options:
        command = option(command)
    return command


def show(tables: Table | Sequence[Table], format: str = "table") -> None:
    """Print results to standard output."""
    from walsbench.reports.render import render

    echo(render(tables, format))


def echo(text: str) -> None:
    """Print UTF-8 with its own line ends, whatever the locale."""
    click.echo(text.encode(errors="replace"), nl=False)


def key_value_pairs(
    ctx: click.Context, parameter: click.Parameter, items: Sequence[str]
) -> dict[str, str]:
    """The callback of an option that takes `KEY=VALUE`. No message quotes what may be a secret."""
    pairs: dict[str, str] = {}
    for item in items:
        key, equals, value = item.partition("=")
        if not equals or not re.fullmatch(r"[\w.+ -]+", key):
            raise click.BadParameter(f"write {parameter.metavar}")
        if key.strip() in pairs:
            raise click.BadParameter(f"{key.strip()} is given twice")
        pairs[key.strip()] = value
    return pairs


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
