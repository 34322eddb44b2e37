"""How likely a pattern in the known cells is to be an accident. Chances are natural logarithms."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import lgamma, log

import numpy as np
from numpy.typing import NDArray

from walsbench.core.encoding import Encoding
from walsbench.core.task import Task
from walsbench.imputing.filled import Floats

RARE = 0.1
"""Of a feature's usual rate of recording. It does not apply to languages at or below this."""

_FALSE_ALARM = 0.001
_FEATURES_AT_ONCE = 64


def significance_bar(database: Task) -> float:
    """The chance below which a pattern in one feature's gaps counts, by Bonferroni's correction."""
    return log(_FALSE_ALARM / len(database.features))


def kin_groups(task: Task) -> NDArray[np.intp]:
    """A number per language, equal for relatives that may all have inherited one accident.

    A group is a genus, or else a family. One that is most of the database would leave nothing to
    compare, so its branches or its languages stand in for it.
    """
    names = [(x.genus, x.family, *x.lineage[1:]) for x in task.languages]
    sizes = Counter(name for levels in names for name in set(levels))
    groups = [
        next((name for name in levels if name and 2 * sizes[name] <= len(names)), at)
        for at, levels in enumerate(names)
    ]
    return numbered(groups)


def numbered(groups: Iterable[object]) -> NDArray[np.intp]:
    """Each group as a number, counting from 0 in the order in which they first appear."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(group, len(numbers)) for group in groups], np.intp)


def overlap_chance(neither: int, first: int, second: int, both: int = 0) -> float:
    """That two sets of these sizes overlap just so, as in Fisher's exact test."""
    ways = choices(first + both, both) + choices(neither + second, second)
    return ways - choices(neither + first + second + both, second + both)


def choices(count: int, chosen: int) -> float:
    """The logarithm of a binomial coefficient."""
    return lgamma(count + 1) - lgamma(chosen + 1) - lgamma(count - chosen + 1)


def cross_tables(encoding: Encoding) -> Iterator[tuple[int, Floats, Floats, Floats]]:
    """Each feature with its cross-tables against all features, side by side, and their margins.

    The counts are its values by all columns. The row sums are its values by features, and the
    column sums are one per column.
    """
    ones, features = encoding.onehot(), np.flatnonzero(encoding.sizes).tolist()
    for start in range(0, len(features), _FEATURES_AT_ONCE):
        some = features[start : start + _FEATURES_AT_ONCE]
        block = ones[:, encoding.starts[some[0]] : encoding.starts[some[-1] + 1]].T @ ones
        tables = np.split(block, np.cumsum(encoding.sizes[some])[:-1])
        for feature, counts in zip(some, tables, strict=True):
            yield feature, counts, encoding.by_feature(counts), counts.sum(axis=0)


def associations(encoding: Encoding) -> Floats:
    """Per pair of features, by how many standard deviations their chi-squared exceeds chance."""
    excess = np.zeros((len(encoding.sizes),) * 2, np.float32)
    for feature, counts, rows, columns in cross_tables(encoding):
        terms = counts**2 / (rows[:, encoding.feature] * columns).clip(min=1)
        statistic = rows.sum(axis=0) * (encoding.by_feature(terms.sum(axis=0)) - 1)
        present = (rows > 0).sum(axis=0), encoding.by_feature((columns > 0).astype(np.float32))
        freedom = (present[0] - 1).clip(min=0) * (present[1] - 1).clip(min=0)
        excess[feature] = (statistic - freedom) / np.sqrt(2 * freedom + 1)
    np.fill_diagonal(excess, 0)
    return excess
