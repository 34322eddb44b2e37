"""Which named datasets a system may open during a run.

A constrained system may open none, and an unconstrained one none that holds its task's answers.
This prevents accidents, and cannot stop a cheat. The run is described in an environment variable,
so that it holds for the system's threads, its pools of processes and the commands that it starts.
"""

from __future__ import annotations

import os
import pickle
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from walsbench.core.errors import WalsbenchError

if TYPE_CHECKING:
    from walsbench.core.task import Task

DATABASES = {
    "wals": "WALS",
    "grambank": "Grambank",
    "uriel": "URIEL",
    "apics": "APiCS",
    "translations": "walsbench's translations",
}
"""The named datasets that hold features' values, with their titles."""
_ALSO_HOLDS = {
    **{name: {"wals"} for name in ("sigtyp2020", "uriel", "apics")},
    "uriel-gaps": {"uriel", "wals", "grambank"},
}
"""The databases whose values are in the files of another dataset or of a named task."""
_RULE = "walsbench.joining.withholding:holding_answers"
"""It reads every database, so it is found and applied only once a system opens one."""

_RUN = "WALSBENCH_RUN"
"""`_CONSTRAINED`, or else the path of the task, pickled as between any two of our processes."""
_CONSTRAINED = "constrained"
_is_trusted = ContextVar("is_trusted", default=False)
_opened: set[str] = set()


class WithheldError(WalsbenchError):
    """A system asked for a dataset that it may not have."""


@contextmanager
def in_run(task: Task, constrained: bool) -> Iterator[set[str]]:
    """Restrict what is opened meanwhile, and give the names of what this process does open.

    A run that a system starts inside its own is held to the outer one's restrictions.
    """
    if _RUN in os.environ:
        yield set()
        return
    import tempfile

    _opened.clear()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "task.pickle")
        if not constrained:
            path.write_bytes(pickle.dumps(task))
        os.environ[_RUN] = _CONSTRAINED if constrained else str(path)
        try:
            yield _opened
        finally:
            del os.environ[_RUN]


@contextmanager
def trusted() -> Iterator[None]:
    """Lift the restrictions in this thread, for code that leaves out what is withheld by itself."""
    token = _is_trusted.set(True)
    try:
        yield
    finally:
        _is_trusted.reset(token)


def admit(name: str, *, values: bool = True) -> None:
    """Raise unless a dataset may be opened. `values` is whether its features' values are wanted."""
    if not (run := _run()):
        return
    if run == _CONSTRAINED:
        raise undeclared(name)
    held = ({name} & DATABASES.keys()) | _ALSO_HOLDS.get(name, set())
    if values and held and held & _holding_answers(run):
        raise holds_answers(name)
    _opened.add(name)


def withheld(wanted: str) -> frozenset[str]:
    """The databases to leave out of something that draws on them, such as vectors.

    Outside a run there are none. A constrained system is refused what it `wanted`.
    """
    admit(wanted, values=False)
    return _holding_answers(run) if (run := _run()) else frozenset()


def holds_answers(name: str) -> WithheldError:
    return WithheldError(
        f"{name} is withheld during this run, since the task's answers are in it. "
        "`walsbench.with_other_databases(task)` gives the databases that hold none."
    )


def undeclared(name: str) -> WithheldError:
    return WithheldError(
        f"a constrained system may use only the task's files, and this one opened {name}. "
        f'To enter the unconstrained track, declare it: resources = ["{name}"]'
    )


def _run() -> str | None:
    return None if _is_trusted.get() else os.environ.get(_RUN)


@lru_cache(maxsize=1)
def _holding_answers(path: str) -> frozenset[str]:
    return frozenset(pkgutil.resolve_name(_RULE)(pickle.loads(Path(path).read_bytes())))
