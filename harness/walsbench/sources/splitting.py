"""Making a task's folder from a database, and making it again from its `task.toml`."""

from __future__ import annotations

import io
import os
import secrets
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from walsbench.errors import InputError, UsageError, some, unknown
from walsbench.formats.files import sha256, write_together
from walsbench.formats.toml import read_toml
from walsbench.sources.reading import SourceLike, listed, read_source
from walsbench.sources.source import Source
from walsbench.tasks.folder import FILES, KEYS, describe
from walsbench.tasks.model import Task
from walsbench.tasks.recipe import Recipe, make_task
from walsbench.tasks.writing import task_files

ARCHIVE = "participants.zip"
_FORMAT = 1
_OPTIONS: dict[str, Any] = {
    "title": str,
    "ignore": listed,
    "unknown": listed,
    "sheet": str,
    "from_wals": bool,
    "hold_out": listed,
    "level": str,
    "radius": float,
    "min_features": int,
    "min_languages": int,
    "blanking": lambda shares: (float(shares[0]), float(*shares[1:])),
    "seed": int,
}


@dataclass(frozen=True)
class Split:
    task: Task
    """With its gold."""
    dropped: Mapping[str, int]
    """How many languages and features each step of the recipe left out."""
    notes: tuple[str, ...]
    """How the source was understood, and what it lacks for the recipe."""


def split(source: SourceLike, out: str | os.PathLike[str], **options: Any) -> Split:
    """Write a task by the 2020 recipe into the folder `out`, with a zip for its participants.

    The options are `title`, those of `read_source` and the fields of `Recipe`. Without a `seed`,
    one is drawn that nobody can guess. Given a `task.toml` as the source, it makes that task again.
    """
    folder, checksum = Path(out), None
    if taken := [name for name in (*FILES.values(), ARCHIVE) if os.path.lexists(folder / name)]:
        raise UsageError(f"{folder} already holds {some(taken)}. Choose another folder.")
    options = _typed(options)
    if isinstance(source, str | os.PathLike) and (toml := Path(source)).suffix == ".toml":
        source, recorded, checksum = _recorded(toml)
        checksum, options = None if options else checksum, recorded | options
    settings = {x.name: options.pop(x.name) for x in fields(Recipe) if x.name in options}
    recipe = Recipe(**{"seed": secrets.randbits(63), **settings})
    database = read_source(source, **{k: v for k, v in options.items() if k != "title"})
    task, dropped = make_task(database.task, recipe)
    task = replace(task, name=folder.resolve().name, title=options.get("title", task.title))

    files = task_files(task)
    digest = sha256("".join(files.values()).encode())
    if checksum not in (None, digest):
        raise InputError(f"the task cannot be made again: {source} has changed since", toml)
    record = {"format": _FORMAT, "source": _address(source, folder), **options}
    record = {name: x for name, x in record.items() if x is not None} | _typed(asdict(recipe))
    public = {name: text for name, text in files.items() if name != FILES["gold"]}
    public[FILES["about"]] = tomli_w.dumps(describe(task))
    if database.credit:
        public["CREDIT.txt"] = "\n".join(database.credit.values()) + "\n"
    files[FILES["about"]] = tomli_w.dumps(
        {"recipe": record | {"checksum": digest}} | describe(task)
    )
    data = {name: text.encode() for name, text in files.items()} | {ARCHIVE: _zipped(public)}
    write_together({folder / name: content for name, content in data.items()})
    return Split(task, dropped, (*database.notes, *_shortcomings(database, task, recipe)))


def _typed(options: Mapping[str, Any]) -> dict[str, Any]:
    typed = {}
    for name, value in options.items():
        if name not in _OPTIONS:
            raise unknown("option", name, _OPTIONS)
        try:
            typed[name] = None if value is None else _OPTIONS[name](value)
        except (LookupError, OverflowError, TypeError, ValueError):
            raise UsageError(f"{name} cannot be {value!r}.") from None
    return {name: value for name, value in typed.items() if value is not None}


def _address(source: SourceLike, folder: Path) -> str | None:
    """From the task's folder, so that the two can move together."""
    if not isinstance(source, str | os.PathLike):
        return None
    if source == "wals":
        return "wals"
    address = Path(os.path.relpath(Path(source).resolve(), folder.resolve())).as_posix()
    return address if "/" in address else f"./{address}"


def _recorded(path: Path) -> tuple[str | Path, dict[str, Any], object]:
    """The source, options and checksum that a `task.toml` records."""
    record = read_toml(path, KEYS).get("recipe")
    if not isinstance(record, dict) or not isinstance(source := record.pop("source", None), str):
        raise InputError("it has no [recipe] with a source, so the task cannot be made again", path)
    if record.pop("format", None) != _FORMAT:
        raise InputError(f"this version of walsbench reads a [recipe] of format {_FORMAT}", path)
    checksum = record.pop("checksum", None)
    try:
        return source if source == "wals" else path.parent / source, _typed(record), checksum
    except UsageError as error:
        raise InputError(str(error), path) from None


def _zipped(files: Mapping[str, str]) -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            entry = zipfile.ZipInfo(name)  # undated, so that the same task is the same bytes
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def _shortcomings(source: Source, task: Task, recipe: Recipe) -> list[str]:
    """Where the database lacks what the recipe goes by."""
    level, notes = task.controlled_by, []
    loose = sum(not getattr(language, level) for language in task.languages)
    unplaced = int(np.isnan(task.coordinates).any(axis=1).sum())
    if not task.controlled:
        notes.append("No genus or family is held out, so the test languages are a random sample.")
        if any(x.glottocode and not x.family for x in source.task.languages):
            notes.append("--from-wals takes genealogy from WALS, by Glottocode.")
        return notes
    if level == "family" and not any(language.genus for language in task.languages):
        notes.append("The source has no genera, so families are held out.")
    if loose:
        notes.append(f"{loose:,} languages have no {level}, and form no group.")
    if unplaced and recipe.radius:
        notes.append(f"{unplaced:,} languages have no coordinates, so the radius passes them by.")
    return notes
