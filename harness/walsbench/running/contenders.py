"""From the systems and settings that the user names to each system with each of its settings."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from walsbench.errors import UsageError, WalsbenchError, unknown
from walsbench.formats.files import sha256
from walsbench.plugins import registry
from walsbench.plugins.declaration import Declaration
from walsbench.plugins.secrets import HIDDEN
from walsbench.running.process import WorkerLostError
from walsbench.running.session import Host, Outline, Session, configure_on

MOST_COMBINATIONS = 1000
_ABRIDGED_LENGTH = 40
_PLAIN = re.compile(r"[a-z0-9_.,=+-]{1,60}")


@dataclass(frozen=True, eq=False)
class Contender:
    """A system with its settings, and how the user chose them."""

    source: str
    preset: str | None
    settings: dict[str, Any] = field(repr=False)  # they may hold a secret
    declaration: Declaration
    files: list[Path]
    """The files besides its code that it is known to use before it has run."""

    @property
    def name(self) -> str:
        """`knn`, `knn-paper` or `knn-neighbours=5`: a file name that no other settings share."""
        changes = self.declaration.changes
        suffix = ",".join(f"{key}={value}" for key, value in changes.items())
        if suffix and not _PLAIN.fullmatch(suffix):
            suffix = f"{_abridged(changes)}-{sha256(suffix.encode())[:8]}"
        parts = filter(None, (self.declaration.name, self.preset, suffix))
        return re.sub(r"^\.|[^\w.,=+-]", "_", "-".join(parts))


@dataclass(frozen=True)
class Choices:
    """A preset or setting goes to every system that has it, and `system.key` to that one alone."""

    preset: str | None
    settings: Mapping[str, Any] = field(repr=False)
    grid: Mapping[str, Sequence[Any]] = field(repr=False)
    """Settings with several values each, of which every combination runs."""

    def __post_init__(self) -> None:
        for key, values in self.grid.items():
            if key in self.settings:
                raise UsageError(f"{key} is given twice, as a setting and in the grid.")
            if isinstance(values, str) or not len(values):
                raise UsageError(f"The grid needs a list of values for {key}.")
        if math.prod(map(len, self.grid.values())) > MOST_COMBINATIONS:
            raise UsageError(f"A grid has at most {MOST_COMBINATIONS:,} combinations.")

    def refuse_unknown(self, outlines: Sequence[Outline]) -> None:
        presets = {"default", *(name for outline in outlines for name in outline.presets)}
        if self.preset and self.preset not in presets:
            raise unknown("preset", self.preset, presets)
        aliases = {alias for outline in outlines for alias in _aliases(outline)}
        for key in (*self.settings, *self.grid):
            if key not in aliases:
                raise unknown("setting", key, (x for x in aliases if ("." in x) == ("." in key)))

    def preset_of(self, outline: Outline) -> str | None:
        return self.preset if self.preset in outline.presets and self.preset != "default" else None

    def values_of(self, outline: Outline) -> dict[str, Sequence[Any]]:
        """The values to try for each of one system's settings."""
        given = {key: [value] for key, value in self.settings.items()} | dict(self.grid)
        values: dict[str, Sequence[Any]] = {}
        for alias, key in _aliases(outline).items():
            if alias in given and key in values:
                raise UsageError(f"{key} is given twice for {outline.name}, once as {alias}.")
            if alias in given:
                values[key] = given[alias]
        return values


def choose(
    sources: Sequence[str],
    choices: Choices,
    open_host: Callable[[str], AbstractContextManager[Host]],
) -> tuple[list[Contender], dict[str, str]]:
    """The contenders, and the cause for each system that failed to load. No sources means all."""
    failures: dict[str, str] = {}

    @contextmanager
    def failing_alone(source: str) -> Iterator[None]:
        try:
            yield
        except UsageError:
            raise
        except WorkerLostError as error:
            failures[source] = f"as it was loaded, {error}"
        except WalsbenchError as error:
            failures[source] = str(error)

    outlines: dict[str, Outline] = {}
    contenders = []
    for source in dict.fromkeys(sources or registry.registered()):
        with failing_alone(source), open_host(source) as host:
            outlines[source] = outline = host.call(Session.find, source)
            contenders += _contenders(host, source, outline, choices)
    _refuse_shared_names(outlines)
    if not failures:
        choices.refuse_unknown(list(outlines.values()))
    return contenders, failures


def _contenders(host: Host, source: str, outline: Outline, choices: Choices) -> list[Contender]:
    preset, values = choices.preset_of(outline), choices.values_of(outline)
    found: dict[str, Contender] = {}  # by name, since `5` and `05` are one value
    for combination in itertools.product(*values.values()):
        settings = dict(zip(values, combination, strict=True))
        declaration = configure_on(host, preset, settings)
        for key in settings:
            if len(values[key]) > 1 and declaration.settings[key] == HIDDEN:
                raise UsageError(f"{key} is a secret, so it cannot tell a grid's runs apart.")
        files = next(iter(found.values())).files if found else host.call(Session.used_files)
        contender = Contender(source, preset, settings, declaration, files)
        found.setdefault(contender.name, contender)
    return list(found.values())


def _abridged(changes: Mapping[str, str]) -> str:
    """As many of the first changes as fit, each with its value if that is one word."""
    parts = [f"{k}={v}" if re.fullmatch(r"[\w.-]+", v, re.ASCII) else k for k, v in changes.items()]
    while len(parts) > 2 and len(",".join(parts)) > _ABRIDGED_LENGTH:
        parts.pop()
    return ",".join(parts)[:_ABRIDGED_LENGTH]


def _aliases(outline: Outline) -> dict[str, str]:
    """Each setting by both of the names that reach it."""
    return {alias: key for key in outline.settings for alias in (key, f"{outline.name}.{key}")}


def _refuse_shared_names(outlines: Mapping[str, Outline]) -> None:
    taken = {name.casefold(): name for name in registry.entry_points()}
    for source, outline in outlines.items():
        if (first := taken.setdefault(outline.name.casefold(), source)) != source:
            raise UsageError(f"Two systems are named {outline.name!r}: {first} and {source}.")
