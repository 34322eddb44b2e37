"""From the systems and settings that the user names to each system with each of its settings."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from walsbench.core.errors import UsageError, WalsbenchError, unknown
from walsbench.plugins import registry
from walsbench.plugins.declaration import Declaration
from walsbench.plugins.registry import SystemLike
from walsbench.plugins.secrets import HIDDEN
from walsbench.plugins.system import name_of
from walsbench.running.host import Host, SystemOptions
from walsbench.running.supervisor import Worker, WorkerLostError, configure_on

MOST_COMBINATIONS = 1000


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

    def refuse_unknown(self, systems: Sequence[SystemOptions]) -> None:
        presets = {"default", *(name for options in systems for name in options.presets)}
        if self.preset and self.preset not in presets:
            raise unknown("preset", self.preset, presets)
        aliases = {alias for options in systems for alias in _aliases(options)}
        for key in (*self.settings, *self.grid):
            if key not in aliases:
                raise unknown("setting", key, (x for x in aliases if ("." in x) == ("." in key)))

    def preset_of(self, options: SystemOptions) -> str | None:
        return self.preset if self.preset in options.presets and self.preset != "default" else None

    def values_of(self, options: SystemOptions) -> dict[str, Sequence[Any]]:
        """The values to try for each of one system's settings."""
        given = {key: [value] for key, value in self.settings.items()} | dict(self.grid)
        values: dict[str, Sequence[Any]] = {}
        for alias, key in _aliases(options).items():
            if alias in given and key in values:
                raise UsageError(f"{key} is given twice for {options.name}, once as {alias}.")
            if alias in given:
                values[key] = given[alias]
        return values


class Chosen(NamedTuple):
    """A system with one combination of settings."""

    source: SystemLike
    settings: dict[str, Any]
    """As they were given, secrets included."""
    declaration: Declaration

    def __repr__(self) -> str:
        return self.declaration.run_name


def choose(
    sources: Sequence[SystemLike],
    choices: Choices,
    open_host: Callable[[SystemLike], AbstractContextManager[Host | Worker]],
) -> tuple[list[Chosen], dict[str, str]]:
    """Each system with each of its settings, and the cause for each that failed to load."""
    chosen, failures, systems = list[Chosen](), dict[str, str](), list[SystemOptions]()
    for source in sources:
        try:
            with open_host(source) as host:
                systems.append(options := host.call(Host.find, source))
                chosen += _combinations(host, source, options, choices)
        except UsageError:
            raise
        except WalsbenchError as error:
            when = "as it was loaded, " * isinstance(error, WorkerLostError)
            failures[label_of(source)] = f"{when}{error}"
    if not failures:
        choices.refuse_unknown(systems)
    _refuse_shared_names(chosen)
    return chosen, failures


def label_of(source: SystemLike) -> str:
    """What the user called a system."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else name_of(source)


def _combinations(
    host: Host | Worker, source: SystemLike, options: SystemOptions, choices: Choices
) -> list[Chosen]:
    preset, values = choices.preset_of(options), choices.values_of(options)
    found: dict[str, Chosen] = {}  # by name, since `5` and `05` are one value
    for combination in itertools.product(*values.values()):
        settings = dict(zip(values, combination, strict=True))
        configure_on(host, preset, settings)
        declaration = host.call(Host.declare, preset)
        for key in settings:
            if len(values[key]) > 1 and declaration.settings[key] == HIDDEN:
                raise UsageError(f"{key} is a secret, so it cannot tell a grid's runs apart.")
        found.setdefault(declaration.run_name, Chosen(source, settings, declaration))
    return list(found.values())


def _refuse_shared_names(chosen: Sequence[Chosen]) -> None:
    """No two runs may write one file, and no other system may take a registered one's name."""
    registered, taken = {x.casefold(): x for x in registry.entry_points()}, dict[str, str]()
    for source, _, declaration in chosen:
        name, first = declaration.name, taken.get(declaration.run_name.casefold())
        if registry.is_file(source) or not declaration.code_files:
            first = first or registered.get(name.casefold())
        if first:
            raise UsageError(f"Two systems are named {name!r}: {first} and {label_of(source)}.")
        taken[declaration.run_name.casefold()] = label_of(source)


def _aliases(options: SystemOptions) -> dict[str, str]:
    """Each setting by both of the names that reach it."""
    return {alias: key for key in options.settings for alias in (key, f"{options.name}.{key}")}
