"""Observed cells that may be coding errors."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import UsageError
from walsbench.core.geography import distances
from walsbench.core.task import UNKNOWN, Language, Task
from walsbench.imputing.filled import NO_NOTE, Cells, Contradicted, Notes
from walsbench.imputing.job import ImputationJob
from walsbench.splits.schemes import cell_folds

_FOLDS = 5
_CONFIDENT = 0.8
_FEWEST_LANGUAGES = 10  # with fewer, a value that the others lack is no surprise
_CLOSEST, _CONFIRMING = 3, 2  # a value that two of the three closest relatives share is no slip


def contradicted(job: ImputationJob, selected: Cells, notes: Notes) -> Contradicted:
    """Cells that another database, or a confident prediction made without them, contradicts."""
    joined, known = job.joined, job.joined.source.task.known
    value, probability = _predicted(job, selected)
    cells = (value != known) & (probability >= _CONFIDENT)
    for row, feature in np.argwhere(cells).tolist():
        language, column = joined.question.languages[row], joined.columns[feature]
        cells[row, feature] = not _confirmed(joined.database, language, column, known[row, feature])
    cells &= joined.recorded != known

    note = np.full(known.shape, NO_NOTE, np.int32)
    disputed = selected & (known != UNKNOWN) & (joined.recorded != UNKNOWN)
    disputed &= joined.recorded != known
    probability[disputed & (value != joined.recorded)] = np.nan
    value[disputed] = joined.recorded[disputed]
    note[disputed] = [
        notes.add(f"{name} records this value") for name in joined.recorded_by[disputed]
    ]
    return Contradicted(cells | disputed, value, probability, note)


def _predicted(
    job: ImputationJob, selected: Cells
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Each selected observed cell's likeliest value and its probability, a fifth at a time."""
    value = np.full(selected.shape, UNKNOWN, np.int32)
    probability = np.full(selected.shape, np.nan, np.float32)
    records = (job.joined.database.known != UNKNOWN).sum(axis=0)[job.joined.columns]
    rng = np.random.default_rng(job.predictor.seed)
    for number, hidden in enumerate(
        cell_folds(job.observed & (records >= _FEWEST_LANGUAGES), _FOLDS, rng), 1
    ):
        _, predictor, question = job.without(hidden)
        question = replace(question, asked=job.spread(hidden & selected[: job.own]))
        reply = predictor.ask(question, f"Checking the observed cells ({number} of {_FOLDS})")
        rows, columns = np.nonzero(reply.values != UNKNOWN)
        if not len(rows):
            continue
        if reply.probabilities is None:
            raise UsageError(f"{predictor.name} gives no probabilities, which a review needs.")
        cells = rows, job.source_features[columns]
        value[cells] = reply.values[rows, columns]
        probability[cells] = reply.confidence[rows, columns]
    return value, probability


def _confirmed(database: Task, language: Language, feature: int, value: int) -> bool:
    """Whether the language's closest relatives that have the feature bear its value out."""
    holders = [
        at
        for at in np.flatnonzero(database.known[:, feature] != UNKNOWN).tolist()
        if database.languages[at].family == language.family
        and database.languages[at].code != language.code
    ]
    closeness = np.array([_closeness(language, database.languages[at]) for at in holders])
    if not closeness.any():
        return False
    place = np.array([[language.latitude, language.longitude]])
    km = distances(place, database.coordinates[holders])[0]
    agree = database.known[holders, feature] == value
    closest = np.lexsort((~agree, km, -closeness))[:_CLOSEST]  # in a draw, those that agree count
    return bool((agree & (closeness > 0))[closest].sum() >= _CONFIRMING)


def _closeness(a: Language, b: Language) -> int:
    """How many groups two languages share: their family, their genus, and nodes of the tree."""
    groups = zip((a.family, a.genus, *a.lineage), (b.family, b.genus, *b.lineage), strict=False)
    return sum(ours == theirs != "" for ours, theirs in groups)
