"""The one-hot layout that array-based systems work in."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Encoding:
    """A column per (feature, value), feature by feature and by rising value number."""

    def __init__(self, inventories: Sequence[Sequence[int]], known: NDArray[np.int32]) -> None:
        self.sizes = np.array([len(numbers) for numbers in inventories], np.intp)
        """Per feature, how many values it has. A feature that is never visible has none."""
        self.starts = np.concatenate([[0], np.cumsum(self.sizes)])
        """Feature `f` owns the columns from `starts[f]` up to `starts[f + 1]`."""
        self.feature = np.repeat(np.arange(len(self.sizes)), self.sizes)
        """Per column, its feature."""
        self.number = np.array([n for numbers in inventories for n in numbers], np.int32)
        """Per column, its value number."""
        self.width = len(self.number)
        self.column = self.columns_of(known)
        """Per language and feature, the column of the known value, or -1."""

    def span(self, feature: int | np.integer[Any]) -> slice:
        """The columns of one feature."""
        return slice(self.starts[feature], self.starts[feature + 1])

    def columns_of(self, values: NDArray[np.int32]) -> NDArray[np.int32]:
        """A matrix of value numbers as columns, with -1 for what no inventory holds."""
        columns = np.full(values.shape, -1, np.int32)
        for feature in np.flatnonzero(self.sizes):
            numbers, wanted = self.number[self.span(feature)], values[:, feature]
            at = np.searchsorted(numbers, wanted).clip(max=len(numbers) - 1)
            columns[:, feature] = np.where(numbers[at] == wanted, self.starts[feature] + at, -1)
        return columns

    def columns_by_value(self) -> dict[tuple[int, int], int]:
        """Each column, by its feature and its value number."""
        values = zip(self.feature.tolist(), self.number.tolist(), strict=True)
        return {value: column for column, value in enumerate(values)}

    def onehot(self) -> NDArray[np.float32]:
        """The known cells as ones, in a matrix of languages by columns."""
        ones = np.zeros((len(self.column), self.width), np.float32)
        rows, features = np.nonzero(self.column >= 0)
        ones[rows, self.column[rows, features]] = 1
        return ones

    def by_feature(self, scores: NDArray[Any]) -> NDArray[Any]:
        """Sum the last axis from columns to features."""
        filled = self.sizes > 0
        found = np.add.reduceat(scores, self.starts[:-1][filled], axis=-1)
        sums = np.zeros((*found.shape[:-1], len(filled)), found.dtype)
        sums[..., filled] = found
        return sums

    def totals(self, scores: NDArray[Any]) -> NDArray[Any]:
        """For each column on the last axis, the sum over the columns of its feature."""
        return np.repeat(self.by_feature(scores), self.sizes, axis=-1)

    def best(self, scores: NDArray[Any]) -> NDArray[np.int32]:
        """Per row and feature, the value number with the top score. Ties go to the lower."""
        values = np.full((len(scores), len(self.sizes)), -1, np.int32)
        for feature in np.flatnonzero(self.sizes):
            span = self.span(feature)
            values[:, feature] = self.number[span][scores[:, span].argmax(axis=1)]
        return values

    def commonest(self) -> NDArray[np.int32]:
        """Per feature, the value number that most known cells have. Ties go to the lower."""
        counts = np.bincount(self.column[self.column >= 0], minlength=self.width)
        return np.asarray(self.best(counts[None])[0])
