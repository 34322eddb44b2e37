import logging
from typing import Any

import click

from walsbench.cli.options import echo, settings_options, split_option, task_option

_COUNT = click.IntRange(1, 1000)


@click.command()
@click.argument("systems", nargs=-1, metavar="[SYSTEM]...")
@task_option
@click.option("--out", metavar="DIR", help="Where to write.  [default: submissions/<task>]")
@settings_options
@split_option
@click.option("--folds", type=_COUNT, metavar="N", help="Run on N fresh splits of the known cells.")
@click.option("--seeds", type=_COUNT, default=1, metavar="M", help="Run with M seeds.")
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
def run(systems: tuple[str, ...], task: str, **options: Any) -> None:
    """Run systems, write their submissions, and show the leaderboard.

    A SYSTEM is a registered name, a .py file or a .toml file. With none, all registered systems
    run. A preset or setting goes to each system that has it; `--set knn.neighbours=5` to one.
    """
    from walsbench.reports.api import report
    from walsbench.running import api
    from walsbench.scoring.uploads import submissions_in
    from walsbench.tasks.loading import load_task

    runs = api.run(systems, task, **options)
    fresh = {x.path for x in runs if x.path and x.status in ("done", "kept")}
    stale = {x.path for x in runs} - fresh
    folders = sorted({path.parent for path in fresh})
    files = [
        file for folder in folders for file in submissions_in(folder, "*") if file not in stale
    ]
    if files:
        loaded = load_task(task, options["split"])
        if loaded.gold is None and not options["folds"]:
            logging.getLogger("walsbench").info(
                "%s has no gold, so nothing is scored.", loaded.name
            )
        else:
            echo(report(files, loaded, by="feature"))
    if any(x.status == "failed" for x in runs):
        raise SystemExit(1)
