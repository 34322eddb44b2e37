from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

import click

from walsbench.cli.options import (
    echo,
    force_option,
    key_value_pairs,
    settings_options,
    split_option,
    task_option,
)
from walsbench.core.errors import WalsbenchError

if TYPE_CHECKING:
    from walsbench.running.run import Run

log = logging.getLogger("walsbench")
_COUNT = click.IntRange(1, 1000)


def _grid(
    ctx: click.Context, parameter: click.Parameter, items: Sequence[str]
) -> dict[str, list[str]]:
    """The values are a row of CSV, so one that has commas of its own goes in double quotes."""
    import csv

    rows = key_value_pairs(ctx, parameter, items)
    parsed = {key: next(csv.reader([row], skipinitialspace=True)) for key, row in rows.items()}
    return {key: [value.strip() for value in row if value] for key, row in parsed.items()}


@click.command()
@click.argument("systems", nargs=-1, metavar="[SYSTEM]...")
@task_option
@click.option("--out", metavar="DIR", help="Where to write.  [default: submissions/<task>]")
@settings_options
@click.option(
    "--grid",
    multiple=True,
    metavar="KEY=A,B",
    callback=_grid,
    help="Run with each of these values. Repeat it to run every combination.",
)
@split_option
@click.option("--folds", type=_COUNT, metavar="N", help="Run on N fresh splits of the known cells.")
@click.option("--seeds", type=_COUNT, default=1, metavar="M", help="Run with M seeds.")
@click.option(
    "--limit", type=click.IntRange(1), metavar="N", help="Answer a sample of N cells, as a trial."
)
@click.option(
    "--anonymise",
    is_flag=True,
    help="Hide which language is which, to tell prediction from memory.",
)
@click.option("--jobs", type=_COUNT, default=1, metavar="N", help="Run N processes at a time.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option(
    "--time-limit",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help="For each run; 0 is none.  [default: the system's own, mostly 1800]",
)
@click.option(
    "--resume", is_flag=True, help="Keep finished runs of the same code, settings and data."
)
@click.option(
    "--debug", is_flag=True, help="Run in this process, and open the debugger on a crash."
)
@force_option
def run(systems: tuple[str, ...], task: str | None, **options: Any) -> None:
    """Run systems, write their submissions, and show the leaderboard.

    A SYSTEM is a registered name, a .py file or a .toml file. With none, all registered systems
    run. A preset or setting goes to each system that has it; `--set knn.neighbours=5` to one.
    """
    from walsbench.running import api
    from walsbench.tasks.loading import DEFAULT_TASK

    with _debugger_on_crash() if options["debug"] else nullcontext():
        runs = api.run(systems, task or DEFAULT_TASK, **options)
    _show_board(runs, has_own_gold=bool(options["folds"]))
    if any(x.status == "failed" for x in runs):
        raise SystemExit(1)


def _show_board(runs: Sequence[Run], has_own_gold: bool) -> None:
    """Rank all that is in the runs' folders, less the older files of those that did not finish."""
    from walsbench.entries.finding import submissions_in
    from walsbench.reports.api import summary

    fresh = {x.path for x in runs if x.path and x.status in ("done", "kept")}
    if not fresh or (task := runs[0].task) is None:
        return
    if task.gold is None and not has_own_gold:
        log.info("%s has no gold, so nothing is scored.", task.name)
        return
    stale = {x.path for x in runs} - fresh
    folders = sorted({path.parent for path in fresh})
    files = [file for folder in folders for file in submissions_in(folder, "*")]
    echo(summary([file for file in files if file not in stale], task))


@contextmanager
def _debugger_on_crash() -> Iterator[None]:
    import bdb
    import pdb

    from walsbench.plugins.crashes import describe_crash

    try:
        yield
    except WalsbenchError:
        raise
    except bdb.BdbQuit:
        raise SystemExit(1) from None
    except Exception as error:
        log.error("%s", describe_crash(error))
        pdb.post_mortem(error.__traceback__)
        raise SystemExit(1) from None
