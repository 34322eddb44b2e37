"""Observed cells that may be coding errors, with the chance that each is one.

Every cell is predicted without itself. The odds against its value are then weighed by how often
such a surprise is true: a trait that is mostly unforeseen where it occurs, a feature that is hard
to predict and a language that is unusual throughout all make an error less likely.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import UsageError
from walsbench.core.prediction import DIGITS, Prediction
from walsbench.core.progress import progress_bar
from walsbench.core.task import UNKNOWN
from walsbench.imputing.filled import NO_NOTE, Cells, Contradicted, Notes
from walsbench.imputing.job import ImputationJob
from walsbench.splits.schemes import cell_folds

_FOLDS = 5
_FEWEST_LANGUAGES = 10  # with fewer, a value that the others lack is no surprise
_LIKELIER = 2  # how many times likelier than the recorded value another must be
_SUSPECT, _LISTED = 0.15, 0.25  # the chances of an error that earn a second look, and a row
_SHORTEST_LIST, _NEGLIGIBLE = 20, 0.03  # a shorter list takes in lesser chances, down to this one

# These weigh log odds. They were chosen on errors planted in one cell in 100 of WALS and Grambank.
_VALUE_WEIGHT, _FEATURE_WEIGHT, _LANGUAGE_WEIGHT = 0.75, 0.5, 1.0
_SLOPE, _INTERCEPT = 0.85, -5.9
# How many cells it takes to trust a value's, a feature's or a language's own mean halfway.
_VALUE_CELLS, _FEATURE_CELLS, _LANGUAGE_CELLS = 2, 10, 20
_TINY = 1e-6

Numbers = NDArray[np.float64]
Suspect = tuple[int, int, int, float, float, str]
"""A cell's row and feature, the likelier value, its probability, the chance and the evidence."""


def contradicted(job: ImputationJob, selected: Cells, notes: Notes) -> Contradicted:
    """The selected cells that the system or another database contradicts."""
    joined, known = job.joined, job.joined.source.task.known
    if job.predictor.model:  # one review of the whole table serves every selection
        suspects = job.remember(["review"], lambda: _suspects(job, job.observed))
    else:
        suspects = _suspects(job, job.observed & selected[: job.own])

    value, note = np.full(known.shape, UNKNOWN, np.int32), np.full(known.shape, NO_NOTE, np.int32)
    probability, chance = np.full((2, *known.shape), np.nan, np.float32)
    for row, feature, likelier, its_probability, its_chance, evidence in suspects:
        cell = row, feature
        if selected[cell] and joined.recorded[cell] == UNKNOWN:
            value[cell], probability[cell], chance[cell] = likelier, its_probability, its_chance
            note[cell] = notes.add(evidence) if evidence else NO_NOTE

    disputed = selected & (known != UNKNOWN) & (joined.recorded != UNKNOWN)
    disputed &= joined.recorded != known
    value[disputed] = joined.recorded[disputed]
    note[disputed] = [notes.add(f"{x} records this value") for x in joined.recorded_by[disputed]]
    return Contradicted(value != UNKNOWN, value, probability, chance, note)


def _suspects(job: ImputationJob, cells: Cells) -> list[Suspect]:
    """Look at the cells a fifth at a time, and then again at the doubtful ones alone.

    The second look has all the sound cells as evidence, and none of the other doubtful ones.
    """
    database, columns = job.joined.database, job.joined.columns
    records = (database.known != UNKNOWN).sum(axis=0)[columns]
    cells = cells & (records >= _FEWEST_LANGUAGES)
    if not cells.any():
        return []
    recorded, rival = np.zeros((2, *cells.shape))
    folds = cell_folds(cells, _FOLDS, np.random.default_rng(job.predictor.seed))
    for number, hidden in enumerate(folds, 1):
        reply = _predicted(job, hidden, f"Checking the observed cells ({number} of {_FOLDS})")
        recorded[hidden], rival[hidden] = _probabilities(job, reply, hidden)
    recorded = np.where(recorded > 0, recorded, 1 / (records + 2))  # Laplace's rule, if unseen
    allowance, first_look = _allowance(job, cells, recorded[cells]), _log_odds(recorded)
    chance = _chance(allowance - first_look)
    doubtful = _likeliest(cells & (rival >= _LIKELIER * recorded), chance, _SUSPECT)

    reply = _predicted(job, doubtful, "Checking the doubtful cells again")
    again, rival[doubtful] = _probabilities(job, reply, doubtful)
    recorded[doubtful] = np.where(again > 0, again, recorded[doubtful])
    chance = _chance(allowance - (first_look + _log_odds(recorded)) / 2).round(DIGITS)
    listed = _likeliest(doubtful & (rival >= _LIKELIER * recorded), chance, _LISTED)

    suspects: list[Suspect] = []
    with progress_bar("Gathering the evidence") as report:
        for row, feature in np.argwhere(listed).tolist():
            report(len(suspects), listed.sum())
            cell, column = (row, feature), int(columns[feature])
            evidence = "\n".join(reply.explain(row, column)) if reply.explain else ""
            suspects.append((*cell, reply.values[row, column], rival[cell], chance[cell], evidence))
    return suspects


def _predicted(job: ImputationJob, hidden: Cells, doing: str) -> Prediction:
    _, predictor, question = job.without(hidden)
    reply = predictor.ask(replace(question, asked=job.spread(hidden)), doing)
    if reply.probabilities is None and (reply.values != UNKNOWN).any():
        raise UsageError(f"{predictor.name} gives no probabilities, which a review needs.")
    return replace(reply, explain=predictor.explainer(reply, reply.values))


def _probabilities(job: ImputationJob, reply: Prediction, cells: Cells) -> tuple[Any, Any]:
    """Of the value that each of these cells has, and of the system's answer to it."""
    if reply.probabilities is None:  # nothing was asked, or nothing answered
        return 1, 0
    rows, features = np.nonzero(cells)
    columns = job.joined.columns[features]
    recorded = reply.probabilities[rows, job.question.encoding.column[rows, columns]]
    return recorded, np.nan_to_num(reply.confidence[rows, columns])


def _allowance(job: ImputationJob, cells: Cells, recorded: Numbers) -> Numbers:
    """Per cell, what the other cells of its value, feature and language add to the log odds.

    `recorded` has the probability of the value in each of the `cells`.
    """
    encoding, (rows, features) = job.joined.database.encoding, np.nonzero(cells)
    values = job.question.encoding.column[rows, job.joined.columns[features]]
    counts = np.bincount(encoding.column[encoding.column >= 0], minlength=encoding.width)
    shares = counts[values] / encoding.totals(counts)[values]
    foreseen = _mean_of_others(recorded, values, shares, _VALUE_CELLS)
    surprise = -np.log(recorded.clip(_TINY, 1 - _TINY))
    of_feature = _mean_of_others(surprise, features, surprise.mean(), _FEATURE_CELLS)
    of_language = _mean_of_others(surprise, rows, surprise.mean(), _LANGUAGE_CELLS)
    allowance = np.zeros(cells.shape)
    allowance[cells] = (
        _VALUE_WEIGHT * _log_odds(foreseen)
        - _FEATURE_WEIGHT * np.log(of_feature)
        - _LANGUAGE_WEIGHT * np.log(of_language)
    )
    return allowance


def _mean_of_others(figures: Numbers, groups: NDArray[Any], prior: Any, weight: int) -> Numbers:
    """For each figure, the mean of the rest of its group and of `weight` copies of the prior."""
    others = np.bincount(groups, figures)[groups] - figures
    return np.asarray((others + weight * prior) / (np.bincount(groups)[groups] - 1 + weight))


def _likeliest(cells: Cells, chance: Numbers, least: float) -> Cells:
    """Those of the cells that reach a chance, or else enough of the next for the shortest list."""
    chosen = cells & (chance >= least)
    order = np.argsort(-chance[cells], kind="stable")
    chosen.flat[np.flatnonzero(cells)[order[:_SHORTEST_LIST]]] = True
    return chosen & (chance >= _NEGLIGIBLE)


def _log_odds(probability: Numbers) -> Numbers:
    probability = probability.clip(_TINY, 1 - _TINY)
    return np.asarray(np.log(probability / (1 - probability)))


def _chance(score: Numbers) -> Numbers:
    return np.asarray(1 / (1 + np.exp(-(_SLOPE * score + _INTERCEPT))))
