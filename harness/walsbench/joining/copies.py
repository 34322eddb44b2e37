"""Features of another database that only repeat a source's own, under other names."""

import numpy as np
from numpy.typing import NDArray

from walsbench.core.encoding import Encoding
from walsbench.core.task import UNKNOWN, Task

_ENOUGH, _ENOUGH_IF_EQUAL = 30, 8
"""The fewest cells outside a feature's commonest value, among the languages that have both
features: for one to be derived from the other, and for the two to be the same."""
_EXPLAINED = 0.85
"""WALS and Grambank reach this for no pair of features. URIEL passes it where it copied WALS."""
_COVERED = 0.7


def copied(ours: Task, other: Task, their_cells: NDArray[np.int32]) -> NDArray[np.bool_]:
    """Per feature of the other database, whether it or one of ours was copied from the other.

    Two people who describe a language on their own disagree now and then, and choose different
    languages. So a copy shows in two things together: one feature all but determines the other, and
    ours is recorded wherever theirs is. Such a feature would tell nothing about a real gap, and
    would give away the cells that are hidden as a test.

    `their_cells` has the other database's row for each of our languages.
    """
    shared = (their_cells != UNKNOWN).any(axis=1)
    if shared.sum() < _ENOUGH_IF_EQUAL or not ours.features:
        return np.zeros(len(other.features), bool)
    a = Encoding([list(x.labels) for x in ours.features], ours.known[shared])
    b = Encoding([list(x.labels) for x in other.features], their_cells[shared])
    pairs = a.onehot().T @ b.onehot()
    derived = np.maximum(_explained(pairs, a, b, _ENOUGH), _explained(pairs.T, b, a, _ENOUGH).T)
    equal = np.minimum(
        _explained(pairs, a, b, _ENOUGH_IF_EQUAL), _explained(pairs.T, b, a, _ENOUGH_IF_EQUAL).T
    )

    recorded = ((ours.known != UNKNOWN) | ours.asked)[shared].astype(np.float32)
    theirs = (their_cells[shared] != UNKNOWN).astype(np.float32)
    covered = recorded.T @ theirs >= _COVERED * theirs.sum(axis=0)
    return np.asarray((((derived >= _EXPLAINED) | (equal == 1)) & covered).any(axis=0))


def _explained(
    pairs: NDArray[np.float32], known: Encoding, asked: Encoding, fewest: int
) -> NDArray[np.float32]:
    """Goodman and Kruskal's lambda: the share of the majority answer's errors that are avoided.

    `pairs` counts the languages by known value and asked value. The result is by feature.
    """
    counts = known.by_feature(pairs.T).T
    total = asked.by_feature(counts)
    by_majority = _most(counts, asked)
    by_known_value = known.by_feature(_most(pairs, asked).T).T
    errors = total - by_majority
    return np.where(errors >= fewest, (by_known_value - by_majority) / errors.clip(min=1), 0)


def _most(counts: NDArray[np.float32], encoding: Encoding) -> NDArray[np.float32]:
    """The largest count in each feature's columns."""
    spans = map(encoding.span, range(len(encoding.sizes)))
    return np.stack([counts[:, span].max(axis=1, initial=0) for span in spans], axis=1)
