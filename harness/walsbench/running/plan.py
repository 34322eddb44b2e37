"""From what the user asks for to a grid of jobs: each system on each split with each seed."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from walsbench.errors import UsageError, WalsbenchError, unknown
from walsbench.formats.files import sha256
from walsbench.plugins import registry
from walsbench.plugins.code import code_digest
from walsbench.plugins.settings import (
    changed_settings,
    configure,
    setting_types,
    settings_of,
    spell,
)
from walsbench.plugins.system import System
from walsbench.running.layout import sample_folders
from walsbench.running.worker import Order
from walsbench.tasks.model import Task

_PLAIN = re.compile(r"[a-z0-9_.,=+-]{1,60}")


@dataclass(frozen=True, eq=False)
class Contender:
    """A system with its settings, and how the user chose them."""

    source: str
    preset: str | None
    settings: dict[str, Any]
    system: System

    @cached_property
    def name(self) -> str:
        """`knn`, `knn-paper` or `knn-neighbours=5`: a file name that no other settings share."""
        cls = type(self.system)
        changes = changed_settings(self.system, self.preset).items()
        suffix = ",".join(f"{key}={value}" for key, value in changes)
        if suffix and not _PLAIN.fullmatch(suffix):
            suffix = f"{'+'.join(dict(changes))[:40]}-{sha256(suffix.encode())[:8]}"
        parts = filter(None, (cls.name, self.preset, suffix))
        return re.sub(r"^\.|[^\w.,=+-]", "_", "-".join(parts))

    @cached_property
    def code_sha256(self) -> str:
        return code_digest(self.system)


@dataclass(frozen=True, eq=False)
class Job:
    contender: Contender
    task: Task
    """Without gold."""
    task_source: str
    seed: int
    folder: Path
    label: str
    """What messages call it."""
    time_limit: float | None

    @property
    def order(self) -> Order:
        chosen = self.contender
        return Order(
            chosen.source, chosen.preset, chosen.settings, self.task, self.seed, self.checkpoints
        )

    @property
    def path(self) -> Path:
        return self.folder / f"{self.contender.name}.tsv"

    @property
    def identity(self) -> dict[str, Any]:
        """The fields of a record that must agree for two runs to be the same run."""
        return {
            "system": self.contender.system.name,
            "settings": settings_of(self.contender.system),
            "seed": self.seed,
            "data_sha256": self.task.checksum,
            "code_sha256": self.contender.code_sha256,
        }

    @property
    def checkpoints(self) -> Path:
        digest = sha256(json.dumps(self.identity, sort_keys=True).encode())
        return self.folder.absolute() / f".checkpoint-{digest[:16]}"

    @property
    def command(self) -> str:
        contender, settings = self.contender, settings_of(self.contender.system)
        words = ["walsbench", "run", contender.source, "--task", self.task_source]
        words += ["--split", self.task.split] * (self.task.split != "test")
        words += ["--preset", contender.preset] if contender.preset else []
        for key in contender.settings:
            words += ["--set", f"{key}={spell(settings[key])}"]
        return shlex.join([*words, "--seed", str(self.seed)])


def choose(
    sources: Sequence[str], preset: str | None, settings: Mapping[str, Any]
) -> tuple[list[Contender], dict[str, str]]:
    """The systems, or all that are registered, and the cause for each that failed to load.

    A preset or setting goes to every system that has it, and `system.key` to that one alone.
    """
    classes, failures = {}, {}
    for source in sources or registry.registered():
        try:
            classes[source] = registry.find(source)
        except UsageError:
            raise
        except WalsbenchError as error:
            failures[source] = str(error)
    taken = {name.casefold(): name for name in registry.entry_points()}
    for source, cls in classes.items():
        if (first := taken.setdefault(cls.name.casefold(), source)) != source:
            raise UsageError(f"Two systems are named {cls.name!r}: {first} and {source}.")

    keys = {
        source: {alias: key for key in setting_types(cls) for alias in (key, f"{cls.name}.{key}")}
        for source, cls in classes.items()
    }
    presets = {"default", *(name for cls in classes.values() for name in cls.presets)}
    aliases = {alias for known in keys.values() for alias in known}
    if not failures and preset and preset not in presets:
        raise unknown("preset", preset, presets)
    if not failures and (wrong := [key for key in settings if key not in aliases]):
        raise unknown("setting", wrong[0], (x for x in aliases if ("." in x) == ("." in wrong[0])))

    contenders = []
    for source, cls in classes.items():
        own = {key: settings[alias] for alias, key in keys[source].items() if alias in settings}
        its = preset if preset in cls.presets and preset != "default" else None
        contenders.append(Contender(source, its, own, configure(cls, its, **own)))
    return contenders, failures


def grid(
    contenders: Sequence[Contender],
    splits: Sequence[Task],
    source: str,
    seeds: range,
    out: Path,
    time_limit: float | None,
) -> list[Job]:
    """Folds and seeds, where there are several, each get a folder under `out`."""
    jobs = []
    for task in (split.blind() for split in splits):
        for seed in seeds:
            levels = sample_folders(task, seed, len(seeds))
            for contender in contenders:
                label = contender.name + (f" ({', '.join(levels)})" if levels else "")
                limit = contender.system.time_limit if time_limit is None else time_limit
                jobs.append(Job(contender, task, source, seed, out.joinpath(*levels), label, limit))
    return jobs
