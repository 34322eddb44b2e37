"""The files that decide what a system answers: to tell when they change, and to send them on."""

import hashlib
import os
import re
import sys
from pathlib import Path
from typing import Literal, get_origin

from walsbench.plugins.command import Command
from walsbench.plugins.settings import setting_types
from walsbench.plugins.system import System


def code_files(system: System) -> list[Path]:
    """The file that declares a system, and then the files beside it that belong to it."""
    if isinstance(system, Command):
        return system.files
    first = Path(sys.modules[type(system).__module__].__file__ or "")
    if first.name == "__init__.py":
        return [first, *sorted(set(first.parent.rglob("*.py")) - {first})]
    files = [first]
    for file in files:  # grows as it goes
        imports = re.findall(r"^\s*(?:from|import)\s.*", file.read_text("utf-8", "replace"), re.M)
        for name in re.findall(r"\w+", " ".join(imports)):
            module, package = first.with_name(f"{name}.py"), first.with_name(name)
            found = (
                sorted(package.rglob("*.py")) if (package / "__init__.py").is_file() else [module]
            )
            files += [x for x in found if x.is_file() and x not in files]
    return files


def setting_files(system: System) -> dict[str, Path]:
    """The files and folders that its settings name, by setting."""
    names = [
        x for x, kind in setting_types(type(system)).items() if get_origin(kind) is not Literal
    ]
    values = {name: getattr(system, name) for name in names}
    paths = {name: Path(x) for name, x in values.items() if isinstance(x, Path | str)}
    there = (os.path.isfile, os.path.isdir)  # unlike Path's, these accept any text
    return {name: x for name, x in paths.items() if x.name and any(test(x) for test in there)}


def code_digest(system: System) -> str:
    """The SHA-256 of its code, and of the files that its settings name."""
    digest = hashlib.sha256()
    for path in (*code_files(system), *setting_files(system).values()):
        for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()
