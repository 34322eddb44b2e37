"""The largest input that is accepted. Each limit is several times the largest real use."""

from walsbench.core.errors import InputError

LIMITS = {
    "bytes": 256 * 2**20,  # of one file, or of what an archive unpacks to
    "bytes in a submission": 64 * 2**20,
    "lines": 10_000_000,
    "characters in a line": 2_000_000,
    "languages": 50_000,
    "features": 5_000,
    "cells": 20_000_000,  # languages times features, known or not
    "cells in a table": 40_000_000,  # rows times columns, of any layout
    "values": 10_000,  # summed over the features
    "spellings of cells": 100_000,  # distinct ones, in a task or a submission
}


def refuse_above(unit: str, count: int, path: object = None, line: int | None = None) -> None:
    """Raise an `InputError` if `count` is past the limit for `unit`."""
    if count > LIMITS[unit]:
        raise InputError(f"too large: the limit is {LIMITS[unit]:,} {unit}", path, line)


def refuse_larger_table(languages: int, features: int, path: object = None) -> None:
    """Hold a table of languages by features to the limits, before it is allocated."""
    refuse_above("languages", languages, path)
    refuse_above("features", features, path)
    refuse_above("cells", languages * features, path)
