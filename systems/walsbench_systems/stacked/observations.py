"""A database's known cells, as the arrays that all evidence is computed from."""

import hashlib
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from walsbench import UNKNOWN, Regions, Task
from walsbench.toolkit import Encoding

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Columns = NDArray[np.int32]
"""Languages by features: the one-hot column of each visible cell, and -1 elsewhere."""

LARGEST_REGION = 3500
"""In languages. It keeps the time in proportion to the size of the database."""


class Observations:
    """The encoding has the database's features, and then perhaps the rows hint.

    The hint is one more yes-or-no feature for each: whether the language has a row for it. It is
    there only if the asked cells were recorded and then blanked.
    """

    def __init__(self, database: Task, without: Collection[str]) -> None:
        self.database, self.without = database, without
        self.own = np.array([not feature.evidence_only for feature in database.features], bool)
        """Per feature of the database, whether it can be asked."""
        self.blanked = _asks_blanked_cells(database, self.own)
        self.hinted = self.blanked and "rows" not in without
        inventories = [list(feature.labels) for feature in database.features]
        hints = [[0, 1]] * int(self.own.sum() * self.hinted)
        self.encoding = Encoding(inventories + hints, self._with_hint(database))
        self.width = int(self.encoding.starts[len(inventories)])
        """How many columns come before those of the hint."""
        self.targets = self.own & (self.encoding.sizes[: len(inventories)] > 1)
        """Per feature of the database, whether there is anything to predict."""
        self.known: Mask = self.encoding.column[:, : len(inventories)] >= 0

        ones = onehot(self.encoding.column, self.encoding.width)
        self.counts = ones.sum(axis=0, dtype=np.float32)
        self.shares: Floats = self.counts / np.maximum(self.encoding.totals(self.counts), 1)
        """Per column, the value's share of the languages that have its feature."""
        self._bits = _pack(ones)

        described = np.flatnonzero(self.known[:, self.own].any(axis=1))
        self.regions = Regions([database.languages[at] for at in described], LARGEST_REGION)
        self.region_rows = [described[members] for members in self.regions.members]
        """For each region, its rows of the database. A language without a cell is in none."""

    def columns_of(self, question: Task) -> Columns:
        return self.encoding.columns_of(self._with_hint(question))

    def cooccurrences(self, feature: int, languages: Mask) -> Floats:
        """The feature's values by all columns: how many of these languages have both."""
        values = self._bits[:, self.encoding.span(feature)] & _pack(languages[:, None])
        both = np.bitwise_count(values[:, :, None] & self._bits[:, None, :])
        return np.asarray(both.sum(axis=0, dtype=np.uint16), np.float32)

    def fingerprint(self) -> str:
        """Changes with anything that a saved model depends on."""
        places = [(*x.columns(), x.lineage) for x in self.database.languages]
        digest = hashlib.sha256(repr([places, sorted(self.without)]).encode())
        for array in (self.encoding.column, self.encoding.sizes, self.own):
            digest.update(array.tobytes())
        return digest.hexdigest()

    def _with_hint(self, task: Task) -> NDArray[np.int32]:
        if not self.hinted:
            return task.known
        has_row = ((task.known != UNKNOWN) | task.asked)[:, self.own]
        hint = np.where(task.asks_gaps, UNKNOWN, has_row)  # a gap is asked with or without a row
        return np.hstack([task.known, hint], dtype=np.int32)


def onehot(columns: Columns, width: int) -> Mask:
    """Languages by columns."""
    ones = np.zeros((len(columns), width + 1), bool)  # a spare column takes every -1
    np.put_along_axis(ones, columns, True, axis=1)
    return ones[:, :width]


def submatrix(matrix: Floats, rows: Indices, columns: Indices) -> Floats:
    """A copy of these rows and columns, faster than `np.ix_` makes it or `take` checks it."""
    return matrix.take(rows, axis=0).take(columns, axis=1, mode="wrap")


def softmax(logits: Floats) -> Floats:
    """Along the first axis."""
    odds = np.exp(logits - logits.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))


def _asks_blanked_cells(task: Task, own: Mask) -> bool:
    """A task that asks for every unknown cell of its test languages asks for gaps too."""
    unasked = (task.known == UNKNOWN) & ~task.asked & own
    return not task.asks_gaps and bool(unasked[task.asked.any(axis=1)].any())


def _pack(ones: Mask) -> NDArray[np.uint64]:
    """Each column as a set of bits, with 64 languages to a row."""
    words = np.zeros((ones.shape[1], -(-len(ones) // 64) * 8), np.uint8)
    words[:, : -(-len(ones) // 8)] = np.packbits(ones, axis=0).T
    return np.ascontiguousarray(words.view(np.uint64).T)
