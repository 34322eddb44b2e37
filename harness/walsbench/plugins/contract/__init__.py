"""What every system must do, as named checks on a small simulated task."""

from collections.abc import Sequence
from dataclasses import dataclass

from walsbench.core.errors import unknown
from walsbench.plugins.contract import models, systems
from walsbench.plugins.contract.fixture import Fixture, NotApplicableError
from walsbench.plugins.crashes import describe_crash

_CHECKS = {check.__name__: check for check in (*systems.CHECKS, *models.CHECKS)}
CHECKS = {name: check.__doc__ or "" for name, check in _CHECKS.items()}
"""What each check demands, by its name."""


@dataclass(frozen=True)
class Verdict:
    name: str
    fault: str | None = None
    applies: bool = True
    """False for a check of an optional method that the system lacks."""


def chosen_checks(names: Sequence[str]) -> list[str]:
    """These checks, or all if none is named."""
    for name in names:
        if name not in CHECKS:
            raise unknown("check", name, CHECKS)
    return list(names or CHECKS)


def verdict(fixture: Fixture, name: str) -> Verdict:
    try:
        _CHECKS[name](fixture)
    except NotApplicableError:
        return Verdict(name, applies=False)
    except (Exception, SystemExit) as error:
        return Verdict(name, describe_crash(error))
    return Verdict(name)
