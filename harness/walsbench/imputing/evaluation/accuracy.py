"""The accuracy to expect in the gaps, from the test's marks weighted to stand for them."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.task import UNKNOWN
from walsbench.imputing.deciding import too_uncertain
from walsbench.imputing.evaluation.holdout import FEWEST_LANGUAGES, HiddenCells, hold_out
from walsbench.imputing.filled import Cells, FilledTask, Status
from walsbench.imputing.job import ImputationJob
from walsbench.metrics.intervals import ALPHA, Z
from walsbench.metrics.marks import Marks
from walsbench.splits.schemes import BANDS, bands_of

Row = dict[str, Any]

_RESAMPLES = 1000
_RAKING_PASSES = 10
_UNTESTED: Row = {
    "Tested": 0,
    **dict.fromkeys(("Accuracy", "Margin", "Majority", "Probability", "ECE"), math.nan),
    "Better": None,
}


def with_accuracy(filling: FilledTask, job: ImputationJob, min_probability: float) -> FilledTask:
    """The filling with the accuracy to expect of its predictions."""
    gaps, task = filling.having(Status.PREDICTED), filling.source.task
    if not gaps.any():
        return replace(filling, accuracy=[{"Known": "any", "Filled": 0, **_UNTESTED}])
    filled, columns = gaps.sum(axis=0), np.arange(len(task.features))
    recorded, features = task.known != UNKNOWN, np.asarray(filling.selected.any(axis=0))
    if job.joined.borrowed and not _testable(job, filled):
        recorded = job.spread(filling.status == Status.LOOKED_UP) | job.spread(recorded)
        gaps, features = job.spread(gaps), job.spread(features[None])[0]
        columns = job.joined.columns
        job, filling = (
            job.of_borrowed_database(),
            replace(filling, tested_on=job.joined.database.name),
        )

    features |= job.predictor.key is not None  # a test that is kept must serve every selection
    undescribed = bool(2 * gaps[~recorded.any(axis=1)].sum() > gaps.sum())
    tested = hold_out(job, undescribed, features)
    tested = tested[~too_uncertain(tested.probability, min_probability)]
    overall, figures = job.remember(
        ["features", undescribed, features, min_probability],
        lambda: _whole_table(tested, job.applicable_gaps, job.observed),
    )
    by_feature = [
        {"Parameter_ID": feature.id, "Parameter_Name": feature.name, "Filled": count} | figures[at]
        for feature, count, at in zip(task.features, filled.tolist(), columns, strict=True)
        if count
    ]
    accuracy = _by_known(tested, gaps, recorded)
    if filling.selected.all() or not overall["Tested"]:
        overall = accuracy[0]
    return replace(filling, accuracy=accuracy, by_feature=by_feature, overall=overall)


def _testable(job: ImputationJob, filled: NDArray[np.intp]) -> bool:
    """Whether the source has enough languages, and cells of its own for most of the gaps."""
    return job.own >= FEWEST_LANGUAGES and 2 * filled[job.observed.any(axis=0)].sum() > filled.sum()


def _by_known(tested: HiddenCells, gaps: Cells, recorded: Cells) -> list[Row]:
    """A row for all the gaps, and one per band of how many features their language has."""
    tested, weight = _weighted(tested, gaps, recorded)
    rows = [{"Known": "any", "Filled": int(gaps.sum()), **_figures(tested, weight)}]
    for band, label in enumerate(BANDS.values()):
        if filled := int(gaps[bands_of(recorded) == band].sum()):
            own = tested.band == band
            rows.append({"Known": label, "Filled": filled, **_figures(tested[own], weight[own])})
    return rows


def _whole_table(tested: HiddenCells, gaps: Cells, recorded: Cells) -> tuple[Row, list[Row]]:
    """The figures of all its gaps, and those of each feature in order."""
    overall = _figures(*_weighted(tested, gaps, recorded))
    tested, weight = _weighted(tested, gaps, recorded, by_feature=False)
    chosen = (tested.feature == feature for feature in range(gaps.shape[1]))
    return overall, [_figures(tested[own], weight[own]) for own in chosen]


def _figures(tested: HiddenCells, weight: NDArray[np.float64]) -> Row:
    row = _UNTESTED | {"Tested": len(weight)}
    if not len(weight):
        return row
    marks = tested.marks(weight)
    majority, overall_majority = _baseline(tested, marks)
    row |= {"Accuracy": marks.micro, "Majority": majority.micro}
    if marks.confidence is not None:
        row["Probability"] = float(np.average(marks.confidence, weights=weight))
        row["ECE"] = marks.score("ece")
    if (languages := len(np.unique(tested.language))) > 1:
        row["Margin"] = _margin(marks, weight)
    if languages >= FEWEST_LANGUAGES:
        # Hiding a cell tips an even count against its value, so a coin would beat that majority.
        rivals = [majority]
        if (overall_majority.predicted != majority.predicted).any():
            rivals.append(overall_majority)
        if marks.micro <= majority.micro and majority.micro < 1:
            row["Better"] = False
        elif all(_beats(marks, rival) for rival in rivals):
            row["Better"] = True
    return row


def _baseline(tested: HiddenCells, marks: Marks) -> tuple[Marks, Marks]:
    """The marks of the commonest visible value, and of the commonest of all.

    Each is counted in the source alone or with the other databases, whichever scores better.
    """

    def better(*answers: NDArray[np.int32]) -> Marks:
        return max((replace(marks, predicted=x) for x in answers), key=lambda x: x.micro)

    return (
        better(tested.majority, tested.own_majority),
        better(tested.overall_majority, tested.own_overall_majority),
    )


def _beats(marks: Marks, rival: Marks) -> bool:
    """By a one-tailed paired test."""
    if marks.micro <= rival.micro:
        return False
    return marks.compare(rival, resamples=_RESAMPLES).p / 2 < ALPHA


def _margin(marks: Marks, weight: NDArray[np.float64]) -> float:
    """Half a 95% interval, allowing for the tested languages being each other's evidence.

    Two languages that agree by luck are both got right. Resampling cannot see that, and it can add
    up to the variance of independent cells once more.
    """
    estimate = marks.estimate(resamples=_RESAMPLES)
    variance = estimate.value * (1 - estimate.value) * np.square(weight / weight.sum()).sum()
    widest = max(estimate.value, 1 - estimate.value)
    return min(widest, math.sqrt(estimate.margin**2 + Z**2 * max(0, variance)))


def _weighted(
    tested: HiddenCells, gaps: Cells, recorded: Cells, by_feature: bool = True
) -> tuple[HiddenCells, NDArray[np.float64]]:
    """Raked until each band, and each feature, weighs as much as it does among the gaps."""
    band = _pooled_bands(tested)
    margins = [
        (band[tested.band], np.bincount(band[bands_of(recorded)], gaps.sum(axis=1), len(BANDS)))
    ]
    margins += [(tested.feature, gaps.sum(axis=0))] * by_feature
    weight = np.ones(len(tested.band))
    for group, totals in margins * _RAKING_PASSES:
        weight *= (totals / np.bincount(group, weight, len(totals)).clip(min=1e-12))[group]
    return tested[weight > 0], weight[weight > 0]


def _pooled_bands(tested: HiddenCells) -> NDArray[np.intp]:
    """For each band, the nearest that has enough tested languages to speak for it."""
    bands = np.arange(len(BANDS))
    languages = np.array([len(np.unique(tested.language[tested.band == band])) for band in bands])
    enough = bands[languages >= FEWEST_LANGUAGES]
    if not len(enough):
        return np.zeros_like(bands)
    return np.asarray(enough[np.abs(bands[:, None] - enough).argmin(axis=1)])
