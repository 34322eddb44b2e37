"""A system with its settings, as plain data that another process can be sent."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from walsbench.core.errors import InputError
from walsbench.files.disk import sha256
from walsbench.files.fingerprint import fingerprint
from walsbench.plugins.code import LOADED, SystemCode, imported_files, setting_files
from walsbench.plugins.settings import changed_settings, shown_settings
from walsbench.plugins.system import System, description_of, name_of, resources_of

_ABRIDGED_LENGTH = 40
_PLAIN = re.compile(r"[a-z0-9_.,=+-]{1,60}")


@dataclass(frozen=True, eq=False)
class Declaration:
    """What a configured system says of itself, and the files that it is made of."""

    name: str
    description: str
    preset: str | None
    settings: dict[str, Any]
    """As JSON values, with secrets hidden."""
    changes: dict[str, str]
    """The settings that differ from the preset's, other than secrets."""
    resources: list[str]
    deterministic: bool
    time_limit: float | None
    code_files: list[Path]
    """Empty for a class that the registry did not load, such as a notebook's."""
    setting_files: dict[str, Path]
    read_files: list[Path]
    """Those that it declares as `reads`."""
    code_sha256: str
    """Of its code, and of the files that its settings name."""
    read_sha256: dict[str, str] | None
    """Of each of its `reads`, or `None` if it is not known what the system reads."""

    @property
    def run_name(self) -> str:
        """`knn`, `knn-paper` or `knn-neighbours=5`: a file name that no other settings share."""
        suffix = ",".join(f"{key}={value}" for key, value in self.changes.items())
        if suffix and not _PLAIN.fullmatch(suffix):
            suffix = f"{_abridged(self.changes)}-{sha256(suffix.encode())[:8]}"
        parts = filter(None, (self.name, self.preset, suffix))
        return re.sub(r"^\.|[^\w.,=+-]", "_", "-".join(parts))


def declare(system: System, preset: str | None = None) -> Declaration:
    code, named = LOADED.get(type(system), SystemCode([], "")), setting_files(system)
    reads = _reads(system, code)
    is_known = reads is not None and fingerprint(code.files) == code.sha256
    return Declaration(
        name=name_of(system),
        description=description_of(system),
        preset=preset,
        settings=shown_settings(system),
        changes=changed_settings(system, preset),
        resources=list(resources_of(system)),
        deterministic=bool(system.deterministic),
        time_limit=float(system.time_limit) if system.time_limit else None,
        code_files=code.files,
        setting_files=named,
        read_files=[file for files in (reads or {}).values() for file in files],
        code_sha256=sha256((code.sha256 + fingerprint(named.values())).encode()),
        read_sha256={x: fingerprint(y) for x, y in (reads or {}).items()} if is_known else None,
    )


def system_key(system: System) -> list[object] | None:
    """All that a system's answers depend on besides data and seed, or `None` if that is unknown."""
    declared = declare(system)
    if not declared.deterministic or declared.read_sha256 is None:
        return None
    return [declared.name, declared.settings, declared.code_sha256, declared.read_sha256]


def _reads(system: System, code: SystemCode) -> dict[str, list[Path]] | None:
    """What its own class declares, since a subclass may read more. A module brings its imports."""
    if not code.files or "reads" not in vars(type(system)) or system.reads is None:
        return None
    names = [system.reads] if isinstance(system.reads, str | os.PathLike) else system.reads
    paths = {str(name): code.files[0].parent / Path(name).expanduser() for name in names}
    for path in paths.values():
        if not path.exists():
            raise InputError(
                f"{name_of(system)} says that it reads this, but it is not there", path
            )
    return {name: imported_files(x) if x.suffix == ".py" else [x] for name, x in paths.items()}


def _abridged(changes: Mapping[str, str]) -> str:
    """As many of the first changes as fit, each with its value if that is one word."""
    parts = [f"{k}={v}" if re.fullmatch(r"[\w.-]+", v, re.ASCII) else k for k, v in changes.items()]
    while len(parts) > 2 and len(",".join(parts)) > _ABRIDGED_LENGTH:
        parts.pop()
    return ",".join(parts)[:_ABRIDGED_LENGTH]
