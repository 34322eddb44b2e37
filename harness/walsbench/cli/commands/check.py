from typing import Any

import click

from walsbench.cli.options import echo, settings_options


@click.command()
@click.argument("system")
@settings_options
@click.option(
    "--time-limit",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help="For each check; 0 is none.  [default: 120]",
)
def check(system: str, time_limit: float | None, **choices: Any) -> None:
    """Hold a system to the contract, on a small simulated task.

    SYSTEM is a registered name, a .py file or a .toml file.
    """
    from walsbench.core.progress import progress_bar
    from walsbench.plugins.contract import CHECKS
    from walsbench.running.checking import TIME_LIMIT, check_apart

    verdicts, seconds = [], TIME_LIMIT if time_limit is None else time_limit
    with progress_bar(f"Checking {system}") as report:
        for verdict in check_apart(system, time_limit=seconds, **choices):
            verdicts.append(verdict)
            report(len(verdicts), len(CHECKS))
    reported = set[str]()
    for verdict in verdicts:
        if verdict.fault:  # one crash fails many checks, and its traceback is shown once
            fault = verdict.fault.splitlines()[0] if verdict.fault in reported else verdict.fault
            reported.add(verdict.fault)
            echo(f"FAILED  {verdict.name}: {fault}\n".replace("\n", "\n        ").rstrip(" "))
        elif verdict.applies:
            echo(f"ok      {CHECKS[verdict.name]}\n")
    if reported:
        raise SystemExit(1)
