"""What a system says of itself, as plain data that another process can be sent."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from walsbench.plugins.code import code_files, digest_of, setting_files
from walsbench.plugins.secrets import hide
from walsbench.plugins.settings import changed_settings, secret_values, shown_settings
from walsbench.plugins.system import System, description_of, resources_of


@dataclass(frozen=True)
class Declaration:
    """A system with its settings."""

    name: str
    description: str
    settings: dict[str, Any]
    """As JSON values, with secrets hidden."""
    changes: dict[str, str]
    """The settings that differ from the preset's, other than secrets."""
    secrets: list[str]
    """The values to keep out of messages."""
    resources: list[str]
    deterministic: bool
    time_limit: float | None
    code_files: list[Path]
    setting_files: dict[str, Path]
    code_sha256: str
    """Of both kinds of file."""

    @property
    def folder(self) -> Path:
        return self.code_files[0].parent


def declare(system: System, preset: str | None = None) -> Declaration:
    code, named = code_files(system), setting_files(system)
    return Declaration(
        name=str(system.name),
        description=hide(description_of(system)),
        settings=shown_settings(system),
        changes=changed_settings(system, preset),
        secrets=secret_values(type(system), vars(system)),
        resources=[hide(resource) for resource in resources_of(system)],
        deterministic=bool(system.deterministic),
        time_limit=float(system.time_limit) if system.time_limit else None,
        code_files=code,
        setting_files=named,
        code_sha256=digest_of([*code, *named.values()]),
    )
