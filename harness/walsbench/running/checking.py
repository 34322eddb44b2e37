"""`check`: holding a system to the contract, in a process of its own."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from walsbench.core.errors import InputError
from walsbench.plugins.contract import Verdict, chosen_checks, verdict
from walsbench.plugins.contract.fixture import ContractError, Fixture
from walsbench.plugins.registry import SystemLike
from walsbench.running.host import Host
from walsbench.running.supervisor import Worker, WorkerLostError, configure_on, sayer

TIME_LIMIT = 120
"""Seconds for each check. The task is so small that a system which needs more has hung."""


def check(
    system: SystemLike,
    *names: str,
    time_limit: float | None = TIME_LIMIT,
) -> None:
    """Hold a system to the named checks, or to all. The error lists those that it fails.

    A name or a file is checked in a process of its own, with `time_limit` seconds for each check.
    A class or an instance is checked in this process, without a limit.
    """
    if isinstance(system, str | os.PathLike):
        verdicts = check_apart(os.fspath(system), names, time_limit=time_limit)
    else:
        fixture = Fixture(system() if isinstance(system, type) else system)
        verdicts = (verdict(fixture, name) for name in chosen_checks(names))
    if failed := [f"{x.name}: {x.fault}" for x in verdicts if x.fault]:
        raise ContractError("\n".join(failed))


def check_apart(
    source: str,
    names: Sequence[str] = (),
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    time_limit: float | None = TIME_LIMIT,
) -> Iterator[Verdict]:
    """Each check's verdict. One that the system does not come back from is the last."""
    names = chosen_checks(names)
    with Worker(sayer(source), time_limit) as worker:
        try:
            worker.call(Host.find, source, seed)
            configure_on(worker, preset, settings or {})
        except WorkerLostError as error:
            raise InputError(f"as it was loaded, {error}", source) from None
        for name in names:
            try:
                yield worker.call(_verdict, name, seed)
            except WorkerLostError as error:
                yield Verdict(name, str(error))
                return


def _verdict(host: Host, name: str, seed: int) -> Verdict:
    return verdict(_fixture(host, seed), name)


@cache
def _fixture(host: Host, seed: int) -> Fixture:
    """The checks in one worker share their first run and their model."""
    return Fixture(host.system, seed)
