"""Reading text within the size limit, and writing files whole or not at all."""

import hashlib
import os
import platform
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import webencodings

from walsbench.core.errors import InputError
from walsbench.core.limits import LIMITS, refuse_above

_STANDARD_OUTPUT = 1


def read_bytes(path: Path) -> bytes:
    try:
        refuse_above("bytes", path.stat().st_size, path)
        with path.open("rb") as file:
            data = file.read() if path.is_file() else file.read(LIMITS["bytes"] + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None
    refuse_above("bytes", len(data), path)  # a pipe has no size until it is read
    return data


def decode(data: bytes, path: object) -> str:
    """UTF-8, or the Unicode encoding that a byte-order mark names."""
    try:
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError("not UTF-8 text; save it with the UTF-8 encoding", path, line) from None
    return text


def read_text(path: Path) -> str:
    """A user's file as text. Every failure is an `InputError` that names the file."""
    return decode(read_bytes(path), path)


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def file_sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def resolved(path: str | os.PathLike[str]) -> Path:
    """Where a path leads, past symbolic links and `..`, whether or not anything is there."""
    return Path(os.path.realpath(Path(path).expanduser()))


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device, or the file that standard output already goes to."""
    for place in (path, resolved(path)):  # /dev/stdout resolves to nothing when it is a pipe
        with suppress(OSError):
            mode = place.stat().st_mode
            return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)) or is_standard_output(place)
    return False


def is_standard_output(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(_STANDARD_OUTPUT))
    except OSError:
        return False


@contextmanager
def writing_errors(path: Path) -> Iterator[None]:
    """Turn the system's errors into an `InputError` that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror or error}", path) from None


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a draft to write to, which takes the place of `path` only on success.

    Symbolic links are followed and permissions kept. A pipe or a device is sent the draft's bytes.
    This asks nothing about what is replaced: a command's results go through `Outputs`.
    """
    with writing_errors(path), _sending(path) if is_stream(path) else _replacing(path) as draft:
        yield draft


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    target = resolved(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".walsbench-partial-{sha256(platform.node().encode())[:8]}-"
    _remove_abandoned(target.parent, prefix)
    draft = target.with_name(f"{prefix}{os.getpid()}-{os.urandom(4).hex()}{target.suffix}")
    earlier = target.stat() if target.exists() else None
    try:
        draft.touch(0o600 if earlier else 0o666)  # the draft of a private file is private
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if earlier:
            with suppress(PermissionError, AttributeError):  # not ours to give away, or Windows
                os.chown(draft, -1, earlier.st_gid)
                os.chown(draft, earlier.st_uid, -1)
            draft.chmod(stat.S_IMODE(earlier.st_mode))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _remove_abandoned(folder: Path, prefix: str) -> None:
    """Remove the drafts of this machine's processes that were killed while they wrote."""
    for draft in folder.glob(f"{prefix}*"):
        import psutil

        with suppress(OSError, ValueError):
            if not psutil.pid_exists(int(draft.name.removeprefix(prefix).partition("-")[0])):
                draft.unlink()


@contextmanager
def _sending(path: Path) -> Iterator[Path]:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        yield (draft := Path(folder, path.name))
        if is_standard_output(path):  # opened anew, it would have a position of its own
            sys.stdout.flush()
            stream = os.fdopen(os.dup(_STANDARD_OUTPUT), "wb")
        else:
            stream = (path if path.exists() else resolved(path)).open("wb")
        with stream:
            stream.write(draft.read_bytes())


def write_together(files: Mapping[Path, bytes | Iterable[bytes]]) -> None:
    """Write every file, whole or in pieces, before any of them replaces an earlier one."""
    with ExitStack() as stack:
        for path, data in files.items():
            with stack.enter_context(atomic_path(path)).open("wb") as file:
                file.writelines([data] if isinstance(data, bytes) else data)
                file.flush()
                os.fsync(file.fileno())  # now, so that the renames follow each other at once


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 atomically, with the line ends that `text` has."""
    write_together({path: text.encode()})
