"""What people hand in: each file with its name, its team, its record and its probabilities.

A name depends on the file's own path, never on what other teams send.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, count, takewhile
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, TypeAlias

from walsbench.errors import InputError, printable
from walsbench.plugins.secrets import hide_in_name
from walsbench.running.layout import PROBABILITIES_SUFFIX, SAMPLE_FOLDER
from walsbench.running.record import FORMAT, Record
from walsbench.scoring.files import File, Member, members, walk
from walsbench.tasks.folder import FILES

if TYPE_CHECKING:
    import pandas as pd

Submission: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
Submissions: TypeAlias = "Submission | Iterable[Submission] | Mapping[str, Submission]"

ENTRIES = "entries"
"""The folders in a folder of this name are teams, however its files are named in the call."""
SUFFIXES = (".tsv", ".tab", ".csv", ".txt", ".xlsx", ".jsonl", ".ndjson", ".gz", ".zip", "")
"""Those of a submission. Of two files with one stem, the earlier here goes by the stem."""
_DOCUMENT = re.compile(
    r"readme|licen[cs]e|notes|requirements|makefile|dockerfile|leaderboard|board|ranking|report",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Listing:
    """What the organiser's table says of an entry."""

    display_name: str | None = None
    track: str | None = None
    contrastive: bool = False
    time: datetime | None = None


@dataclass(frozen=True)
class Upload:
    file: File
    root: Path
    """The folder of entries, from which the file's `parts` count."""
    name: str
    """Files share one only if they are the folds and seeds of one run."""
    team: str | None = None
    record: Record | None = None
    probabilities: File | None = None
    error: str | None = None
    """Why it has failed already."""
    doubt: str | None = None
    """What it seems to be instead. It is then an entry if it reads as one, and else passed over."""
    listing: Listing = Listing()

    @property
    def location(self) -> str:
        return hide_in_name(self.file.location)

    @property
    def owner(self) -> tuple[Path, bool, str]:
        """Equal for the entries of one team. A file or zip outside any team is its own."""
        return self.root, self.team is None, self.team or self.file.parts[0]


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
    companions = _companions(file for _, file, _ in files.values())
    uploads = [
        upload
        for root, file, was_named in files.values()
        if _absolute(file.path) not in companions
        for upload in _uploads(file, root, was_named)
    ]
    frames = enumerate((x for x in items if not is_path(x)), 1)
    return [*_named(uploads), *(x for n, frame in frames for x in _called(f"DataFrame {n}", frame))]


def submissions_in(folder: Path, pattern: str = "**/*") -> list[Path]:
    """The files in a folder that look like submissions."""
    wanted = set(folder.glob(pattern))
    found = (x.file.path for x in find_uploads(folder) if not (x.doubt or x.file.obstacle))
    return [path for path in dict.fromkeys(found) if path in wanted]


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


def _stem(name: str) -> str:
    """Without `.tsv`, `.csv.gz` and the like. The end of `v1.2` is no extension."""
    return re.sub(r"(?<=.)(\.[a-z]+)?(\.gz)?$", "", name, count=1, flags=re.IGNORECASE)


def _suffix(name: str) -> str:
    return PurePath(name).suffix.lower() if _stem(name) != name else ""


def _companions(files: Iterable[File]) -> set[Path]:
    """Where the records and the probabilities of these files are."""
    return {
        _absolute(Path(companion.location))
        for file in files
        if _suffix(file.name) in SUFFIXES and not file.obstacle
        for companion in (_record_file(file), _probabilities(file))
        if companion
    }


def _record_file(file: File) -> File | None:
    beside = file.beside(f"{_stem(file.name)}.json") if _suffix(file.name) != ".json" else None
    return beside if beside and _is_record(beside) else None


def _is_record(file: File) -> bool:
    try:
        return FORMAT.encode() in file.read().replace(b"\0", b"")
    except InputError:
        return False


def _probabilities(file: File) -> File | None:
    return file.beside(_stem(file.name) + PROBABILITIES_SUFFIX)


def _uploads(file: File, root: Path, was_named: bool) -> list[Upload]:
    """The file, or what it holds if it is a zip. A zip of one submission gives it its name."""
    if _suffix(file.name) != ".zip" or file.obstacle:
        return [_upload(file, root, file.parts, was_named)]
    whole = _upload(file, root, file.parts, was_named)
    try:
        inside = members(file)
    except InputError as error:
        return [replace(whole, error=str(error))]
    companions = _companions(inside)
    inside = [x for x in inside if _absolute(Path(x.location)) not in companions]
    if not inside:
        return [replace(whole, error=str(InputError("the zip is empty", file.location)))]
    likely = {x for x in inside if not _doubt(x)} or set(inside)
    levels = zip(*(x.parts[:-1] for x in likely), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))

    def way_to(member: Member) -> tuple[str, ...]:
        if member in likely and len(likely) == 1:
            return file.parts
        skipped = shared if member in likely else len(file.parts)
        return (*file.parts[:-1], _stem(file.name), *member.parts[skipped:])

    return [
        replace(_upload(x, root, way_to(x), was_named=x in likely), team=whole.team) for x in inside
    ]


def _upload(file: File, root: Path, way: Sequence[str], was_named: bool) -> Upload:
    """`way` is the folders and the file name that the entry's name is made of."""
    record, error = None, None
    try:
        if not file.obstacle and (beside := _record_file(file)):
            record = Record.parse(beside.read(), beside.location)
        elif _suffix(file.name) == ".json" and not file.obstacle and _is_record(file):
            raise InputError(
                "a run record is no submission: name the .tsv beside it", file.location
            )
    except InputError as found:
        error = str(found)
    folders = list(way[:-1])
    top = 1 if root.name == ENTRIES else 0  # a team may be called seed-1
    while record and len(folders) > top and folders[-1] in (record.split, f"seed-{record.seed}"):
        if not SAMPLE_FOLDER.fullmatch(folders[-1]):
            break
        folders.pop()
    name = _shown([*folders, _stem(way[-1])])
    team = printable(folders[0]) if folders else None
    doubt = None if was_named else _doubt(file)
    return Upload(file, root, name, team, record, _probabilities(file), error, doubt)


def _doubt(file: File) -> str | None:
    if _suffix(file.name) not in SUFFIXES:
        return f"it is a {_suffix(file.name)} file that does not read as a submission"
    if _DOCUMENT.fullmatch(_stem(file.name)):
        return "it is a document, not a submission"
    is_filled_in = file.name == FILES["test"] and not file.beside(FILES["train"])
    if file.name in FILES.values() and not is_filled_in:
        return "it is one of the task's own files"
    return None


def _shown(parts: Sequence[str]) -> str:
    return printable(hide_in_name("/".join(parts)))


def _named(uploads: list[Upload]) -> list[Upload]:
    """Give runs that would share a name their extensions, or else their roots' folders."""
    runs: dict[tuple[object, ...], list[int]] = {}
    for at in sorted(range(len(uploads)), key=lambda at: _precedence(uploads[at])):
        upload = uploads[at]
        way = tuple(x for x in upload.file.parts if not SAMPLE_FOLDER.fullmatch(x))
        run = (upload.root, upload.name, way if _is_sample(upload) else at)
        runs.setdefault(run, []).append(at)
    roots: dict[str, set[Path]] = {}
    for upload in uploads:
        roots.setdefault(upload.name, set()).add(upload.root)

    named, taken = list(uploads), set[str]()
    for files in runs.values():
        first = uploads[files[0]]
        prefix = _distinct_tail(first.root, roots[first.name])
        whole = _shown([*prefix, *first.file.parts])
        numbered: Iterator[str] = (f"{whole} ({n})" for n in count(2))
        choices = chain([_shown([*prefix, first.name]), whole], numbered)
        name = next(x for x in choices if x not in taken)
        taken.add(name)
        for at in files:
            named[at] = replace(uploads[at], name=name)
    return named


def _is_sample(upload: Upload) -> bool:
    """Whether it lies in the folder of the fold or seed that its record names."""
    folder, record = upload.file.parts[-2:-1], upload.record
    return bool(record and folder in ((record.split,), (f"seed-{record.seed}",)))


def _precedence(upload: Upload) -> tuple[object, ...]:
    suffix = _suffix(upload.file.name)
    order = SUFFIXES.index(suffix) if suffix in SUFFIXES else len(SUFFIXES)
    in_zip = isinstance(upload.file, Member)
    return bool(upload.doubt), _is_sample(upload), in_zip, order, upload.file.parts


def _distinct_tail(root: Path, roots: set[Path]) -> tuple[str, ...]:
    """As few of the root's last folders as tell it from the others."""
    others = roots - {root}
    if not others:
        return ()
    tails = (root.parts[-n:] for n in range(1, len(root.parts)))
    return next((x for x in tails if all(y.parts[-len(x) :] != x for y in others)), root.parts[1:])
