"""95% intervals from a stratified bootstrap, with the language as the unit of evidence."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

ALPHA = 0.05
Z = 1.959964
"""The normal quantile at 1 - ALPHA / 2."""
RESAMPLES = 5_000
MEAN_DIGITS = 12
"""That a mean keeps, so that sums in another order still tie."""
_ANY = 100.0  # a move past either end of every metric: one language rules nothing out
_BLOCK = 2**17  # numbers in a working array, so that it stays in the processor's cache


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """The distance to the farther end."""
        return max(self.value - self.low, self.high - self.value)


@dataclass(frozen=True, eq=False)
class Contributions:
    """What each language adds to weighted means over cells. Resampling touches only these.

    A row is one mean, such as one system's accuracy. A column is a language.
    """

    weights: Floats
    """Each language's share of the total weight."""
    shares: Floats
    """A row sums to its mean."""
    residuals: Floats
    """A share, less what the language would add if it were average."""
    strata: Indices
    effective_cells: float
    """How many equally weighted cells would be as informative (Kish 1965)."""

    @classmethod
    def of(
        cls, values: Floats, weights: Floats, language: Indices, group: Indices, strata: Indices
    ) -> Contributions:
        """From a column of `values` per cell, and each cell's weight, language and group.

        The weights sum to 1. A cell is measured against its group's mean. `strata` is by language.
        """
        _, first_cells = np.unique(group * len(strata) + language, return_index=True)
        sizes = np.bincount(group[first_cells])
        # A language alone in its group is its own mean, so it keeps its whole share as residual.
        totals = np.where(sizes > 1, np.bincount(group, weights), np.inf)
        shares, residuals = np.empty((2, len(values), len(strata)))
        for at, row in enumerate(values):
            means = np.bincount(group, row * weights) / totals
            shares[at] = np.bincount(language, row * weights)
            residuals[at] = shares[at] - np.bincount(language, means[group] * weights)
        cells = 1 / float(weights @ weights)
        return cls(np.bincount(language, weights).astype(float), shares, residuals, strata, cells)

    @cached_property
    def means(self) -> Floats:
        return np.asarray(self.shares.sum(axis=1).round(MEAN_DIGITS))

    def bootstrap(self, seed: int, resamples: int = RESAMPLES) -> Floats:
        """How far each mean moves in each resample of the languages within their strata.

        Drawing n - 1 of a stratum's n makes the variance unbiased (Rao and Wu 1988). A language
        alone in its stratum shows no variance, so it is redrawn from the other strata. Where few
        languages carry the mean its variance is itself uncertain, so the moves widen as Student's
        t does, with the degrees of freedom of Satterthwaite (1946).
        """
        residuals, weights, strata = self.residuals, self.weights, self.strata
        moves = np.zeros((len(residuals), resamples))
        if len(weights) == 1:
            moves[:, ::2], moves[:, 1::2] = -_ANY, _ANY
            return moves
        rng = np.random.default_rng(seed)
        sizes = np.bincount(strata)
        sample_size = np.where(sizes > 1, sizes, len(weights))[strata]
        bessel = sample_size / (sample_size - 1)
        for stratum in np.flatnonzero(sizes).tolist():
            size, members = int(sizes[stratum]), strata == stratum
            population = residuals[:, members]
            if size == 1:
                donors = sizes[strata] > 1 if sizes.max() > 1 else slice(None)
                population = (residuals / weights * np.sqrt(bessel))[:, donors] * weights[members]
            draws = max(1, size - 1)
            centred = (population - population.mean(axis=1, keepdims=True)) * size / draws
            for block in blocks(resamples, centred.shape[1]):
                counts = _draw(rng, block.stop - block.start, draws, centred.shape[1])
                moves[:, block] += centred @ counts.T
        freedom = np.sum(weights**2) ** 2 / np.sum(weights**4 * bessel)
        return moves * student_quantile(freedom) / Z

    def difference_margins(self, moves: Floats, a: Indices, b: Indices) -> Floats:
        """Z bootstrap standard errors of each difference between the rows `a` and `b`."""
        if len(self.weights) == 1:
            return np.full(len(a), _ANY)
        covariance = moves @ moves.T / moves.shape[1]
        variance = covariance[a, a] + covariance[b, b] - 2 * covariance[a, b]
        return np.asarray(Z * np.sqrt(variance.round(15).clip(0)))


def _draw(rng: np.random.Generator, resamples: int, draws: int, choices: int) -> Floats:
    """Resamples by choices: how often each was drawn, with replacement."""
    offsets = np.arange(resamples)[:, None] * choices
    drawn = rng.integers(choices, size=(resamples, draws)) + offsets
    counts = np.bincount(drawn.ravel(), minlength=resamples * choices)
    return counts.reshape(resamples, choices).astype(float)


def student_quantile(freedom: float) -> float:
    """Student's t at 1 - ALPHA / 2, by the series of Abramowitz and Stegun (1964), 26.7.5."""
    g1 = (Z**3 + Z) / 4
    g2 = (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96
    g3 = (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384
    g4 = (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160
    return float(Z + g1 / freedom + g2 / freedom**2 + g3 / freedom**3 + g4 / freedom**4)


def percentile_interval(means: Floats, moves: Floats) -> tuple[Floats, Floats]:
    """The low and the high end for each row (Efron and Tibshirani 1993, chapter 13)."""
    tail = max(1, round(ALPHA / 2 * moves.shape[1]))
    ordered = np.sort(moves.astype(np.float32))
    return means + ordered[:, tail - 1], means + ordered[:, -tail]


def wilson_interval(shares: Floats, cells: float) -> tuple[Floats, Floats]:
    """The low and the high end for proportions of independent cells (Wilson 1927)."""
    centre = (shares * cells + Z**2 / 2) / (cells + Z**2)
    spread = Z * np.sqrt((shares * (1 - shares)).clip(0) * cells + Z**2 / 4) / (cells + Z**2)
    return centre - spread, centre + spread


def blocks(rows: int, width: int) -> Iterator[slice]:
    """Slices of the rows of a matrix, each small enough to work on at once."""
    step = max(1, _BLOCK // max(1, width))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))
