"""Reading text within the size limit, and writing files whole or not at all."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import webencodings

from walsbench.errors import InputError
from walsbench.limits import LIMITS, refuse_above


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


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a hidden path beside `path` to write to. It replaces `path` only on success."""
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror or error}", path) from None


def write_together(files: Mapping[Path, bytes]) -> None:
    """Write every file in full before any of them replaces an earlier one."""
    with ExitStack() as stack:
        for path, data in files.items():
            with stack.enter_context(atomic_path(path)).open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())  # now, so that the renames follow each other at once


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 atomically, with the line ends that `text` has."""
    write_together({path: text.encode()})
