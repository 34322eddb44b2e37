"""A system for a caller that asks it many things, as `impute` does."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from walsbench.plugins.code import code_digest
from walsbench.plugins.registry import load_system
from walsbench.plugins.settings import settings_of
from walsbench.plugins.system import System
from walsbench.version import __version__


@contextmanager
def open_system(
    system: str | os.PathLike[str] | System,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Iterator[System]:
    """The system, for the length of the block."""
    yield system if isinstance(system, System) else load_system(system, preset, **settings or {})


def system_key(system: System) -> dict[str, Any] | None:
    """All that a system's answers depend on besides data and seed, or `None` if that is unknown."""
    if not system.deterministic or type(system).__module__ == "__main__":
        return None
    return {
        "system": system.name,
        "settings": settings_of(system),
        "code": code_digest(system),
        "walsbench": __version__,
    }
