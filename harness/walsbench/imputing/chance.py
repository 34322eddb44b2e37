"""How likely a pattern in the known cells is to be an accident. Chances are natural logarithms."""

from collections import Counter
from math import lgamma, log

import numpy as np
from numpy.typing import NDArray

from walsbench.tasks.encoding import Encoding
from walsbench.tasks.model import Task

RARE = 0.1
"""Of a feature's usual rate of recording. It does not apply to languages at or below this."""

_FALSE_ALARM = 0.001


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
    numbers: dict[object, int] = {}
    groups = [
        next((name for name in levels if name and 2 * sizes[name] <= len(names)), at)
        for at, levels in enumerate(names)
    ]
    return np.array([numbers.setdefault(group, len(numbers)) for group in groups], np.intp)


def overlap_chance(neither: int, first: int, second: int, both: int = 0) -> float:
    """That two sets of these sizes overlap just so, as in Fisher's exact test."""
    ways = choices(first + both, both) + choices(neither + second, second)
    return ways - choices(neither + first + second + both, second + both)


def choices(count: int, chosen: int) -> float:
    """The logarithm of a binomial coefficient."""
    return lgamma(count + 1) - lgamma(chosen + 1) - lgamma(count - chosen + 1)


def associations(encoding: Encoding) -> NDArray[np.float32]:
    """Per pair of features, by how many standard deviations their chi-squared exceeds chance."""
    ones, recorded = encoding.onehot(), encoding.column >= 0
    margins = ones.T @ recorded  # a value's count among the languages that have another feature
    statistic = np.zeros((len(encoding.sizes),) * 2, np.float32)
    for feature in np.flatnonzero(encoding.sizes):
        span, having = encoding.span(feature), ones[recorded[:, feature]]
        products = margins[span][:, encoding.feature] * margins[:, feature]
        terms = (having[:, span].T @ having) ** 2 / products.clip(min=1)
        statistic[feature] = margins[span].sum(axis=0) * (
            encoding.by_feature(terms.sum(axis=0)) - 1
        )
    np.fill_diagonal(statistic, 0)
    free = (encoding.by_feature((margins > 0).T.astype(np.float32)) - 1).clip(min=0)
    freedom = free * free.T
    return np.asarray((statistic - freedom) / np.sqrt(2 * freedom + 1))
