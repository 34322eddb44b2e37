"""Finding what people hand in: each file's name, its team, its record and its probabilities.

A name depends on the file's own path, never on what other teams send.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from walsbench.errors import InputError, printable
from walsbench.running.layout import SAMPLE_FOLDER
from walsbench.scoring.bystanders import SUFFIXES, doubt_of, must_stay_closed
from walsbench.scoring.companions import companions, probabilities_of, record_of
from walsbench.scoring.files import File, Member, is_litter, members, stem, walk
from walsbench.scoring.naming import distinctly_named, shown
from walsbench.scoring.upload import Upload, sample_folders
from walsbench.tasks.folder import FILES

if TYPE_CHECKING:
    import pandas as pd

Submission: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
Submissions: TypeAlias = "Submission | Iterable[Submission] | Mapping[str, Submission]"

ENTRIES = "entries"
"""The folders in a folder of this name are teams, however its files are named in the call."""


@dataclass(frozen=True, kw_only=True)
class _Frame(File):
    frame: pd.DataFrame

    def read(self) -> bytes:
        index = self.frame.index
        keyed = index.name is not None or index.inferred_type != "integer"
        return self.frame.to_csv(index=keyed).encode()


def as_list(given: Submissions) -> list[Any]:
    """The paths and DataFrames, however they were given."""
    if isinstance(given, Mapping):
        return list(given.values())
    single = isinstance(given, str | os.PathLike) or hasattr(given, "to_csv")
    return [given] if single else list(given)  # type: ignore[arg-type]


def find_uploads(given: Submissions) -> list[Upload]:
    """Every file once, but for litter and for what belongs to a submission beside it."""
    if isinstance(given, Mapping):
        return [upload for name, item in given.items() for upload in _called(str(name), item)]
    items = as_list(given)
    paths = [Path(x) for x in items if is_path(x)]
    files: dict[Path, tuple[Path, File, bool]] = {}
    for path in sorted(paths, key=lambda x: not x.is_dir()):  # a folder's own naming comes first
        root, parts = _rooted(path)
        for file in walk(path, parts) if path.is_dir() else [File(path, parts)]:
            files.setdefault(_absolute(file.path), (root, file, not path.is_dir()))
    attached = _companions(file for _, file, _ in files.values())
    uploads = [
        upload
        for root, file, was_named in files.values()
        if _absolute(file.path) not in attached
        for upload in _uploads(file, root, was_named)
    ]
    frames = enumerate((x for x in items if not is_path(x)), 1)
    return [
        *distinctly_named(uploads),
        *(x for n, frame in frames for x in _called(f"DataFrame {n}", frame)),
    ]


def submissions_in(folder: Path, pattern: str = "**/*") -> list[Path]:
    """The files in a folder that look like submissions."""
    found = (File(x, x.relative_to(folder).parts) for x in sorted(folder.glob(pattern)))
    files = [x for x in found if x.path.is_file() and not any(map(is_litter, x.parts))]
    attached = _companions(files)
    return [x.path for x in files if not doubt_of(x) and _absolute(x.path) not in attached]


def is_path(item: object) -> bool:
    return isinstance(item, str | os.PathLike)


def is_among_entries(path: Path) -> bool:
    """Whether it is a folder named `entries`, or lies in a team's folder there."""
    return _rooted(path)[0].name == ENTRIES


def _called(name: str, item: Any) -> list[Upload]:
    """What the caller has named."""
    if not is_path(item):
        return [Upload(_Frame(Path(name), (name,), frame=item), Path(), name)]
    uploads = find_uploads(item)
    single = len({x.name for x in uploads if not x.doubt}) == 1
    return [
        replace(x, name=name if single and not x.doubt else f"{name}/{x.name}") for x in uploads
    ]


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)


def _rooted(path: Path) -> tuple[Path, tuple[str, ...]]:
    """The folder that names count from, and the way from there to the path."""
    absolute = _absolute(path)
    root = absolute if path.is_dir() else absolute.parent
    while SAMPLE_FOLDER.fullmatch(root.name):
        root = root.parent
    if root.name != ENTRIES and root.parent.name == ENTRIES:
        root = root.parent
    return root, absolute.relative_to(root).parts


def _uploads(file: File, root: Path, was_named: bool) -> list[Upload]:
    """The file, or what it holds if it is a zip. A zip of one submission gives it its name."""
    if file.suffix != ".zip" or file.obstacle:
        return [_upload(file, root, file.parts, was_named)]
    whole = _upload(file, root, file.parts, was_named)
    try:
        inside = members(file)
    except InputError as error:
        return [replace(whole, error=str(error))]
    attached = _companions(inside)
    inside = [x for x in inside if _absolute(Path(x.location)) not in attached]
    if not inside:
        return [replace(whole, error=str(InputError("the zip is empty", file.location)))]
    likely = {x for x in inside if not doubt_of(x)}
    likely = likely or {x for x in inside if x.name == FILES["test"]} or set(inside)
    levels = zip(*(x.parts[:-1] for x in likely), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))

    def way_to(member: Member) -> tuple[str, ...]:
        if member in likely and len(likely) == 1:
            return file.parts
        skipped = shared if member in likely else len(file.parts)
        return (*file.parts[:-1], stem(file.name), *member.parts[skipped:])

    return [
        replace(_upload(x, root, way_to(x), was_named=x in likely), team=whole.team) for x in inside
    ]


def _upload(file: File, root: Path, way: Sequence[str], was_named: bool) -> Upload:
    """`way` is the folders and the file name that the entry's name is made of."""
    doubt = None if was_named else doubt_of(file)
    record, error = None, None
    try:
        if not file.obstacle and (was_named or file.suffix in SUFFIXES):
            record = record_of(file)
    except InputError as found:
        error = str(found)
    folders = list(way[:-1])
    top = 1 if root.name == ENTRIES else 0  # a team may be called seed-1
    while len(folders) > top and folders[-1] in sample_folders(record):
        folders.pop()
    team = printable(folders[0]) if folders else None
    if doubt and must_stay_closed(file, in_team_folder=bool(team)):
        file = replace(file, obstacle=doubt)
    name = shown([*folders, stem(way[-1])])
    return Upload(file, root, name, team, record, probabilities_of(file), error, doubt)


def _companions(files: Iterable[File]) -> set[Path]:
    return {_absolute(Path(x.location)) for file in files for x in companions(file)}
