"""Features that are recorded only for languages of one type.

The position of the negative in SVO languages is recorded for no SOV language, since the question
does not arise there. Nothing in a database says so, except where its gaps lie.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from walsbench.core.task import UNKNOWN, Task
from walsbench.imputing.constraints.chance import (
    RARE,
    choices,
    kin_groups,
    overlap_chance,
    significance_bar,
)
from walsbench.imputing.filled import Cells, Mask

_STRAYS = 0.25  # the greatest share of a feature's records that may be outside
_FEWEST_EXPECTED = 3  # records, for their absence to say anything of one value
_MOST_NAMED = 3  # values in a reason


class Subtype(NamedTuple):
    """A feature does not apply to a language whose value of `cause` is `outside`."""

    feature: int
    cause: int
    outside: Sequence[int]
    """Value numbers."""
    reason: str


def find_subtypes(database: Task, within: Cells) -> list[Subtype]:
    """The rules of each feature, strongest first, among the languages `within` its range.

    A cause is recorded for more languages than its feature, and its own rules come earlier.
    """
    search = _Search(database)
    order = np.argsort(-search.records, kind="stable")[: np.count_nonzero(search.records)]
    return [rule for at in order.tolist() for rule in search.rules(at, within[:, at])]


class _Search:
    def __init__(self, database: Task) -> None:
        self.database, self.ones = database, database.encoding.onehot()
        self.recorded, self.groups = database.known != UNKNOWN, kin_groups(database)
        self.records, self.sizes = self.recorded.sum(axis=0), self.ones.sum(axis=0)
        self.bar = significance_bar(database)

    def rules(self, feature: int, rows: Mask) -> Iterator[Subtype]:
        """Each further rule must hold among the languages known to pass the earlier ones."""
        while rule := min(self._candidates(feature, rows), default=(0, None))[1]:
            yield rule
            rows = rows & ~np.isin(self.database.known[:, rule.cause], [*rule.outside, UNKNOWN])

    def _counts(self, rows: Mask) -> NDArray[np.int64]:
        """Of each value. Sixteen bits hold the most languages, and add three times as fast."""
        return np.asarray(self.ones[rows].sum(axis=0, dtype=np.uint16), np.int64)

    def _candidates(self, feature: int, rows: Mask) -> Iterator[tuple[float, Subtype]]:
        encoding, holders = self.database.encoding, rows & self.recorded[:, feature]
        sizes = self.sizes if rows.all() else self._counts(rows)
        hits = self._counts(holders)
        usual = encoding.totals(hits**2 / sizes.clip(min=1)) / encoding.totals(hits).clip(min=1)
        rare = hits <= RARE * usual * sizes
        clearly = rare & (usual * sizes >= _FEWEST_EXPECTED)
        # A value with too few languages to tell goes the way of most languages.
        mostly = encoding.totals(clearly * sizes) > encoding.totals(~rare * sizes)
        outside = np.where(mostly, rare, clearly)
        shared, strays = encoding.by_feature(hits), encoding.by_feature(hits * outside)
        causes = (self.records > self.records[feature]) & (2 * shared > holders.sum())
        causes &= (strays <= _STRAYS * shared) & (encoding.by_feature(clearly * sizes) > 0)
        for cause in np.flatnonzero(causes).tolist():
            column = encoding.column[:, cause]
            sample = rows & (column >= 0)
            kinds = 2 * outside[column[sample]] + holders[sample]  # a two-by-two table
            table, witnesses = np.bincount(kinds, minlength=4), np.zeros((4, len(rows)), bool)
            witnesses[kinds, self.groups[sample]] = True
            numbers = encoding.number[encoding.span(cause)][outside[encoding.span(cause)]].tolist()
            chance = max(overlap_chance(*x.tolist()) for x in (table, witnesses.sum(axis=1)))
            chance += choices(encoding.sizes[cause], len(numbers))
            if chance < self.bar:
                reason = self._reason(cause, numbers, strays[cause])
                yield chance, Subtype(feature, cause, numbers, reason)

    def _reason(self, cause: int, outside: list[int], strays: int) -> str:
        feature = self.database.features[cause]
        inside = [number for number in feature.labels if number not in outside]
        almost = "almost " if strays else ""
        for numbers, how in ((inside, "only"), (outside, "never")):
            if len(numbers) <= _MOST_NAMED:
                values = " or ".join(f'"{feature.labels[x] or x}"' for x in numbers)
                return f"{almost}{how} recorded where {feature.name} is {values}"
        return f"{almost}never recorded where {feature.name} is as in this language"
