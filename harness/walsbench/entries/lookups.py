"""Telling the organiser of entries that are too good to be true.

Accuracy alone cannot tell: a weak system that looks up half of its cells scores like a strong one.
But some answers run against all the visible evidence, and a system that predicts gets few of those.
One that looks up a share of its cells gets that share of them.
"""

import logging
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import some
from walsbench.core.geography import distances
from walsbench.core.task import UNKNOWN, Task
from walsbench.entries.entry import Entry

log = logging.getLogger("walsbench")

_SUSPECT = 0.3
"""The share of the surprising cells, beyond chance, from which an entry is pointed out."""
_SURPRISING = 0.1  # the share of the asked cells
_FEWEST_CELLS = 20  # surprising ones
_HONEST, _ERRORS = 0.15, 3  # the share that predicting can reach, and standard errors beyond it

_MOST_TESTED, _MOST_LANGUAGES, _MOST_VALUES = 500, 1_500, 1_500  # a larger task is sampled
_WEIGHTS = {"genus": 1.0, "family": 0.2}  # of a relative, where a language next door has 1
_NEIGHBOUR_KM, _PRIOR_WEIGHT = 400, 1.5
_SHRINKAGE, _NOISE = 5, 0.1  # languages added to each covariance, and variance to each value


def warn_of_lookups(entries: Sequence[Entry]) -> None:
    """On standard error alone: it is a reason to ask a team, and no proof."""
    by_task: dict[Task, list[Entry]] = {}
    for entry in entries:
        if entry.has_score and entry.task.gold is not None:
            by_task.setdefault(entry.task, []).append(entry)
    suspects = {}
    for task, files in by_task.items():
        surprises = Surprises(task)
        for file in files:
            if surprises.is_suspect(file.answers):
                suspects[file.display_name or file.name] = surprises.share_known(file.answers)
    if suspects:
        log.warning(
            "Too good to be true: %s. That is how many of the answers that run against the visible "
            "evidence it has right, beyond chance. Systems that predict stay well under 30%%, "
            "so ask the team what it used. The board does not show this.",
            some((f"{name} ({share:.0%})" for name, share in suspects.items()), 20),
        )


class Surprises:
    """The asked cells whose gold a simple model finds least likely."""

    def __init__(self, task: Task) -> None:
        assert task.gold is not None
        self._gold, self._feature = task.gold[task.asked], task.asked.nonzero()[1]
        shortfall = _shortfalls(task)[task.asked]
        count = round(_SURPRISING * np.isfinite(shortfall).sum())
        worst = np.argsort(-np.nan_to_num(shortfall), kind="stable")[:count]
        self._cells = worst[shortfall[worst] > 0]
        self._expected = shortfall == 0

    def share_known(self, answers: NDArray[np.int32]) -> float:
        """How many of them are right, less how often those values are given where they are wrong.

        The second term keeps a random guesser, or one who favours rare values, from looking wise.
        """
        given = self._pairs(answers)
        wrong = np.sort(given[self._expected & (answers != self._gold)])
        wanted = self._pairs(self._gold)[self._cells]
        expected = np.sort(self._pairs(self._gold)[self._expected])
        per_feature = np.bincount(self._feature, self._expected)[self._feature[self._cells]]
        chance = _counts(wrong, wanted) / (per_feature - _counts(expected, wanted)).clip(min=1)
        return float(np.mean((given[self._cells] == wanted) - chance))

    def is_suspect(self, answers: NDArray[np.int32]) -> bool:
        if len(self._cells) < _FEWEST_CELLS:
            return False
        noise = _ERRORS * np.sqrt(_HONEST * (1 - _HONEST) / len(self._cells))
        return bool(self.share_known(answers) >= max(_SUSPECT, _HONEST + noise))

    def _pairs(self, values: NDArray[np.int32]) -> NDArray[np.int64]:
        """Each cell's feature and value as one number."""
        return np.asarray((self._feature.astype(np.int64) << 32) + values)


def _counts(ordered: NDArray[np.int64], wanted: NDArray[np.int64]) -> NDArray[np.intp]:
    return ordered.searchsorted(wanted, "right") - ordered.searchsorted(wanted)


def _shortfalls(task: Task) -> NDArray[np.float32]:
    """Per asked cell, how far the model puts the gold below its own answer. NaN if not sampled."""
    languages, features = _sample(task)
    part = task.plain().select(languages, features)
    assert part.gold is not None
    encoding, scores = part.encoding, _scores(part)
    best, gold = (encoding.columns_of(x) for x in (encoding.best(scores), part.gold))
    gaps = np.take_along_axis(scores, best, 1) - np.take_along_axis(scores, gold, 1)
    shortfalls = np.full(task.known.shape, np.nan, np.float32)
    shortfalls[np.ix_(languages, features)] = np.where(gold >= 0, gaps, np.nan)
    return shortfalls


def _sample(task: Task) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The languages and the features to model: the most asked, and then the best described."""
    known, asked = task.known != UNKNOWN, task.asked
    rows, columns = (np.lexsort((-known.sum(x), -asked.sum(x))) for x in (1, 0))
    is_tested = asked[rows].sum(axis=1) > 0
    rows = np.concatenate([rows[is_tested][:_MOST_TESTED], rows[~is_tested]])[:_MOST_LANGUAGES]
    widths = np.cumsum([len(task.features[at].labels) for at in columns])
    columns = columns[widths <= max(_MOST_VALUES, widths[0])]
    return np.isin(np.arange(len(known)), rows), np.isin(np.arange(known.shape[1]), columns)


def _scores(task: Task) -> NDArray[np.float32]:
    """Each value's share among relatives and neighbours, corrected by the language's other values.

    The correction is the conditional mean of a Gaussian over all languages' residuals.
    """
    encoding = task.encoding
    ones = encoding.onehot()
    shown = encoding.totals(ones)
    weights = np.exp(-distances(task.coordinates, task.coordinates) / _NEIGHBOUR_KM)
    for level, weight in _WEIGHTS.items():
        ids = task.ids(level)
        weights += weight * (ids[:, None] == ids)
    np.fill_diagonal(weights, 0)
    counts = weights.astype(np.float32) @ ones
    counts += _PRIOR_WEIGHT * ones.sum(axis=0) / shown.sum(axis=0).clip(min=1)
    scores = counts / encoding.totals(counts).clip(min=1e-6)

    residuals = (ones - shown * scores) / np.sqrt(shown.sum(axis=0) + _SHRINKAGE)
    covariance = residuals.T @ residuals
    for row in np.flatnonzero(task.asked.any(axis=1)):
        seen = np.flatnonzero(shown[row])
        among_seen = covariance[np.ix_(seen, seen)] + _NOISE * np.eye(len(seen), dtype=np.float32)
        surplus = ones[row, seen] - scores[row, seen]
        scores[row] += np.linalg.solve(among_seen, surplus) @ covariance[seen]
    return np.asarray(scores)
