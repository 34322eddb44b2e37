"""The accuracy test: known cells are hidden the way the gaps lie, and filled as gaps are."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.prediction import DIGITS
from walsbench.core.task import UNKNOWN, Task
from walsbench.imputing.deciding import decide
from walsbench.imputing.filled import Cells, Notes, Status
from walsbench.imputing.job import ImputationJob
from walsbench.metrics.marks import Marks
from walsbench.splits.schemes import GAP_SHARE, bands_of, hide_like_gaps

FEWEST_LANGUAGES = 10
"""That a test must reach, for a verdict."""

_ENOUGH, _USUAL_ROUNDS = 5000, 5  # a small database gets more rounds, for as many cells
_MOST_ROUNDS = 20  # to reach enough languages, where each round hides one or two whole
_UNDESCRIBED = 0.25  # made-up languages with only gaps to imitate, as a share of the real ones


@dataclass(frozen=True, eq=False)
class HiddenCells:
    """Arrays with an entry per hidden cell that was filled. Features are the source's."""

    language: NDArray[np.intp]
    feature: NDArray[np.intp]
    band: NDArray[np.intp]
    """By how many features the language was left with."""
    gold: NDArray[np.int32]
    predicted: NDArray[np.int32]
    probability: NDArray[np.float64]
    majority: NDArray[np.int32]
    """The feature's commonest value among the cells that stayed visible."""
    overall_majority: NDArray[np.int32]
    """Its commonest value among all cells, the hidden ones included."""
    own_majority: NDArray[np.int32]
    """Like `majority`, but in the source's own cells, without those of other databases."""
    own_overall_majority: NDArray[np.int32]

    def __getitem__(self, rows: NDArray[Any]) -> HiddenCells:
        return HiddenCells(*(getattr(self, field.name)[rows] for field in fields(self)))

    def marks(self, weight: NDArray[np.float64]) -> Marks:
        confidence = None if np.isnan(self.probability).any() else self.probability
        return Marks(self.language, self.feature, self.predicted, self.gold, weight, confidence)


def hold_out(job: ImputationJob, undescribed: bool, features: NDArray[np.bool_]) -> HiddenCells:
    """Test on these features. With `undescribed`, some languages are hidden whole."""
    columns = job.remember(
        ["tested", undescribed, features], lambda: _rounds(job, undescribed, features)
    )
    return HiddenCells(
        *(np.array(x, float if name == "probability" else int) for name, x in columns)
    )


def _rounds(
    job: ImputationJob, undescribed: bool, features: NDArray[np.bool_]
) -> list[tuple[str, Any]]:
    recorded, gaps = job.observed, job.applicable_gaps
    if undescribed or not gaps.any():
        padding = (0, math.ceil(_UNDESCRIBED * len(recorded))), (0, 0)
        recorded, gaps = np.pad(recorded, padding), np.pad(gaps, padding, constant_values=True)
    rng = np.random.default_rng(job.predictor.seed)
    masks: list[Cells] = []
    usual = min(_USUAL_ROUNDS, math.ceil(_ENOUGH / (GAP_SHARE * recorded.sum())))
    wanted = min(FEWEST_LANGUAGES, job.observed.any(axis=1).sum())
    while len(masks) < usual or (
        len(masks) < _MOST_ROUNDS and np.any(masks, (0, 2)).sum() < wanted
    ):
        masks.append(hide_like_gaps(gaps, recorded, rng)[: job.own])
    if job.joined.borrowed and job.predictor.model:  # nothing is refitted, so ask all at once
        masks = [np.vstack(masks)]
    rounds = [
        _round(job, hidden, features, f"Testing on known cells ({number} of {len(masks)})")
        for number, hidden in enumerate(masks, 1)
    ]
    return [
        (x.name, np.concatenate([getattr(y, x.name) for y in rounds])) for x in fields(HiddenCells)
    ]


def _round(
    job: ImputationJob, hidden: Cells, features: NDArray[np.bool_], doing: str
) -> HiddenCells:
    """Neither the system nor the search for constraints sees the hidden cells."""
    database, predictor, question = job.without(hidden)
    question = replace(question, asked=job.spread(hidden & features))
    tested = np.asarray(hidden.any(axis=1))
    question = question.select(tested, np.ones(len(question.features), bool))
    regularities = job.regularities_of(database)
    decision = decide(predictor, question, regularities, Notes(), doing, alone=True)
    cells = np.nonzero(question.asked & (decision.status == Status.PREDICTED))
    row, column = np.flatnonzero(tested)[cells[0]], cells[1]
    language, feature = row % job.own, job.source_features[column]
    visible, source = np.resize(job.observed, hidden.shape) & ~hidden, job.joined.source.task
    majority = database.encoding.commonest()[column]
    shown = np.where(visible, np.resize(source.known[: job.own], hidden.shape), UNKNOWN)
    own_majority = np.array(
        [_commonest(source, table) for table in np.split(shown, len(shown) // job.own)]
    )[row // job.own, feature]
    return HiddenCells(
        language,
        feature,
        bands_of(visible)[row],
        source.known[language, feature],
        decision.prediction.values[cells],
        decision.prediction.confidence[cells].astype(float).round(DIGITS),
        majority,
        job.predictor.database.encoding.commonest()[column],
        own_majority,
        source.encoding.commonest()[feature],
    )


def _commonest(source: Task, known: NDArray[np.int32]) -> NDArray[np.int32]:
    return replace(source, known=known).encoding.commonest()
