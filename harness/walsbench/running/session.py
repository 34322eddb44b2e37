"""A system in the process where its code runs, and the ways to call on it there."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from walsbench.errors import WalsbenchError
from walsbench.plugins import registry
from walsbench.plugins.code import named_files
from walsbench.plugins.context import Context, cache_of, say_on_stderr
from walsbench.plugins.crashes import describe_crash
from walsbench.plugins.declaration import Declaration, declare
from walsbench.plugins.secrets import guard
from walsbench.plugins.seeding import seeded
from walsbench.plugins.settings import configure, secret_values, setting_types
from walsbench.plugins.system import System
from walsbench.progress import Report
from walsbench.running.watching import Watch, watching

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Outline:
    """What can be chosen of a system."""

    name: str
    settings: list[str]
    presets: list[str]


class Session:
    """One system: first found, then configured, and then asked."""

    source: str
    cls: type[System]
    system: System
    declaration: Declaration

    def __init__(self, progress: Report, watch: Watch) -> None:
        self.progress, self.watch = progress, watch
        self.kept: dict[object, Any] = {}
        """Whatever a caller keeps here between its calls, such as fitted models."""

    def find(self, source: str, seed: int = 0) -> Outline:
        with seeded(seed):  # a file may draw numbers as it is imported
            self.source, self.cls = source, registry.find(source)
        return Outline(str(self.cls.name), list(setting_types(self.cls)), list(self.cls.presets))

    def secrets(self, preset: str | None, settings: Mapping[str, Any]) -> list[str]:
        return secret_values(self.cls, preset, settings)

    def configure(self, preset: str | None, settings: Mapping[str, Any]) -> Declaration:
        self.system = configure(self.cls, preset, **settings)
        self.declaration = declare(self.system, preset)
        return self.declaration

    @contextmanager
    def context(self, seed: int, checkpoints: Path | None = None) -> Iterator[Context]:
        """The system's context, with the global generators seeded."""
        cache = cache_of(self.system.name)
        with seeded(seed, self.declaration.deterministic):
            yield Context(seed, self.progress, say_on_stderr, checkpoints, cache=cache)

    def used_files(self) -> list[Path]:
        """What it has used besides its code, in its folder and, for a file, the working one."""
        code, folders, named = self.declaration.code_files, [self.declaration.folder], []
        if registry.is_file(self.source):
            folders, named = [*folders, Path.cwd()], named_files(code)
        return [path for path in self.watch.used(folders, named) if path not in code]


class Host(Protocol):
    """A process with a session: this one, or a worker."""

    def call(
        self, function: Callable[Concatenate[Session, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """What `function(session, ...)` returns there. A failure is a `WalsbenchError`."""

    def peak_memory(self) -> int:
        """The most resident bytes that it and its descendants were seen to hold."""


def configure_on(host: Host, preset: str | None, settings: Mapping[str, Any]) -> Declaration:
    """This process learns the secrets first, to hide them in whatever the system then prints."""
    guard(host.call(Session.secrets, preset, dict(settings)))
    return host.call(Session.configure, preset, dict(settings))


@dataclass(frozen=True)
class ThisProcess:
    session: Session
    debug: bool
    """Whether a system's own exception is raised as it is, for a debugger to look at."""

    def call(
        self, function: Callable[Concatenate[Session, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        try:
            return function(self.session, *args, **kwargs)
        except WalsbenchError as error:
            crash = error.__cause__
            if self.debug and isinstance(crash, Exception):  # as it was imported
                raise crash from crash.__cause__
            raise
        except (Exception, SystemExit) as error:
            if self.debug and isinstance(error, Exception):
                raise
            raise WalsbenchError(describe_crash(error)) from None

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


@contextmanager
def this_process(debug: bool = False) -> Iterator[ThisProcess]:
    with watching() as watch:
        yield ThisProcess(Session(lambda done, total: None, watch), debug)
