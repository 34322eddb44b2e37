"""Results kept between runs, in the user's cache folder.

A cache never fails its caller. What is damaged is computed again, and where nothing can be
written the work goes on without it.
"""

from __future__ import annotations

import hashlib
import io
import json
import logging
import shutil
import threading
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import diskcache

log = logging.getLogger("walsbench")
T = TypeVar("T")

SIZE_LIMIT = 2**30
"""The bytes that one cache may hold. Past it, what was used longest ago is dropped."""
_CHECKSUM_BYTES = 4
_OBSTACLES = tuple(
    f"SQLITE_{name}"
    for name in ("BUSY", "LOCKED", "PROTOCOL", "READONLY", "PERM", "CANTOPEN", "FULL", "IOERR")
)


class Cache:
    """One named cache, which any number of threads and processes may share.

    A key is whatever a result depends on, as JSON values. Paths, bytes and NumPy arrays may be
    among them. Each name has its own size limit, so that large models never push out paid replies.
    Scopes share their name's limit, and never each other's results.
    """

    def __init__(self, name: str, scope: str = "", size_limit: int = SIZE_LIMIT) -> None:
        from platformdirs import user_cache_path

        self.name, self.scope, self.size_limit = name, scope, size_limit
        self.folder = user_cache_path("walsbench") / "results" / name
        self._store: diskcache.Cache | None = None
        self._usable = True
        self._opening = threading.Lock()

    def __reduce__(self) -> tuple[type[Cache], tuple[str, str, int]]:
        """A process pool's worker opens the cache for itself."""
        return Cache, (self.name, self.scope, self.size_limit)

    def remember(self, key: object, compute: Callable[[], T]) -> T:
        """The JSON value that is kept under `key`, or else what `compute` returns, kept at once.

        The value comes back as JSON gives it, the first time too, so a tuple is always a list.
        """
        if (data := self.get(key)) is None:
            data = json.dumps(compute(), default=_plain_value).encode()
            self.set(key, data)
        value: T = json.loads(data)
        return value

    def get(self, key: object) -> bytes | None:
        """The bytes that are kept under `key`, if they are there and whole."""
        digest = _digest([self.scope, key])
        sealed = self._attempt(lambda store: store.get(digest))
        if not isinstance(sealed, bytes):
            return None
        checksum, data = sealed[:_CHECKSUM_BYTES], sealed[_CHECKSUM_BYTES:]
        return data if checksum == _checksum(data) else None

    def set(self, key: object, data: bytes) -> None:
        if len(data) > self.size_limit // 2:
            return  # it would push out all else
        digest, sealed = _digest([self.scope, key]), _checksum(data) + data

        def write(store: diskcache.Cache) -> None:
            store.set(digest, sealed)
            if store.volume() > self.size_limit:
                store.cull()

        self._attempt(write)

    def get_folder(self, key: object, load: Callable[[Path], T]) -> T | None:
        """What `load` reads from a temporary copy of the folder that is kept under `key`."""
        import tempfile
        import zipfile

        if (data := self.get(key)) is None:
            return None
        with tempfile.TemporaryDirectory(prefix="walsbench-", ignore_cleanup_errors=True) as folder:
            zipfile.ZipFile(io.BytesIO(data)).extractall(folder)
            return load(Path(folder))

    def set_folder(self, key: object, save: Callable[[Path], object]) -> None:
        """Keep the files that `save` writes into an empty folder."""
        import tempfile
        import zipfile

        packed = io.BytesIO()
        with tempfile.TemporaryDirectory(prefix="walsbench-") as folder:
            save(Path(folder))
            with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
                for path in sorted(Path(folder).rglob("*")):
                    archive.write(path, path.relative_to(folder))
        self.set(key, packed.getvalue())

    def _attempt(self, action: Callable[[diskcache.Cache], T]) -> T | None:
        """The action's result, after one rebuild if the database is damaged, or else `None`."""
        for may_rebuild in (True, False):
            store = None
            try:
                store = self._open()
                return None if store is None else action(store)
            except Exception as error:  # damaged bytes can come out as any error at all
                if may_rebuild and not _is_obstacle(error):
                    self._discard(store)
                    continue
                if self._usable:
                    log.warning("Nothing is cached, since %s is unusable: %s", self.folder, error)
                self._usable = False
        return None

    def _open(self) -> diskcache.Cache | None:
        with self._opening:
            if self._store is None and self._usable:
                self._store = _open_store(self.folder, self.size_limit)
            return self._store if self._usable else None

    def _discard(self, damaged: diskcache.Cache | None) -> None:
        with self._opening:
            if self._store is damaged:  # or else another thread has rebuilt it
                if damaged is not None:
                    damaged.close()
                self._store = None
                shutil.rmtree(self.folder, ignore_errors=True)


def _open_store(folder: Path, size_limit: int) -> diskcache.Cache:
    import diskcache
    from diskcache.core import MODE_BINARY, MODE_RAW

    class BytesOnly(diskcache.Disk):  # type: ignore[misc]
        """diskcache pickles whatever is not text or bytes. Such a row is read as absent."""

        def fetch(self, mode: int, filename: str, value: object, read: bool) -> Any:
            plain = mode in (MODE_RAW, MODE_BINARY)
            return super().fetch(mode, filename, value, read) if plain else None

    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the user's data
    return diskcache.Cache(
        folder,
        disk=BytesOnly,
        size_limit=size_limit,
        eviction_policy="least-recently-used",
        sqlite_mmap_size=0,  # a mapped file that is cut short would end the process
    )


def _is_obstacle(error: Exception) -> bool:
    """Whether the fault lies with the disk, the machine or another process, and not the cache."""
    from diskcache import Timeout

    code = getattr(error, "sqlite_errorname", None) or ""
    return isinstance(error, OSError | MemoryError | Timeout) or code.startswith(_OBSTACLES)


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)


def _digest(key: object) -> str:
    return hashlib.sha256(json.dumps(key, sort_keys=True, default=_plain_key).encode()).hexdigest()


def _plain_key(part: Any) -> object:
    if isinstance(part, Path):
        return str(part)
    if isinstance(part, bytes):
        return {"sha256": hashlib.sha256(part).hexdigest()}
    if getattr(part, "ndim", 0) and hasattr(part, "tobytes") and not part.dtype.hasobject:
        return {"dtype": part.dtype.str, "shape": part.shape, "data": part.tobytes()}
    return _plain_value(part)


def _plain_value(value: Any) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"the cache holds JSON values, and a {type(value).__name__} is not one")
