"""Paired permutation tests, which swap two systems' answers language by language."""

from dataclasses import dataclass

import numpy as np

from walsbench.core.progress import Report
from walsbench.metrics.intervals import (
    ALPHA,
    RESAMPLES,
    Contributions,
    Estimate,
    Floats,
    Indices,
    blocks,
)

_PERMUTATIONS = 10_000
_PER_TEST = 50  # permutations, so that the smallest p stays under ALPHA after Holm's correction
_MOST_TESTS = 10_000  # past these, sampling that finely takes too long, and the bound decides
_FEW_TESTS = 1_000  # up to these, no pair stops before _PERMUTATIONS
_ENOUGH = 400  # permutations as extreme as the data: p is then known to within a twentieth
_UNITS = 2**29  # in a score of 1, so that a difference of two fits an int32
_TIE = 3  # units within which rounding may have broken a tie
_NEWTON_STEPS = 6


@dataclass(frozen=True)
class Difference(Estimate):
    """One accuracy less another, with its interval and the p of a two-tailed paired test."""

    p: float

    @property
    def better(self) -> bool:
        """Whether the first is significantly above the second."""
        return self.value > 0 and self.p < ALPHA


def paired_differences(
    found: Contributions,
    moves: Floats,
    pairs: tuple[Indices, Indices],
    seed: int,
    report: Report = lambda *_: None,
) -> Floats:
    """A column per pair of accuracies, with the fields of `Difference` as rows."""
    a, b = pairs
    gaps, margins = found.means[a] - found.means[b], found.difference_margins(moves, a, b)
    p = permutation_test(found.shares, a, b, seed, report)
    return np.array([gaps, (gaps - margins).clip(-1), (gaps + margins).clip(max=1), p])


def difference(found: Contributions, seed: int, resamples: int = RESAMPLES) -> Difference:
    """The first of two accuracies less the second."""
    pair = np.array([0]), np.array([1])
    figures = paired_differences(found, found.bootstrap(seed, resamples), pair, seed)
    return Difference(*figures[:, 0].tolist())


def permutation_test(
    shares: Floats, a: Indices, b: Indices, seed: int, report: Report = lambda *_: None
) -> Floats:
    """Two-tailed p for each pair of the rows `a` and `b`, which have a column per language.

    A row of `shares` sums to the system's score. A swap that ties with the data counts against
    it, so identical systems get 1, and the data count as a swap (Phipson and Smyth 2010). A pair
    stops once its p is known well enough (Besag and Clifford 1991). Where Chernoff's bound on p
    is below what sampling could show, p is that bound.
    """
    (systems, languages), tests = shares.shape, len(a)
    most = max(_PERMUTATIONS, _PER_TEST * tests) if tests <= _MOST_TESTS else _PERMUTATIONS
    fewest = _PERMUTATIONS if tests <= _FEW_TESTS else 0
    bounds = np.ones(tests)
    for pairs in blocks(tests, languages):
        bounds[pairs] = _chernoff_bound(shares[a[pairs]] - shares[b[pairs]])
    sampled = bounds > 1 / (most + 1)
    scores = shares.sum(axis=1)
    observed = (np.abs(scores[a] - scores[b]) * _UNITS).astype(np.int32) - _TIE

    rng = np.random.default_rng(seed)
    extreme, tried = np.zeros((2, tests), np.int64)
    unsettled = np.flatnonzero(sampled)
    for block in blocks(most, max(systems, languages) // 4):
        if not len(unsettled):
            break
        count = block.stop - block.start
        coins = rng.integers(256, size=(count, -(-languages // 8)), dtype=np.uint8)
        kept = shares @ np.unpackbits(coins, 1)[:, :languages].astype(float).T
        signed = ((2 * kept - scores[:, None]) * _UNITS).astype(np.int32)
        for some in blocks(len(unsettled), count):
            at = unsettled[some]
            as_far = np.abs(signed[a[at]] - signed[b[at]]) >= observed[at, None]
            extreme[at] += np.bitwise_count(np.packbits(as_far, 1)).sum(axis=1, dtype=np.int64)
        tried[unsettled] = block.stop
        if block.stop >= fewest:
            unsettled = unsettled[extreme[unsettled] < _ENOUGH]
        report(block.stop, most)
    return np.where(sampled, (extreme + 1) / (tried + 1), bounds)


def _chernoff_bound(differences: Floats) -> Floats:
    """For each row d, p <= 2 exp(sum(log cosh(t d)) - t |sum(d)|) at any t (Chernoff 1952)."""
    lengths = np.linalg.norm(differences, axis=1, keepdims=True)
    d = (differences / lengths.clip(1e-12)).astype(np.float32)
    observed = np.abs(d.sum(axis=1, keepdims=True))
    t = observed.copy()
    for _ in range(_NEWTON_STEPS):
        slopes = d * np.tanh(t * d)
        curvature = (d * d - slopes * slopes).sum(axis=1, keepdims=True)
        t += (observed - slopes.sum(axis=1, keepdims=True)).clip(0) / curvature.clip(1e-3)
    x = np.abs(t * d)
    log_cosh = x + np.log1p(np.exp(-2 * x)) - np.float32(np.log(2))
    exponent = log_cosh.sum(axis=1, dtype=float) - (t * observed)[:, 0]
    return np.asarray(2 * np.exp(exponent.clip(-700, 0)))


def holm(p: Floats) -> Floats:
    """The step-down correction of a family of p-values (Holm 1979)."""
    order = np.argsort(p, kind="stable")
    corrected = np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1)
