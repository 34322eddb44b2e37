"""Which of the user's files a system has used, so that a change to one of them is noticed."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from walsbench.formats.files import file_sha256, sha256
from walsbench.plugins.code import is_library
from walsbench.plugins.files import file_of

_CHANGED = "changed during the run"
_WRITING = os.O_WRONLY | os.O_RDWR
_watches: list["Watch"] = []


class Watch:
    """What this process has opened since the watch began."""

    def __init__(self) -> None:
        self.start = time.time()
        self.read, self.written, self.listed = set[str](), set[str](), set[str]()

    def used(self, folders: Iterable[Path], named: Iterable[Path] = ()) -> list[Path]:
        """The modules, files and listed subfolders in these folders, with the `named` files.

        Libraries, hidden files and what the system wrote itself are left out.
        """
        folders = [folder.resolve() for folder in folders]
        modules = filter(None, map(file_of, sys.modules.copy().values()))
        files = {*self.read, *map(str, named), *modules}
        # Every import lists these, whatever the system does.
        searched = {os.path.realpath(x) for x in (*sys.path, *map(str, folders))}
        inside = tuple(os.path.join(folder, "") for folder in folders)  # noqa: PTH118
        candidates = (files - self.written) | (self.listed - searched)
        paths = (Path(x) for x in candidates if x.startswith(inside))
        return sorted(path for path in paths if _is_users(path, folders))

    def digests(self, paths: Iterable[Path], folder: Path) -> dict[str, str]:
        """The fingerprint of each, by its path from `folder`."""
        return {
            _relative(path, folder): _CHANGED if self._was_edited(path) else fingerprint(path)
            for path in paths
        }

    def _was_edited(self, path: Path) -> bool:
        return path.is_file() and self.start < path.stat().st_mtime <= time.time()


@contextmanager
def watching() -> Iterator[Watch]:
    _install_hook()
    _watches.append(watch := Watch())
    try:
        yield watch
    finally:
        _watches.remove(watch)


def fingerprint(path: Path) -> str:
    """The SHA-256 of a file or of the names in a folder. It is empty if neither can be read."""
    with suppress(OSError):
        if path.is_file():
            return file_sha256(path)
        return sha256(repr(sorted(x.name for x in path.iterdir() if not _is_litter(x))).encode())
    return ""


@cache
def _install_hook() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "os.listdir", "os.scandir") or not _watches:
        return
    if isinstance(arguments[0], str | bytes | os.PathLike):
        with suppress(OSError):  # the working folder is gone
            path = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100 (a link keeps its place)
            for watch in _watches:
                if event != "open":
                    watch.listed.add(path)
                else:
                    (watch.written if arguments[2] & _WRITING else watch.read).add(path)


def _is_users(path: Path, folders: list[Path]) -> bool:
    inner = [path.relative_to(folder) for folder in folders if path.is_relative_to(folder)]
    visible = any(not any(map(_is_litter, (x, *x.parents))) for x in inner)
    return visible and not is_library(path) and (path.is_file() or path.is_dir())


def _is_litter(path: Path) -> bool:
    return path.name.startswith(".") or path.name == "__pycache__"


def _relative(path: Path, folder: Path) -> str:
    with suppress(ValueError):  # it is on another drive
        path = Path(os.path.relpath(path, folder))
    return path.as_posix()
