"""What people hand in: files, folders, zips and DataFrames."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath
from typing import TYPE_CHECKING, Any, TypeAlias

from walsbench.errors import InputError, some
from walsbench.formats.files import read_bytes
from walsbench.limits import refuse_above
from walsbench.running.layout import SAMPLE_FOLDER
from walsbench.running.record import Record
from walsbench.tasks.folder import FILES

if TYPE_CHECKING:
    import pandas as pd

Submission: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
Submissions: TypeAlias = "Submission | Iterable[Submission] | Mapping[str, Submission]"

_SUFFIXES = {".tsv", ".tab", ".csv", ".txt"}
_LITTER = re.compile(r"(readme|licen[cs]e|notes|requirements|leaderboard|report)\.\w+", re.I)


@dataclass(frozen=True)
class Upload:
    name: str
    source: Path | pd.DataFrame

    @property
    def label(self) -> str:
        return str(self.source) if isinstance(self.source, Path) else self.name

    def open(self) -> tuple[str, bytes, Record | None]:
        """Where the submission lies, its bytes, and the run record beside it."""
        path = self.source
        if not isinstance(path, Path):
            keyed = path.index.name is not None or path.index.inferred_type != "integer"
            return self.name, path.to_csv(index=keyed).encode(), None
        if path.suffix.lower() == ".zip":
            return _open_zip(path)
        if path.is_file():
            refuse_above("bytes in a submission", path.stat().st_size, path)
        beside = path.with_suffix(".json")
        if path == beside:
            raise InputError("a JSON file is no submission: name the .tsv beside it", path)
        record = Record.parse(read_bytes(beside), beside) if beside.is_file() else None
        return str(path), read_bytes(path), record


def find_uploads(given: Submissions) -> list[Upload]:
    """Each submission once, under a name of its own. Only one run's folds and seeds share one."""
    if isinstance(given, Mapping):
        return [
            Upload(k, Path(x) if isinstance(x, str | os.PathLike) else x) for k, x in given.items()
        ]
    single = isinstance(given, str | os.PathLike) or hasattr(given, "to_csv")
    items: list[Any] = [given] if single else list(given)  # type: ignore[arg-type]
    files = {f.resolve(): f for x in items if not _is_frame(x) for f in _files(Path(x))}
    for file in [x for x in files if x.suffix in _SUFFIXES]:  # `DIR/*` names the records too
        files.pop(file.with_suffix(".json"), None)
    frames = [Upload(f"DataFrame {n}", x) for n, x in enumerate(filter(_is_frame, items), 1)]
    return [*map(Upload, _names(list(files.values())), files.values()), *frames]


def _is_frame(item: object) -> bool:
    return not isinstance(item, str | os.PathLike)


def _is_submission(path: PurePath, suffixes: set[str]) -> bool:
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts if part != "..")
    litter = _LITTER.fullmatch(path.name) or path.name in FILES.values()
    return path.suffix.lower() in suffixes and not hidden and not litter


def submissions_in(folder: Path, pattern: str = "**/*") -> list[Path]:
    """The files in a folder that are neither records nor litter."""
    inside = folder.glob(pattern)
    found = (x for x in inside if _is_submission(x.relative_to(folder), {*_SUFFIXES, ".zip"}))
    return sorted(filter(Path.is_file, found))


def _files(path: Path) -> list[Path]:
    if not (files := submissions_in(path) if path.is_dir() else [path]):
        raise InputError("no submission (.tsv, .tab, .csv, .txt or .zip) in this folder", path)
    return files


def _names(files: list[Path]) -> list[str]:
    """The stem, with its suffix or as many of its folders as it takes to tell it apart."""
    runs = []
    for file in files:
        parts = PurePath(os.path.abspath(file)).parts  # noqa: PTH100 (a link keeps its own name)
        ours = file.with_suffix(".json").is_file() if file.name else False
        runs.append(tuple(x for x in parts if not (ours and SAMPLE_FOLDER.fullmatch(x))))
    stems = {run: (*run[:-1], PurePath(run[-1]).stem) for run in runs}
    shared = Counter(stems.values())
    tails = {run: run if shared[stem] > 1 else stem for run, stem in stems.items()}
    ends = Counter(tail[-n:] for tail in tails.values() for n in range(1, len(tail) + 1))
    shortest = {
        run: next((t[-n:] for n in range(1, len(t)) if ends[t[-n:]] == 1), t)
        for run, t in tails.items()
    }
    return ["/".join(shortest[run]) for run in runs]


def _open_zip(path: Path) -> tuple[str, bytes, Record | None]:
    """Members are read in memory and never unpacked, so their paths can do no harm."""
    import io
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(path))) as archive:
            members = {PurePosixPath(x.filename.replace("\\", "/")): x for x in archive.infolist()}
            found = [name for name in members if _is_submission(name, _SUFFIXES)]
            if len(found) != 1:
                listed = f": {some(found)}. Send one to a zip" if found else ""
                raise InputError(f"expected one submission, found {len(found)}{listed}", path)

            def read(name: PurePosixPath) -> bytes:
                member = members[name]
                refuse_above("bytes in a submission", member.file_size, path)
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InputError("zip it again with the usual (deflate) compression", path)
                with archive.open(member) as file:
                    return file.read(member.file_size + 1)

            beside = found[0].with_suffix(".json")
            record = Record.parse(read(beside), f"{path}/{beside}") if beside in members else None
            return f"{path}/{found[0]}", read(found[0]), record
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise InputError(f"not a readable zip file ({error})", path) from None
