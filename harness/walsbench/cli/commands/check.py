import sys
from contextlib import redirect_stdout

import click

from walsbench.cli.options import echo, settings_options


@click.command()
@click.argument("system")
@settings_options
def check(system: str, preset: str | None, settings: dict[str, str], seed: int) -> None:
    """Hold a system to the contract, on a small simulated task.

    SYSTEM is a registered name, a .py file or a .toml file.
    """
    from walsbench.plugins.contract import CHECKS, run_checks
    from walsbench.plugins.registry import find
    from walsbench.plugins.settings import configure
    from walsbench.progress import progress_bar

    faults: dict[str, str | None] = {}
    with redirect_stdout(sys.stderr), progress_bar(f"Checking {system}") as report:
        for name, fault in run_checks(configure(find(system), preset, **settings), seed=seed):
            faults[name] = fault
            report(len(faults), len(CHECKS))
    for name, fault in faults.items():
        echo(f"FAILED  {name}: {fault}\n" if fault else f"ok      {CHECKS[name]}\n")
    if any(faults.values()):
        raise SystemExit(1)
