"""Whether code or data has changed: the one fingerprint, and the cache that goes by it."""

import hashlib
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from walsbench.files.cache import Cache
from walsbench.files.disk import file_sha256

HARNESS = Path(__file__).parents[1]


def fingerprint(paths: Iterable[Path]) -> str:
    """One SHA-256 of these files, and of the names and contents of those in these folders."""
    digest = hashlib.sha256()
    for path in paths:
        for file in files_in(path):
            try:
                content = file_sha256(file)
            except OSError:
                content = "absent"
            digest.update(os.fsencode(f"{str(file).removeprefix(str(path))}\0{content}"))
    return digest.hexdigest()


def files_in(path: Path) -> list[Path]:
    """The file itself, or all that lie under a folder but for Python's compiled ones."""
    if not path.is_dir():
        return [path]
    tree = os.walk(path, followlinks=True)
    folders = ((Path(x), names) for x, _, names in tree if not x.endswith("__pycache__"))
    return [folder / name for folder, names in sorted(folders) for name in sorted(names)]


def derived_cache() -> Cache:
    """For all that walsbench computes and can compute again. A change to walsbench empties it."""
    return Cache("derived", scope=_harness_fingerprint())


@cache
def _harness_fingerprint() -> str:
    return fingerprint([HARNESS])
