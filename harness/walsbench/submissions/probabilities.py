"""The probabilities in a submission."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_NEGLIGIBLE = 0.001
"""What a cell's probabilities may lack of 1 by rounding alone."""


class ProbabilityRows(NamedTuple):
    """A row per value that has a probability."""

    cell: NDArray[np.intp]
    """The index among the asked cells."""
    value: NDArray[np.int64]
    probability: NDArray[np.float64]

    def without_repeats(self) -> "ProbabilityRows":
        rows = np.unique((self.cell << 32) + self.value, return_index=True)[1]
        return ProbabilityRows._make(column[rows] for column in self)

    def completed(self, features: NDArray[np.intp], values: NDArray[np.int64]) -> "ProbabilityRows":
        """With each cell's rows summing to 1. What they lack is shared by the other values.

        `features` has each asked cell's feature. `values` has `(feature << 32) + value`, sorted.
        """
        sums = np.bincount(self.cell, self.probability, len(features))
        short = np.flatnonzero(
            (np.bincount(self.cell, None, len(sums)) > 0) & (sums < 1 - _NEGLIGIBLE)
        )
        starts = np.searchsorted(values, features[short] << 32)
        sizes = np.searchsorted(values, (features[short] + 1) << 32) - starts
        places = np.arange(sizes.sum()) + np.repeat(starts + sizes - sizes.cumsum(), sizes)
        possible = (short.repeat(sizes) << 32) + values[places] % 2**32
        unlisted = np.isin(
            possible, (self.cell << 32) + self.value, assume_unique=True, invert=True
        )
        cell, value = np.divmod(possible[unlisted], 2**32)
        rest = (1 - sums[cell]) / np.bincount(cell)[cell]

        cell, value = np.append(self.cell, cell), np.append(self.value, value)
        probability = np.append(self.probability, rest).clip(np.finfo(float).tiny)
        return ProbabilityRows(cell, value, probability / np.bincount(cell, probability)[cell])
