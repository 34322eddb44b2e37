"""The files that decide what a system answers, as far as its source shows them."""

import ast
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, get_origin

from walsbench.formats.files import file_sha256
from walsbench.plugins import files as imported_files
from walsbench.plugins.command import Command
from walsbench.plugins.settings import setting_types
from walsbench.plugins.system import System

HARNESS = Path(__file__).parents[1]
_STANDARD_LIBRARY = Path(os.__file__).parent
_INSTALLED = ("site-packages", "dist-packages")


def is_library(file: Path) -> bool:
    """Whether it is part of Python, of walsbench or of an installed package."""
    ours = file.is_relative_to(HARNESS) or file.is_relative_to(_STANDARD_LIBRARY)
    return ours or installed_package(file) is not None


def installed_package(file: Path) -> Path | None:
    """The installed top-level package or module that a file belongs to, if any."""
    return next((x for x in (file, *file.parents) if x.parent.name in _INSTALLED), None)


def package_folder(system: System) -> Path | None:
    """The folder of the top-level package that declares a system, if a package does."""
    module = type(system).__module__
    if isinstance(system, Command) or module.startswith(imported_files.__name__):
        return None
    file = Path(sys.modules[module.partition(".")[0]].__file__ or "")
    return file.parent if file.name == "__init__.py" else None


def code_files(system: System) -> list[Path]:
    """The file that declares a system, and then the rest of its package or what it imports."""
    if isinstance(system, Command):
        return system.files
    first = Path(sys.modules[type(system).__module__].__file__ or "")
    if package := package_folder(system):
        return [first, *sorted(set(package.rglob("*.py")) - {first})]
    files, folders = [first], [first.parent]
    for file in files:  # grows as it goes
        tree = _parse(file)
        named = list(_named_paths(tree, first.parent))
        folders += [path for path in named if path.is_dir()]  # it may add one to `sys.path`
        found = [*_imported(tree, file, folders), *(x for x in named if x.suffix == ".py")]
        files += [x for x in dict.fromkeys(found) if x not in files and _is_own_file(x)]
    return files


def named_files(code: list[Path]) -> list[Path]:
    """The files in a system's folder that its code names, and so may read by any means."""
    folder = code[0].parent
    trees = (_parse(file) for file in code if file.suffix == ".py")
    named = {path for tree in trees for path in _named_paths(tree, folder)}
    return sorted(path for path in named if path.is_relative_to(folder) and _is_own_file(path))


def setting_files(system: System) -> dict[str, Path]:
    """The files and folders that its settings name, by setting."""
    names = [
        x for x, kind in setting_types(type(system)).items() if get_origin(kind) is not Literal
    ]
    values = {name: getattr(system, name) for name in names}
    paths = {name: Path(x) for name, x in values.items() if isinstance(x, Path | str)}
    return {name: path for name, path in paths.items() if path.name and _exists(path)}


def digest_of(paths: Iterable[Path]) -> str:
    """One SHA-256 of these files, and of those in these folders."""
    digest = hashlib.sha256()
    for path in paths:
        for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
            digest.update(bytes.fromhex(file_sha256(file)))
    return digest.hexdigest()


def _parse(file: Path) -> ast.Module:
    with suppress(SyntaxError, ValueError):  # it is reported if the system imports that file
        return ast.parse(file.read_bytes())
    return ast.Module([], [])


def _imported(tree: ast.Module, file: Path, folders: list[Path]) -> Iterator[Path]:
    """Where each module that a file imports would lie in these folders, with its packages."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            roots, modules = folders, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            roots = list(file.parents[node.level - 1 : node.level]) if node.level else folders
            modules = [f"{node.module or ''}.{alias.name}" for alias in node.names]
        else:
            continue
        for root in roots:
            for module in modules:
                path = root
                for name in filter(None, module.split(".")):
                    path /= name
                    yield from (path / "__init__.py", path.with_suffix(".py"))


def _named_paths(tree: ast.Module, folder: Path) -> Iterator[Path]:
    """What the strings of a file name in a folder, alone or as in `"data" / "words.txt"`."""
    constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    texts = sorted({x for x in constants if isinstance(x, str) and x.strip("./")})
    direct = [folder / text for text in texts if _exists(folder / text)]
    nested = [path / text for path in direct if path.is_dir() for text in texts]
    return (Path(os.path.normpath(path)) for path in (*direct, *nested) if _exists(path))


def _is_own_file(path: Path) -> bool:
    return path.is_file() and not is_library(path)


def _exists(path: Path) -> bool:
    """Unlike `Path`'s own tests, these accept any text as a path."""
    return os.path.isfile(path) or os.path.isdir(path)  # noqa: PTH112, PTH113
