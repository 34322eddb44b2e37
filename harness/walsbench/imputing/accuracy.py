"""The accuracy to expect in the gaps, from the test's marks weighted to stand for them."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.imputing.filling import Cells
from walsbench.imputing.trial import Trial
from walsbench.tasks.schemes import BANDS, bands_of

Row = dict[str, Any]

_FEWEST_LANGUAGES = 10  # in a test, for a margin or a verdict
_RESAMPLES = 1000
_RAKING_PASSES = 10


def by_known(trial: Trial, gaps: Cells, recorded: Cells) -> list[Row]:
    """A row for all the gaps, and one per band of how many features their language has."""
    trial, weight = _weighted(trial, gaps, recorded)
    rows = [{"Known": "any", "Filled": int(gaps.sum()), **_figures(trial, weight)}]
    for band, label in enumerate(BANDS.values()):
        if filled := int(gaps[bands_of(recorded) == band].sum()):
            own = trial.band == band
            rows.append({"Known": label, "Filled": filled, **_figures(trial[own], weight[own])})
    return rows


def by_feature(trial: Trial, gaps: Cells, recorded: Cells) -> list[Row]:
    """The figures of each feature, in order."""
    trial, weight = _weighted(trial, gaps, recorded, by_feature=False)
    chosen = (trial.feature == feature for feature in range(gaps.shape[1]))
    return [_figures(trial[own], weight[own]) for own in chosen]


def _figures(trial: Trial, weight: NDArray[np.float64]) -> Row:
    row: Row = {"Tested": len(weight)}
    row |= dict.fromkeys(("Accuracy", "Margin", "Majority", "Probability", "ECE"), math.nan)
    row["Better"] = None
    if not len(weight):
        return row
    marks = trial.marks(weight)
    majority = replace(marks, predicted=trial.majority)
    row |= {"Accuracy": marks.micro, "Majority": majority.micro}
    if marks.confidence is not None:
        row["Probability"] = float(np.average(marks.confidence, weights=weight))
        row["ECE"] = marks.score("ece")
    if len(np.unique(trial.language)) >= _FEWEST_LANGUAGES:
        row["Margin"] = marks.estimate(resamples=_RESAMPLES).margin
        # Hiding a cell tips an even count against its value, so a coin would beat that majority.
        rivals = majority, replace(marks, predicted=trial.hindsight)
        if marks.micro <= majority.micro and majority.micro < 1:
            row["Better"] = False
        elif all(marks.compare(rival, resamples=_RESAMPLES).better for rival in rivals):
            row["Better"] = True
    return row


def _weighted(
    trial: Trial, gaps: Cells, recorded: Cells, by_feature: bool = True
) -> tuple[Trial, NDArray[np.float64]]:
    """Raked until each band, and each feature, weighs as much as it does among the gaps."""
    band = _pooled_bands(trial)
    margins = [
        (band[trial.band], np.bincount(band[bands_of(recorded)], gaps.sum(axis=1), len(BANDS)))
    ]
    margins += [(trial.feature, gaps.sum(axis=0))] * by_feature
    weight = np.ones(len(trial.band))
    for group, totals in margins * _RAKING_PASSES:
        weight *= (totals / np.bincount(group, weight, len(totals)).clip(min=1e-12))[group]
    return trial[weight > 0], weight[weight > 0]


def _pooled_bands(trial: Trial) -> NDArray[np.intp]:
    """For each band, the nearest that has enough tested languages to speak for it."""
    bands = np.arange(len(BANDS))
    tested = np.array([len(np.unique(trial.language[trial.band == band])) for band in bands])
    enough = bands[tested >= _FEWEST_LANGUAGES]
    if not len(enough):
        return np.zeros_like(bands)
    return np.asarray(enough[np.abs(bands[:, None] - enough).argmin(axis=1)])
