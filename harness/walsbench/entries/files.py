"""Files in folders, in zips and in memory, with one interface. Nothing is unpacked to disk."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from walsbench.core.errors import InputError
from walsbench.core.limits import refuse_above
from walsbench.files.disk import read_bytes, resolved

if TYPE_CHECKING:
    from walsbench.files.archives import Archive

MOST_MEMBERS = 1_000
_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "icon\r"}


@dataclass(frozen=True)
class File:
    path: Path
    """On disk. For a member of a zip, the zip's."""
    parts: tuple[str, ...]
    """From the folder of entries down to the file's name, through any zip."""
    obstacle: str | None = None
    """Why it is not opened, if it is not."""

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower() if stem(self.name) != self.name else ""

    @property
    def location(self) -> str:
        """What messages to the person at the keyboard call it."""
        return str(self.path)

    def read(self) -> bytes:
        if self.path.is_file():
            refuse_above("bytes in a submission", self.path.stat().st_size, self.path)
        return read_bytes(self.path)

    def beside(self, name: str) -> File | None:
        path = self.path.parent / name
        found = os.path.isfile(path)  # noqa: PTH113 (never raises, even for too long a name)
        return File(path, (*self.parts[:-1], name)) if found else None


@dataclass(frozen=True, kw_only=True)
class MadeFile(File):
    """What a DataFrame or a `Prediction` would be as a file."""

    data: bytes

    def read(self) -> bytes:
        return self.data


@dataclass(frozen=True, kw_only=True)
class Member(File):
    """A file in a zip."""

    archive: Archive
    inside: PurePosixPath

    @property
    def location(self) -> str:
        return f"{self.path}/{self.inside}"

    def read(self) -> bytes:
        return self.archive.read(self.inside, "bytes in a submission")

    def beside(self, name: str) -> File | None:
        inside = self.inside.parent / name
        found = inside in self.archive.members
        return replace(self, parts=(*self.parts[:-1], name), inside=inside) if found else None


def stem(name: str) -> str:
    """Without `.tsv`, `.csv.gz` and the like. The end of `v1.2` is no extension."""
    return re.sub(r"(?<=.)(\.[a-z]+)?(\.gz)?$", "", name, count=1, flags=re.IGNORECASE)


def is_litter(name: str) -> bool:
    """Whether it is hidden, or is left behind by an operating system or an editor."""
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def walk(folder: Path, parts: tuple[str, ...], team_folder: Path | None = None) -> Iterator[File]:
    """All but litter, by name. A link at the top is followed, and a team's only in its folder."""
    try:
        paths = sorted(path for path in folder.iterdir() if not is_litter(path.name))
    except OSError as error:
        yield File(folder, parts or (folder.name,), f"it cannot be listed: {error.strerror}")
        return
    for path in paths:
        file = File(path, (*parts, path.name))
        is_teams_link = team_folder is not None and path.is_symlink()
        if is_teams_link and not _is_file_in(resolved(path.absolute()), team_folder):
            yield replace(file, obstacle="it is a link, and not to a file in its team's folder")
        elif os.path.isdir(path):  # noqa: PTH112 (never raises)
            yield from walk(path, file.parts, team_folder or resolved(path.absolute()))
        elif os.path.isfile(path):  # noqa: PTH113
            yield file
        else:
            yield replace(file, obstacle="it is not a regular file")


def _is_file_in(path: Path, folder: Path | None) -> bool:
    return folder in path.parents and path.is_file()


def members(zip_file: File) -> list[Member]:
    """All but litter, by name."""
    from walsbench.files.archives import Archive

    archive = Archive(read_bytes(zip_file.path), zip_file.location)
    found = []
    for inside in sorted(archive.members):
        parts = tuple(part for part in inside.parts if part.strip("/") not in ("", ".."))
        if parts and not any(map(is_litter, parts)):
            found.append(
                Member(zip_file.path, zip_file.parts + parts, archive=archive, inside=inside)
            )
    if len(found) > MOST_MEMBERS:
        raise InputError(f"too large: the limit is {MOST_MEMBERS:,} files", zip_file.location)
    refuse_above("bytes", sum(x.file_size for x in archive.members.values()), zip_file.location)
    return found
