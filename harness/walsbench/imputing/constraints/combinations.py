"""Constraints: combinations of values that no language has, though many would by chance.

A constraint joins two features or three. It is an empty rectangle in their cross-table: no language
has a value from each of its sets. Sets, and not single values, let a rare value share in the
evidence of the common ones that behave as it does.

A rectangle that is empty beyond all doubt is taken as a rule. Any other may be a gap in the sample,
and is only a tendency.
"""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from walsbench.core.task import Task
from walsbench.imputing.constraints.chance import (
    associations,
    choices,
    cross_tables,
    kin_groups,
    overlap_chance,
)
from walsbench.imputing.filled import Floats

Constraint = tuple[tuple[int, ...], ...]
"""Per feature, a set of its values, as columns of the database's encoding."""

Indices = NDArray[np.intp]

_FALSE_DISCOVERIES = 0.005  # Benjamini and Hochberg's rate: on noise, the chance of finding any
_BEYOND_DOUBT = math.log(1e-6)  # how much less likely than that an accident must be
_SWEEPING = -0.2  # or its log chance per language, which a rule in a small table can reach
_PARTNERS = 12  # a feature is tried in threes with this many of its closest associates


class Unattested(NamedTuple):
    """The combinations that no language has."""

    constraints: list[Constraint]
    """Those that are as good as certain."""
    tendencies: list[Constraint]
    """Those that may be accidents."""


def find_unattested(database: Task) -> Unattested:
    """The combinations of two features, and those of three that no pair explains."""
    search = _Search(database)
    count = len(search.features)
    pairs = search.discoveries(search.pairs(), math.comb(count, 2))
    triples = search.discoveries(search.triples(), count * math.comb(min(count, _PARTNERS), 2))
    return Unattested(
        pairs.constraints + triples.constraints, pairs.tendencies + triples.tendencies
    )


class _Search:
    """The known cells, in the forms that make cross-tables quick."""

    def __init__(self, database: Task) -> None:
        self.encoding = encoding = database.encoding
        self.features = np.flatnonzero((encoding.sizes > 1) & (encoding.column >= 0).any(axis=0))
        self.ones, self.groups = encoding.onehot(), kin_groups(database)
        self.column = np.ascontiguousarray(encoding.column.T)
        self.fewest = 1 + math.log(len(self.features) + 1)
        """The languages that a rectangle must lack to have a hope among so many tests."""

    def discoveries(self, candidates: set[Constraint], tests: int) -> Unattested:
        """The significant combinations. Those on the same features count as one discovery."""
        chances = {constraint: self._chance(constraint) for constraint in candidates}
        best: dict[tuple[int, ...], float] = {}
        for constraint, chance in chances.items():
            features = self._features(constraint)
            best[features] = min(chance, best.get(features, 0))
        bars = np.log(_FALSE_DISCOVERIES * np.arange(1, len(best) + 1) / max(1, tests))
        bar = bars[np.sort([*best.values()]) <= bars].max(initial=-np.inf)
        found = Unattested([], [])
        for constraint in sorted(x for x, chance in chances.items() if chance <= bar):
            languages = (self.column[list(self._features(constraint))] >= 0).all(axis=0).sum()
            certain = chances[constraint] <= max(bar + _BEYOND_DOUBT, _SWEEPING * languages)
            (found.constraints if certain else found.tendencies).append(constraint)
        return found

    def pairs(self) -> set[Constraint]:
        encoding, found = self.encoding, set()
        columns = np.arange(encoding.width)
        for feature, counts, row_sums, column_sums in cross_tables(encoding):
            span, lacking = encoding.span(feature), encoding.by_feature((counts == 0) * column_sums)
            expected = row_sums * lacking / row_sums.sum(axis=0).clip(min=1)
            expected[:, feature] = 0
            for row, other in np.argwhere(expected >= self.fewest):
                across = encoding.span(other)
                found.add(_rectangle(counts[:, across], row, columns[span], columns[across]))
        return found

    def triples(self) -> set[Constraint]:
        closeness, found = associations(self.encoding), set[Constraint]()
        for third in self.features if len(self.features) > 2 else ():
            others = self.features[self.features != third]
            partners = others[np.argsort(-closeness[third, others], kind="stable")[:_PARTNERS]]
            found.update(self._rectangles_under(int(third), np.sort(partners)))
        return found

    def _rectangles_under(self, third: int, partners: Indices) -> Iterator[Constraint]:
        """Those of two partners that are empty under one value of `third`, and not under all."""
        feature = self.encoding.feature
        columns, values = (
            np.flatnonzero(np.isin(feature, partners)),
            np.flatnonzero(feature == third),
        )
        owner = np.searchsorted(partners, feature[columns])
        member = np.eye(len(partners), dtype=np.float32)[owner]  # sums columns by partner
        parts = (self.ones[np.ix_(self.column[third] == value, columns)] for value in values)
        counts = np.array([part.T @ part for part in parts])  # values by columns by columns
        overall, margins = counts.sum(axis=0), counts @ member
        empty, sizes = (counts == 0) & (overall > 0), (member.T @ margins)[:, owner]
        lacking = (empty * margins.swapaxes(1, 2)[:, owner]) @ member
        expected = margins * lacking / sizes.clip(min=1)
        elsewhere = (empty * overall) @ member * sizes / sizes.sum(axis=0).clip(min=1)
        for at, row, other in np.argwhere(np.minimum(expected, elsewhere) >= self.fewest):
            down, across = owner == owner[row], owner == other
            table, place = counts[at][down][:, across], down[:row].sum()
            pair = _rectangle(table, place, columns[down], columns[across])
            yield tuple(sorted([*pair, (int(values[at]),)]))

    def _features(self, constraint: Constraint) -> tuple[int, ...]:
        return tuple(int(self.encoding.feature[values[0]]) for values in constraint)

    def _chance(self, constraint: Constraint) -> float:
        """That two of its sets shun each other by accident, with languages or kin groups counted.

        Of three sets, each two are compared among the languages in the third. Two such tests must
        pass: one would for any pair that is merely rare.
        """
        features = list(self._features(constraint))
        cells = self.column[features]
        rows = np.flatnonzero(cells.min(axis=0) >= 0)
        listed = np.zeros(self.encoding.width, bool)
        listed[[column for values in constraint for column in values]] = True
        inside, chances = listed[cells[:, rows]], []
        for a, b in combinations(range(len(constraint)), 2):
            given = inside[3 - a - b] if len(constraint) == 3 else slice(None)
            kinds = (inside[a] + 2 * inside[b])[given]  # 0 is in neither set
            witnesses = np.zeros((3, len(self.groups)), bool)
            witnesses[kinds, self.groups[rows[given]]] = True
            counts = np.bincount(kinds, minlength=3).tolist(), map(np.count_nonzero, witnesses)
            chances.append(max(overlap_chance(*count) for count in counts))
        sizes = self.encoding.sizes[features].tolist()
        ways = sum(
            choices(size, len(values)) for size, values in zip(sizes, constraint, strict=True)
        )
        return sorted(chances)[len(chances) // 2] + ways


def _rectangle(table: Floats, row: int, down: Indices, across: Indices) -> Constraint:
    """The largest empty rectangle around all that one row of a cross-table lacks."""
    lacked = (table[row] == 0) & table.any(axis=0)
    lacking = ~table[:, lacked].any(axis=1) & table.any(axis=1)
    return tuple(sorted([tuple(down[lacking].tolist()), tuple(across[lacked].tolist())]))
