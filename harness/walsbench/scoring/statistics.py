"""Intervals and paired tests, with the language as the unit of evidence.

Both take a row per system and a column per language, and draw once for all systems.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from walsbench.progress import Report

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

ALPHA = 0.05
RESAMPLES = 5_000
_FEWEST, _MOST = 10_000, 500_000  # permutations
_ENOUGH = 400  # permutations as extreme as the data: p is then known to within a twentieth
_BLOCK = 2**17  # numbers in a working array
_UNITS = 2**29  # in a score of 1, so that a difference of two fits an int32


def deviations(residuals: Floats, weights: Floats, strata: Indices, seed: int) -> Floats:
    """How far each system's score moves in each resample of the languages within their strata.

    `weights` are the languages' shares of the score, and `residuals` what each adds beyond the
    average. Drawing n - 1 of a stratum's n makes the variance unbiased. A language alone in its
    stratum shows no variance, so it is redrawn from the other strata. Where few languages carry
    the score its variance is itself uncertain, so the moves widen as Student's t does, with
    Satterthwaite's degrees of freedom.
    """
    moved = np.zeros((len(residuals), RESAMPLES))
    if len(weights) == 1:
        moved[:, ::2], moved[:, 1::2] = -1, 1  # one language rules nothing out
        return moved
    rng = np.random.default_rng(seed)
    sizes = np.bincount(strata)
    behind = np.where(sizes > 1, sizes, len(weights))[strata]  # the languages behind a variance
    bias = behind / (behind - 1)
    for stratum, size in enumerate(sizes.tolist()):
        own = residuals[:, strata == stratum]
        if size == 1:
            lenders = sizes[strata] > 1 if sizes.max() > 1 else slice(None)
            own = (residuals / weights * np.sqrt(bias))[:, lenders] * weights[strata == stratum]
        drawn, choices = max(1, size - 1), own.shape[1]
        own = (own - own.mean(axis=1, keepdims=True)) * size / drawn
        for block in _blocks(RESAMPLES, choices):
            rows = np.arange(block.stop - block.start)[:, None] * choices
            draws = rng.integers(choices, size=(len(rows), drawn)) + rows
            counts = np.bincount(draws.ravel(), minlength=len(rows) * choices)
            moved[:, block] += own @ counts.reshape(-1, choices).T.astype(float)
    return moved * _student(np.sum(weights**2) ** 2 / np.sum(weights**4 * bias))


def _student(freedom: float) -> float:
    """Student's 97.5th percentile over the normal one, by its series in 1 / freedom."""
    return float(np.polyval([0.811, 1.304, 1.440, 1.210, 1], 1 / freedom))


def margins(moved: Floats) -> Floats:
    """What to add to each score for the two ends of its 95% interval."""
    tail = round(ALPHA / 2 * RESAMPLES)
    return np.sort(moved.astype(np.float32))[:, [tail - 1, -tail]].astype(float)


def paired_margins(moved: Floats, a: Indices, b: Indices) -> Floats:
    """The same for each difference between the systems `a` and `b`."""
    pieces = (margins(moved[a[x]] - moved[b[x]]) for x in _blocks(len(a), RESAMPLES))
    return np.concatenate([np.empty((0, 2)), *pieces])


def permutations(tests: int) -> int:
    """Enough that the smallest p stays well under 0.05 after Holm's correction."""
    return min(max(_FEWEST, 50 * tests), _MOST)


def permutation_tests(
    shares: Floats, a: Indices, b: Indices, seed: int, report: Report = lambda *_: None
) -> Floats:
    """Two-tailed p of each pair, from swapping the two systems' answers language by language.

    A row of `shares` sums to the system's score. A swap that ties with the data counts against
    it, so identical systems get 1. Sampling stops for a pair once its p is known well enough, and
    never starts where Hoeffding's bound on p is below what sampling could show: p is that bound.
    """
    most, (systems, languages) = permutations(len(a)), shares.shape
    scores = shares.sum(axis=1)
    gaps, spreads = np.abs(scores[a] - scores[b]), np.zeros(len(a))
    for x in _blocks(len(a), languages):
        spreads[x] = np.square(shares[a[x]] - shares[b[x]]).sum(axis=1)
    bounds = 2 * np.exp(-np.minimum(gaps**2 / (2 * spreads + 1e-20), 700))
    sampled = bounds > 1 / (most + 1)
    bars = (gaps * _UNITS).astype(np.int32) - 3  # rounding must not break a tie

    rng = np.random.default_rng(seed)
    extreme, tried = np.zeros((2, len(a)), np.int64)
    unsettled = np.flatnonzero(sampled)
    for block in _blocks(most, max(systems, languages) // 4):
        if not len(unsettled):
            break
        count = block.stop - block.start
        bits = np.unpackbits(rng.integers(256, size=(count, -(-languages // 8)), dtype=np.uint8), 1)
        kept = shares @ bits[:, :languages].astype(float).T
        totals = ((2 * kept - scores[:, None]) * _UNITS).astype(np.int32)
        for x in _blocks(len(unsettled), count):
            pairs = unsettled[x]
            apart = np.abs(totals[a[pairs]] - totals[b[pairs]]) >= bars[pairs, None]
            extreme[pairs] += np.bitwise_count(np.packbits(apart, 1)).sum(axis=1, dtype=np.int64)
        tried[unsettled] = block.stop
        if block.stop >= _FEWEST:
            unsettled = unsettled[extreme[unsettled] < _ENOUGH]
        report(block.stop, most)
    return np.where(sampled, (extreme + 1) / (tried + 1), bounds)


def holm(p: Floats) -> Floats:
    """Holm's step-down correction of a family of p-values."""
    order = np.argsort(p, kind="stable")
    corrected = np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1)


def _blocks(rows: int, width: int) -> Iterator[slice]:
    step = max(1, _BLOCK // max(1, width))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))
