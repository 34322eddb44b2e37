"""The five numbers that the network sees of a language."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from walsbench import Task


def attributes(task: Task, standardise: bool) -> NDArray[np.float32]:
    """Per language: longitude, latitude, and the indices of its genus, family and first country."""
    missing = np.isnan(task.coordinates)
    means = np.nansum(task.coordinates, axis=0) / np.maximum(1, (~missing).sum(axis=0))
    latitude, longitude = np.where(missing, means, task.coordinates).T
    names = zip(
        *((x.genus, x.family, min(x.countries, default="")) for x in task.languages), strict=True
    )
    x = np.column_stack([longitude, latitude, *(_index(column, longitude) for column in names)])
    if standardise:
        x = (x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-6)
    return x.astype(np.float32)


def _index(names: Sequence[str], longitude: NDArray[np.float64]) -> NDArray[np.intp]:
    """Number the names from west to east, so that one unseen in training lies among neighbours."""
    _, name, counts = np.unique(names, return_inverse=True, return_counts=True)
    west_to_east = np.argsort(np.bincount(name, longitude) / counts, kind="stable")
    return np.argsort(west_to_east)[name]
