"""The metrics. Each is a weighted mean over cells, or is made of several such means."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from walsbench.metrics.intervals import (
    ALPHA,
    Contributions,
    Estimate,
    Floats,
    Indices,
    percentile_interval,
    wilson_interval,
)

ACCURACIES = ("macro", "micro")
PROBABILITY_METRICS = ("log_loss", "brier", "ece")
LEAST_PROBABILITY = 1e-6
"""Log loss counts a smaller probability as this, since a gold value may be in no inventory."""
BINS = 10
"""Of equal width, for calibration."""


class Marked(Protocol):
    """What a metric reads of `Marks`."""

    @property
    def right(self) -> NDArray[np.bool_]: ...

    def needed(self, name: str) -> Floats: ...


@dataclass(frozen=True)
class Mean:
    """The mean of one number per cell."""

    per_cell: Callable[[Marked], Floats]
    highest: float

    def terms(self, marks: Marked) -> Floats:
        """What is averaged: a row per mean, and a column per mark."""
        return self.per_cell(marks)[None]

    def value(self, means: Floats) -> float:
        return float(means[0])

    def estimates(self, found: Contributions, moves: Floats) -> list[Estimate]:
        """One per system, from the rows of all their terms and the bootstrap's moves."""
        ends = (x.clip(0, self.highest).tolist() for x in self._interval(found, moves))
        return list(map(Estimate, found.means.tolist(), *ends))

    def _interval(self, found: Contributions, moves: Floats) -> tuple[Floats, Floats]:
        return percentile_interval(found.means, moves)


class Accuracy(Mean):
    def _interval(self, found: Contributions, moves: Floats) -> tuple[Floats, Floats]:
        """No narrower than for independent cells: a few languages can all agree by chance."""
        low, high = percentile_interval(found.means, moves)
        wilson_low, wilson_high = wilson_interval(found.means, found.effective_cells)
        return np.minimum(low, wilson_low), np.maximum(high, wilson_high)


class CalibrationError:
    """The answer's probability less its accuracy, bin by bin (Naeini et al. 2015)."""

    def terms(self, marks: Marked) -> Floats:
        confidence = marks.needed("confidence")
        inside = confidence_bins(confidence) == np.arange(BINS)[:, None]
        return np.asarray(inside * (confidence - marks.right))

    def value(self, means: Floats) -> float:
        return float(np.abs(means).sum())

    def estimates(self, found: Contributions, moves: Floats) -> list[Estimate]:
        """Noise in the bins only raises the error, so percentiles of it would never reach 0.

        The low end takes off all that noise could have added, by the triangle inequality. The
        high end adds what it could have taken off, with each bin's sign held.
        """
        estimates = []
        by_system = found.means.reshape(-1, BINS), moves.reshape(-1, BINS, moves.shape[1])
        for gaps, noise in zip(*by_system, strict=True):
            error = self.value(gaps)
            added = _exceeded(np.abs(noise).sum(axis=0), ALPHA / 2)
            taken = _exceeded(np.abs(np.sign(gaps) @ noise), ALPHA)
            estimates.append(Estimate(error, max(0.0, error - added), min(1.0, error + taken)))
        return estimates


def confidence_bins(confidence: Floats) -> Indices:
    """The bins are [0, 0.1), [0.1, 0.2) and so on, up to [0.9, 1]."""
    return np.asarray((confidence * BINS).round(6).astype(np.intp).clip(0, BINS - 1))


def _exceeded(draws: Floats, share: float) -> float:
    """The value that only this share of the draws exceeds."""
    return float(np.sort(draws)[-max(1, round(share * len(draws)))])


def _surprisal(marks: Marked) -> Floats:
    return np.asarray(-np.log(marks.needed("gold_probability").clip(LEAST_PROBABILITY)))


_ACCURACY = Accuracy(lambda marks: marks.right.astype(float), 1)
METRICS: dict[str, Mean | CalibrationError] = {
    "macro": _ACCURACY,
    "micro": _ACCURACY,
    "log_loss": Mean(_surprisal, -np.log(LEAST_PROBABILITY)),
    "brier": Mean(lambda marks: marks.needed("squared_error"), 2),
    "ece": CalibrationError(),
}
