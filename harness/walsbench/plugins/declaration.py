"""What a system says of itself, as plain data that another process can be sent."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from walsbench.plugins.code import code_files, digest_of, setting_files
from walsbench.plugins.secrets import hide
from walsbench.plugins.settings import changed_settings, shown_settings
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
    resources: list[str]
    deterministic: bool
    time_limit: float | None
    code_files: list[Path]
    setting_files: dict[str, Path]

    @property
    def folder(self) -> Path:
        return self.code_files[0].parent

    @cached_property
    def code_sha256(self) -> str:
        """Of its code and of the files that its settings name, as they are when first asked."""
        return digest_of([*self.code_files, *self.setting_files.values()])


def declare(system: System, preset: str | None = None) -> Declaration:
    return Declaration(
        name=str(system.name),
        description=hide(description_of(system)),
        settings=shown_settings(system),
        changes=changed_settings(system, preset),
        resources=[hide(resource) for resource in resources_of(system)],
        deterministic=bool(system.deterministic),
        time_limit=float(system.time_limit) if system.time_limit else None,
        code_files=code_files(system),
        setting_files=setting_files(system),
    )
