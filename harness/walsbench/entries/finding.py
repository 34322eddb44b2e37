"""Looking through what people hand in, to fill in the manifest: each file's name, team and record.

A name depends on the file's own path, never on what other teams send.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from walsbench.core.errors import InputError, UsageError, printable
from walsbench.core.prediction import Prediction
from walsbench.core.task import Task
from walsbench.entries.companions import (
    SUFFIXES,
    companions,
    looks_like,
    must_stay_closed,
    probabilities_of,
    record_of,
)
from walsbench.entries.entry import Entry
from walsbench.entries.files import File, MadeFile, Member, is_litter, members, stem, walk
from walsbench.files.sigtyp_tasks import submission_text
from walsbench.migrations.runs import without_secret
from walsbench.running.record import SAMPLE_FOLDER
from walsbench.running.run import Run
from walsbench.submissions.probability_file import probabilities_file
from walsbench.tasks.folder import FILES

if TYPE_CHECKING:
    import pandas as pd

Answers: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | Prediction | Run"
Submissions: TypeAlias = "Answers | Iterable[Answers] | Mapping[str, Answers]"


ENTRIES = "entries"
"""The folders in a folder of this name are teams, however its files are named in the call."""


def as_list(given: Submissions) -> list[Any]:
    """The paths, DataFrames, predictions and runs, however they were given."""
    if isinstance(given, Mapping):
        return list(given.values())
    if isinstance(given, Iterable) and not (is_path(given) or hasattr(given, "to_csv")):
        return list(given)
    return [given]


def find_entries(given: Submissions, task: Task | None = None) -> list[Entry]:
    """Every file once, but for litter and for what belongs to a submission beside it.

    `task` is that of a `Prediction` which does not know its own.
    """
    if isinstance(given, Mapping):
        return [entry for name, item in given.items() for entry in _called(str(name), item, task)]
    items: list[Any] = [
        x.path if isinstance(x, Run) and x.cause is None else x for x in as_list(given)
    ]
    paths = [Path(x) for x in items if is_path(x)]
    files: dict[Path, tuple[Path, File, bool]] = {}
    for path in sorted(paths, key=lambda x: not x.is_dir()):  # a folder's own naming comes first
        root, parts = _rooted(path)
        for file in walk(path, parts) if path.is_dir() else [File(path, parts)]:
            files.setdefault(_absolute(file.path), (root, file, not path.is_dir()))
    attached = _companions(file for _, file, _ in files.values())
    entries = [
        entry
        for root, file, was_named in files.values()
        if _absolute(file.path) not in attached
        for entry in _entries(file, root, was_named)
    ]
    _name_apart(entries)
    for number, item in enumerate((x for x in items if not is_path(x)), 1):
        name = item.name if isinstance(item, Run) else f"{type(item).__name__} {number}"
        entries.append(_in_memory(name, item, task))
    return entries


def submissions_in(folder: Path, pattern: str = "**/*") -> list[Path]:
    """The files in a folder that look like submissions."""
    found = (File(x, x.relative_to(folder).parts) for x in sorted(folder.glob(pattern)))
    files = [x for x in found if x.path.is_file() and not any(map(is_litter, x.parts))]
    attached = _companions(files)
    return [x.path for x in files if not looks_like(x) and _absolute(x.path) not in attached]


def is_path(item: object) -> bool:
    return isinstance(item, str | os.PathLike)


def is_among_entries(path: Path) -> bool:
    """Whether it is a folder named `entries`, or lies in a team's folder there."""
    return _rooted(path)[0].name == ENTRIES


def _called(name: str, item: Any, task: Task | None) -> list[Entry]:
    """What the caller has named."""
    entries = find_entries([item], task)
    single = len({x.name for x in entries if not x.looks_like}) == 1
    for entry in entries:
        entry.name = name if single and not entry.looks_like else f"{name}/{entry.name}"
    return entries


def _in_memory(name: str, item: Any, task: Task | None) -> Entry:
    """A DataFrame or a prediction takes the same way as a file. A run here is one that failed."""

    def made(data: bytes) -> File:
        return MadeFile(Path(name), (name,), data=data)

    entry = Entry(made(b""), Path(), name)
    if isinstance(item, Run):
        entry.reject("failed" if item.status == "failed" else "passed over", str(item.cause))
    elif isinstance(item, Prediction):
        shares = item.probabilities
        if task and shares is not None and shares.shape[1] != task.encoding.width:
            task = task.blind()  # which lacks the values that only gold has
        task = item.task or task
        if task is None or item.values.shape != task.known.shape:
            raise UsageError("Give the task that this prediction answers.")
        entry.file = made(submission_text(task, item.values).encode())
        entry.probabilities = made(data) if (data := probabilities_file(task, item)) else None
    elif hasattr(item, "to_csv"):
        keyed = item.index.name is not None or item.index.inferred_type != "integer"
        entry.file = made(item.to_csv(index=keyed).encode())
    else:
        kinds = "a path, a DataFrame, a Prediction or a Run"
        raise UsageError(f"A submission is {kinds}, not {type(item).__name__}.")
    return entry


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


def _entries(file: File, root: Path, was_named: bool) -> list[Entry]:
    """The file, or what it holds if it is a zip. A zip of one submission gives it its name."""
    if file.suffix != ".zip" or file.obstacle:
        return [_entry(file, root, file.parts, was_named)]
    whole = _entry(file, root, file.parts, was_named)
    try:
        inside = members(file)
    except InputError as error:
        whole.refuse(error)
        return [whole]
    attached = _companions(inside)
    inside = [x for x in inside if _absolute(Path(x.location)) not in attached]
    if not inside:
        whole.refuse(InputError("the zip is empty", file.location))
        return [whole]
    likely = {x for x in inside if not looks_like(x)}
    likely = likely or {x for x in inside if x.name == FILES["test"]} or set(inside)
    levels = zip(*(x.parts[:-1] for x in likely), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))

    def way_to(member: Member) -> tuple[str, ...]:
        if member in likely and len(likely) == 1:
            return file.parts
        skipped = shared if member in likely else len(file.parts)
        return (*file.parts[:-1], stem(file.name), *member.parts[skipped:])

    return [
        replace(_entry(x, root, way_to(x), was_named=x in likely), team=whole.team) for x in inside
    ]


def _entry(file: File, root: Path, way: Sequence[str], was_named: bool) -> Entry:
    """`way` is the folders and the file name that the entry's name is made of."""
    other_kind = None if was_named else looks_like(file)
    record, error = None, None
    try:
        if not file.obstacle and (was_named or file.suffix in SUFFIXES):
            record = record_of(file)
    except InputError as found:
        error = found
    folders = list(way[:-1])
    top = 1 if root.name == ENTRIES else 0  # a team may be called seed-1
    while len(folders) > top and folders[-1] in (record.sample_folders if record else ()):
        folders.pop()
    team = printable(folders[0]) if folders else None
    name = _public_name([*folders, stem(way[-1])])
    entry = Entry(file, root, name, team, record, probabilities_of(file), other_kind)
    if other_kind and must_stay_closed(file, in_team_folder=bool(team)):
        entry.reject("passed over", other_kind)
    elif file.obstacle:
        entry.reject("passed over", file.obstacle)
    elif error:
        entry.refuse(error)
    return entry


def _companions(files: Iterable[File]) -> set[Path]:
    return {_absolute(Path(x.location)) for file in files for x in companions(file)}


def _public_name(parts: Sequence[str]) -> str:
    return printable(without_secret("/".join(parts)))


def _name_apart(entries: list[Entry]) -> None:
    """Give runs that would share a name their extensions, or else their roots' folders."""
    runs: dict[tuple[object, ...], list[Entry]] = {}
    roots: dict[str, set[Path]] = {}
    for entry in sorted(entries, key=_precedence):
        way = tuple(x for x in entry.file.parts if not SAMPLE_FOLDER.fullmatch(x))
        run = (entry.root, entry.name, way if entry.is_sample else id(entry))
        runs.setdefault(run, []).append(entry)
        roots.setdefault(entry.name, set()).add(entry.root)

    taken = set[str]()
    for first, *others in runs.values():
        prefix = _distinct_tail(first.root, roots[first.name])
        whole = _public_name([*prefix, *first.file.parts])
        numbered: Iterator[str] = (f"{whole} ({n})" for n in count(2))
        choices = chain([_public_name([*prefix, first.name]), whole], numbered)
        taken.add(name := next(x for x in choices if x not in taken))
        for entry in (first, *others):
            entry.name = name


def _precedence(entry: Entry) -> tuple[object, ...]:
    suffix = entry.file.suffix
    order = SUFFIXES.index(suffix) if suffix in SUFFIXES else len(SUFFIXES)
    in_zip = isinstance(entry.file, Member)
    return bool(entry.looks_like), entry.is_sample, in_zip, order, entry.file.parts


def _distinct_tail(root: Path, roots: set[Path]) -> tuple[str, ...]:
    """As few of the root's last folders as tell it from the others."""
    others = roots - {root}
    if not others:
        return ()
    tails = (root.parts[-n:] for n in range(1, len(root.parts)))
    return next((x for x in tails if all(y.parts[-len(x) :] != x for y in others)), root.parts[1:])
