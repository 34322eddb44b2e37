"""The task's cells as the arrays that all evidence is computed from."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from walsbench import UNKNOWN, Encoding, Task

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Table:
    """The task's features, then perhaps a yes-or-no feature for each: "has a row for it"."""

    encoding: Encoding
    features: int
    """How many of the features are the task's own."""
    ones: Floats
    """Languages by columns, one-hot."""
    seen: Mask
    """Languages by features."""

    @classmethod
    def of(cls, task: Task, without: Collection[str]) -> Table:
        inventories, known = [list(feature.labels) for feature in task.features], task.known
        if asks_recorded_cells(task) and "rows" not in without:
            inventories += [[0, 1]] * len(inventories)
            known = np.hstack([known, (known != UNKNOWN) | task.asked])
        encoding = Encoding(inventories, known)
        return cls(encoding, len(task.features), encoding.onehot(), encoding.column >= 0)

    @property
    def hinted(self) -> bool:
        return len(self.encoding.sizes) > self.features


@dataclass(frozen=True, eq=False)
class Queries:
    """Languages to predict for. One may come several times, with different cells visible."""

    language: Indices
    visible: Mask
    asked: Mask

    def __getitem__(self, rows: Mask) -> Queries:
        return Queries(self.language[rows], self.visible[rows], self.asked[rows])


def asks_recorded_cells(task: Task) -> bool:
    """Whether the asked cells were recorded and then blanked, and are not just the gaps."""
    languages = task.asked.any(axis=1)
    unasked = (task.known == UNKNOWN) & ~task.asked
    return not task.asks_gaps and bool(unasked[languages].any())


def softmax(logits: Floats) -> Floats:
    """Along the first axis."""
    odds = np.exp(logits - logits.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))


def cut(matrix: Floats, rows: Indices, columns: Indices) -> Floats:
    """A copy of these rows and columns, faster than `np.ix_` makes it."""
    if 6 * len(columns) < matrix.shape[1]:
        return np.asarray(matrix.take(rows[:, None] * matrix.shape[1] + columns))
    return matrix[rows].take(columns, axis=1)
