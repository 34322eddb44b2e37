"""Zip files. Members are read in memory and never unpacked, so their paths can do no harm."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePosixPath

from walsbench.core.errors import InputError
from walsbench.core.limits import refuse_above

_PLAIN_FILE = 0o100644 << 16
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


class Archive:
    """The files in a zip. Every failure is an `InputError` that names `path`."""

    def __init__(self, data: bytes, path: object) -> None:
        self._path = path
        with self._errors():
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        files = (x for x in self._zip.infolist() if not x.filename.endswith(("/", "\\")))
        self.members = {PurePosixPath(x.filename.replace("\\", "/")): x for x in files}

    def read(self, name: PurePosixPath, limit: str = "bytes") -> bytes:
        """One member, if it is within the limit of that name."""
        member = self.members[name]
        refuse_above(limit, member.file_size, f"{self._path}/{name}")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("zip it again with the usual (deflate) compression", self._path)
        with self._errors(), self._zip.open(member) as file:
            return file.read(member.file_size + 1)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            raise InputError(f"not a readable zip file ({error})", self._path) from None


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    """A zip of these files. It is undated, so that the same files give the same bytes."""
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = _PLAIN_FILE
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
