"""A system for a caller that asks it many things, as `impute` does.

A system in a file runs in a process of its own, and the caller gets a stand-in for it.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from walsbench.cache import Cache
from walsbench.plugins import registry
from walsbench.plugins.code import package_folder
from walsbench.plugins.declaration import declare
from walsbench.plugins.system import System
from walsbench.running.process import Worker, sayer
from walsbench.running.session import Session
from walsbench.running.stand_in import StandIn, stand_in_for
from walsbench.running.watching import fingerprint
from walsbench.version import __version__


@contextmanager
def open_system(
    system: str | os.PathLike[str] | System,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Iterator[System]:
    """The system, for the length of the block."""
    if isinstance(system, System):
        yield system
    elif not registry.is_file(source := os.fspath(system)):
        yield registry.load_system(source, preset, **settings or {})
    else:
        with Worker(sayer(source)) as worker:
            yield stand_in_for(worker, worker.load(source, preset, settings or {}))


def system_key(system: System) -> dict[str, Any] | None:
    """All that a system's answers depend on besides data and seed, or `None` if that is unknown.

    A system in a file shows which data files it reads only by running. So its key covers those
    that it has ever been seen to use, and must be taken anew to store what it has just computed.
    """
    if not system.deterministic or not (isinstance(system, StandIn) or _is_registered(system)):
        return None
    declaration = system.link.declaration if isinstance(system, StandIn) else declare(system)
    key: dict[str, Any] = {
        "system": declaration.name,
        "settings": declaration.settings,
        "code": declaration.code_sha256,
        "walsbench": __version__,
    }
    if isinstance(system, StandIn):
        key["folders"] = [declaration.folder, Path.cwd()]  # which its relative paths start from
        files = _ever_used(key, system.link.worker.call(Session.used_files))
    else:
        files = _package_data(system)
    return key | {"files": {str(file): fingerprint(file) for file in files}}


def _is_registered(system: System) -> bool:
    entry = registry.entry_points().get(system.name)
    return entry is not None and entry.load() is type(system)


def _ever_used(key: object, used: list[Path]) -> list[Path]:
    cache = Cache("used-files")
    names = sorted({*json.loads(cache.get(key) or b"[]"), *map(str, used)})
    cache.set(key, json.dumps(names).encode())
    return list(map(Path, names))


def _package_data(system: System) -> list[Path]:
    package = package_folder(system)
    files = package.rglob("*") if package else ()
    return [file for file in files if file.suffix not in (".py", ".pyc") and file.is_file()]
