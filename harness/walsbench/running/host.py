"""A system in the process where its code runs: this one, or a worker."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from walsbench.core.errors import UsageError, WalsbenchError
from walsbench.core.progress import Report
from walsbench.core.task import Task
from walsbench.datasets.access import in_run, undeclared
from walsbench.plugins.calling import SkipError
from walsbench.plugins.crashes import describe_crash
from walsbench.plugins.declaration import Declaration, declare
from walsbench.plugins.registry import SystemLike, configured, find
from walsbench.plugins.settings import secret_values, setting_types
from walsbench.plugins.system import System, name_of, resources_of

P = ParamSpec("P")
T = TypeVar("T")


class SystemOptions(NamedTuple):
    """What can be chosen of a system."""

    name: str
    settings: list[str]
    presets: list[str]


class Host:
    """Holds one system, which is first found, then configured, and then called.

    With `debug`, a system's own exception is raised as it is, for a debugger to look at.
    """

    system: System
    start: float
    """When the loading of the system began."""

    def __init__(self, debug: bool = False) -> None:
        self.progress: Report = lambda done, total: None
        self._debug = debug
        self._task: Task | None = None
        self._opened: set[str] = set()

    def find(self, source: SystemLike, seed: int = 0, task: Task | None = None) -> SystemOptions:
        """`task` is the one that it is loaded to run on, if any."""
        self.start, self._task = time.perf_counter(), task
        with self._loading():
            self._source, self._class = source, find(source, seed)
        cls = self._class
        return SystemOptions(name_of(cls), list(setting_types(cls)), list(cls.presets))

    def secrets(self, preset: str | None, settings: Mapping[str, Any]) -> list[str]:
        return secret_values(self._class, preset, settings)

    def configure(self, preset: str | None, settings: Mapping[str, Any]) -> None:
        with self._loading():
            self.system = configured(self._source, self._class, preset, settings)
        self._task = None  # it is loaded, and gets a task of its own when it is called
        if self._opened and not resources_of(self.system):
            raise undeclared(min(self._opened))

    @contextmanager
    def _loading(self) -> Iterator[None]:
        """A module may open databases as it is imported, before its system's track is known."""
        with (
            in_run(self._task, constrained=False)
            if self._task
            else nullcontext(set[str]()) as opened
        ):
            yield
            self._opened |= opened

    def declare(self, preset: str | None) -> Declaration:
        return declare(self.system, preset)

    def call(
        self, function: Callable[Concatenate["Host", P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """What `function(host, ...)` returns. A failure is a `WalsbenchError`."""
        try:
            return function(self, *args, **kwargs)
        except (Exception, SystemExit) as error:
            crash = error.__cause__ if isinstance(error, WalsbenchError) else error
            if self._debug and isinstance(crash, Exception):
                raise crash from crash.__cause__
            kind = next(
                (x for x in (UsageError, SkipError) if isinstance(error, x)), WalsbenchError
            )
            raise kind(describe_crash(error)) from None

    def peak_memory(self) -> int:
        return memory_of(os.getpid())


def memory_of(pid: int) -> int:
    """The resident bytes of a process and its descendants."""
    import psutil

    total = 0
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for member in (process, *process.children(recursive=True)):
            total += member.memory_info().rss
    return total
