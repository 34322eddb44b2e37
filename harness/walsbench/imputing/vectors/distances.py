"""Distances between languages, each from 0 to 1."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from walsbench.core import geography
from walsbench.core.task import UNKNOWN
from walsbench.imputing.vectors.table import VectorTable

Rows = NDArray[np.intp]
Distances = NDArray[np.floating]

WEIGHTS = {"features": 0.55, "genetic": 0.3, "geographic": 0.15}
"""Of the parts of `combined`, as fitted to the transfer scores of Lin et al. (2019)."""

_ANTIPODES_KM = np.pi * geography.EARTH_RADIUS_KM
_NEARBY_KM = 100
_ROWS_AT_ONCE = 512


def by_features(table: VectorTable, these: Rows, those: Rows) -> Distances:
    """The expected share of features in which two languages differ, of those that both have."""
    a, b = table.values[these], table.values[those]
    yes_a, no_a, yes_b, no_b = map(np.nan_to_num, (a, 1 - a, b, 1 - b))
    differing = yes_a @ no_b.T + no_a @ yes_b.T
    compared = (yes_a + no_a) @ (yes_b + no_b).T
    return np.asarray(differing / np.where(compared > 0, compared, np.nan))


def genetic(table: VectorTable, these: Rows, those: Rows) -> Distances:
    """The size of the smallest branch that holds both, on a log scale on which the world is 1.

    A count of shared nodes would depend on how finely a family's tree has been worked out.
    """
    lineages, world = table.lineages, len(table.lineages)
    sizes = np.bincount(lineages[lineages != UNKNOWN])
    smallest = np.full((len(these), len(those)), world)
    for a, b in zip(lineages[these].T, lineages[those].T, strict=True):
        shared = (a[:, None] == b) & (b != UNKNOWN)
        np.copyto(smallest, sizes[b], where=shared)
    return np.asarray(np.log(smallest) / np.log(world))


def geographic(table: VectorTable, these: Rows, those: Rows) -> Distances:
    """The great-circle distance, as a share of the longest. It is NaN without coordinates."""
    kilometres = geography.distances(table.coordinates[these], table.coordinates[those])
    return np.where(np.isfinite(kilometres), kilometres / _ANTIPODES_KM, np.nan)


def on_log_scale(shares: Distances) -> Distances:
    """Geographic distances as `combined` takes them. An unknown place counts as the farthest."""
    steps = _ANTIPODES_KM / _NEARBY_KM
    return np.asarray(np.log1p(np.nan_to_num(shares, nan=1) * steps) / np.log1p(steps))


def combined(table: VectorTable, these: Rows, those: Rows) -> Distances:
    parts = {
        "features": by_features(table, these, those),
        "genetic": genetic(table, these, those),
        "geographic": on_log_scale(geographic(table, these, those)),
    }
    return np.asarray(sum(WEIGHTS[name] * part for name, part in parts.items()))


KINDS: dict[str, Callable[[VectorTable, Rows, Rows], Distances]] = {
    "features": by_features,
    "genetic": genetic,
    "geographic": geographic,
    "combined": combined,
}


def distance_matrix(kind: str, table: VectorTable, these: Rows, those: Rows) -> NDArray[np.float32]:
    """These by those. A language is at 0 from itself, however little is known of it."""
    matrix = np.empty((len(these), len(those)), np.float32)
    for start in range(0, len(these), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        distances = KINDS[kind](table, these[part], those)
        matrix[part] = np.where(these[part, None] == those, 0, distances)
    return matrix
