"""The one policy for writing a command's results.

A command replaces only its own earlier output of the same kind, unedited, unless it is forced. It
never replaces an input, and never writes two results to one file.

What shows a file to be ours is a receipt in the user's state folder: an empty file that is named
by a hash of the output's kind, name and bytes. That works for any format, and follows a folder
that is moved. Without a receipt the file counts as the user's, so losing them loses no data.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from walsbench.core.errors import InputError, UsageError, some, unknown
from walsbench.files.disk import (
    file_sha256,
    is_stream,
    resolved,
    sha256,
    write_together,
    writing_errors,
)

PathLike = str | os.PathLike[str]
Content = bytes | str | Iterable[bytes | str]
"""A file's content, whole or in pieces. Text is written as UTF-8."""

_RECEIPTS_PER_FOLDER = 200  # in each of 256 folders; the oldest go first
_ANY_TEXT = ("", ".txt")  # extensions that promise no particular format


@dataclass(frozen=True)
class _Claim:
    kind: str
    ours: Callable[[Path], bool] | None


class Outputs:
    """The files that one call writes. Claim them before the long work, and write them after it.

        outputs = Outputs(inputs=[source], force=force)
        outputs.claim("report", path)
        ...
        outputs.write({path: text})

    `inputs` are never replaced, even with `force`. A folder among them stands for every file
    under it, except earlier outputs of the kind that is being written.
    """

    def __init__(self, inputs: Iterable[PathLike] = (), force: bool = False) -> None:
        self._inputs = [resolved(path) for path in inputs]
        self._force = force
        self._claims: dict[Path, _Claim] = {}

    def claim(
        self, kind: str, *paths: PathLike, ours: Callable[[Path], bool] | None = None
    ) -> None:
        """Raise unless all of these may be written. Nothing is created yet.

        `kind` is a noun for messages, and keeps one command's results from replacing another's.
        `ours` is for files that carry their own proof, as runs do: it says whether an existing
        file is an unedited earlier output, and takes the place of receipts.
        """
        for path in map(Path, paths):
            if not is_stream(path):
                self._refuse_collision(path)
            self._claims[resolved(path)] = _Claim(kind, ours)
            self._check(path)

    def write(self, files: Mapping[Path, Content | None]) -> None:
        """Write claimed files, each in full before any replaces an earlier one.

        `None` removes an earlier output that would now be stale.
        """
        for path in files:
            self._check(path)  # it may have changed during the work
        write_together({x: self._pieces(x, data) for x, data in files.items() if data is not None})
        for path, content in files.items():
            if content is None and resolved(path).is_file():
                with writing_errors(path):
                    resolved(path).unlink()

    def _pieces(self, path: Path, content: Content) -> Iterator[bytes]:
        """The receipt is kept before the file is replaced, so an interruption leaves both valid."""
        digest = hashlib.sha256()
        for piece in [content] if isinstance(content, str | bytes) else content:
            data = piece.encode() if isinstance(piece, str) else piece
            digest.update(data)
            yield data
        claim = self._claims[resolved(path)]
        if not (claim.ours or is_stream(path)):
            _keep(_receipt(claim.kind, resolved(path), digest.hexdigest()))

    def _refuse_collision(self, path: Path) -> None:
        target = resolved(path)
        exists = os.path.exists(target)  # noqa: PTH110 (never raises)
        for other, claim in self._claims.items():
            nested = target.is_relative_to(other) or other.is_relative_to(target)
            if nested or (exists and _is_same_file(target, other)):
                raise UsageError(f"{path} collides with the {claim.kind}. Give each its own file.")

    def _check(self, path: Path) -> None:
        target = resolved(path)
        claim = self._claims[target]
        with writing_errors(path):
            if target.is_file() and any(_is_same_file(target, x) for x in self._inputs):
                raise UsageError(f"{path} is an input, which is never overwritten.")
            if is_stream(path):
                return
            if target.is_dir():
                raise UsageError(f"{path} is a folder. Name a file.")
            _refuse_unwritable(target, path)
            if not target.exists():
                return
            is_ours = _is_ours(claim, target)
        if not is_ours and any(target.is_relative_to(folder) for folder in self._inputs):
            raise UsageError(f"{path} is part of an input, which is never overwritten.")
        if self._force:
            return
        advice = "Choose another name, or replace it with --force (force=True in Python)"
        if not is_ours:
            cause = f"it exists, and is not known as an unedited {claim.kind} from walsbench"
            raise InputError(f"{cause}. {advice}", path)
        if not os.access(target, os.W_OK):
            raise InputError(f"it is read-only. {advice}", path)


def format_of(path: PathLike, format: str | None, extensions: Mapping[str, Sequence[str]]) -> str:
    """The format to write: the one asked for, or else the first that has the path's extension.

    `extensions` gives those of each format. An extension that promises something else is refused.
    A pipe or a device needs none, and gets the first format.
    """
    path = Path(path)
    extension = path.suffix.lower()
    if format is not None:
        if format not in extensions:
            raise unknown("format", format, extensions)
        if extension in (*extensions[format], *_ANY_TEXT):
            return format
        raise UsageError(
            f"{path}: a {format} file's name ends in {' or '.join(extensions[format])}."
        )
    for name, known in extensions.items():
        if extension in known or (not extension and is_stream(path)):
            return name
    choices = some(dict.fromkeys(x for known in extensions.values() for x in known if x), 12)
    raise UsageError(f"{path}: its extension names no format that is written here. Use {choices}.")


def _is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False


def _refuse_unwritable(target: Path, path: Path) -> None:
    with suppress(FileNotFoundError):
        target.stat()  # raises for a loop of links, a name too long, or a file as a folder
    folder = next(parent for parent in target.parents if parent.exists())
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"cannot be written: no permission to write in {folder}", path)


def _is_ours(claim: _Claim, target: Path) -> bool:
    if not target.stat().st_size:  # nothing to lose, as in a file that mktemp made
        return True
    if claim.ours:
        return claim.ours(target)
    try:
        return _receipt(claim.kind, target, file_sha256(target)).exists()
    except OSError:
        return False


def _receipt(kind: str, target: Path, checksum: str) -> Path:
    from platformdirs import user_state_path

    name = sha256(os.fsencode(f"{kind}\0{target.name}\0{checksum}"))
    return user_state_path("walsbench") / "receipts" / name[:2] / name[2:]


def _keep(receipt: Path) -> None:
    with suppress(OSError):  # without its receipt, replacing the file takes --force
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.touch()
        newest_first = sorted(receipt.parent.iterdir(), key=lambda x: -x.stat().st_mtime)
        for old in newest_first[_RECEIPTS_PER_FOLDER:]:
            old.unlink()
