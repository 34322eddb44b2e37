"""The code that a system is made of, and the files that its settings name."""

import ast
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, get_origin
from weakref import WeakKeyDictionary

from walsbench.files.fingerprint import HARNESS, files_in, fingerprint
from walsbench.plugins.settings import setting_types
from walsbench.plugins.system import System

_STANDARD_LIBRARY = Path(os.__file__).parent
_INSTALLED = ("site-packages", "dist-packages")


class SystemCode(NamedTuple):
    """A system's files, with their fingerprint at the time when it was loaded."""

    files: list[Path]
    """The one that declares the system comes first."""
    sha256: str

    @classmethod
    def of(cls, files: list[Path]) -> "SystemCode":
        return cls(files, fingerprint(files))


LOADED: WeakKeyDictionary[type[System], SystemCode] = WeakKeyDictionary()
"""The code of each system that the registry has loaded. That of any other class is not known."""


def is_library(file: Path) -> bool:
    """Whether it is part of Python, of walsbench or of an installed package."""
    ours = file.is_relative_to(HARNESS) or file.is_relative_to(_STANDARD_LIBRARY)
    return ours or installed_package(file) is not None


def installed_package(file: Path) -> Path | None:
    """The installed top-level package or module that a file belongs to, if any."""
    return next((x for x in (file, *file.parents) if x.parent.name in _INSTALLED), None)


@cache
def package_code(name: str) -> SystemCode:
    """Of a top-level package or module that has been imported, with its data files."""
    file = Path(sys.modules[name].__file__ or "")
    others = files_in(file.parent) if file.name == "__init__.py" else []
    return SystemCode.of([file, *(x for x in others if x != file)])


def imported_files(first: Path) -> list[Path]:
    """A `.py` file, and the modules beside it that it imports, however indirectly."""
    files = [first]
    for file in files:  # grows as it goes
        found = dict.fromkeys(_places(file, first.parent))
        files += [x for x in found if x not in files and x.is_file() and not is_library(x)]
    return files


def imports_torch(files: Iterable[Path]) -> bool:
    """Whether any of these files has an import of torch, even inside a function."""
    return any(not level and x.split(".")[0] == "torch" for y in files for level, x in _imports(y))


def setting_files(system: System) -> dict[str, Path]:
    """The files and folders that its settings name, by setting."""
    names = [
        x for x, kind in setting_types(type(system)).items() if get_origin(kind) is not Literal
    ]
    values = {name: getattr(system, name) for name in names}
    paths = {name: Path(x) for name, x in values.items() if isinstance(x, Path | str)}
    return {name: path for name, path in paths.items() if path.name and _exists(path)}


def _imports(file: Path) -> Iterator[tuple[int, str]]:
    """Each dotted name that a file imports, after the number of dots in front of it."""
    with suppress(SyntaxError, ValueError):  # it is reported if the system imports that file
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((0, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((node.level, f"{node.module or ''}.{x.name}") for x in node.names)


def _places(file: Path, folder: Path) -> Iterator[Path]:
    """Where each module that a file imports would lie under a folder, with its packages."""
    for level, module in _imports(file):
        for path in file.parents[level - 1 : level] if level else [folder]:
            for name in filter(None, module.split(".")):
                path /= name
                yield from (path / "__init__.py", path.with_suffix(".py"))


def _exists(path: Path) -> bool:
    """Unlike `Path`'s own tests, these accept any text as a path."""
    return os.path.isfile(path) or os.path.isdir(path)  # noqa: PTH112, PTH113
