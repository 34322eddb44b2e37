"""Ties: combinations of values that no language has, though many would by chance.

A tie joins two features or three. It is an empty rectangle in their cross-table: no language has
a value from each of its sets. Sets, and not single values, let a rare value share in the evidence
of the common ones that behave as it does.
"""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from walsbench.imputing.chance import associations, choices, kin_groups, overlap_chance
from walsbench.tasks.model import Task

Tie = tuple[tuple[int, ...], ...]
"""Per feature, a set of its values, as columns of the database's encoding."""

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

_FALSE_DISCOVERIES = 0.005  # Benjamini and Hochberg's rate: on noise, the chance of any tie at all
_PARTNERS = 12  # a feature is tried in threes with this many of its closest associates
_FEWEST_EXPECTED = 4  # languages in a rectangle, below which its test is not worth making


def find_ties(database: Task) -> list[Tie]:
    """The ties between two features, and those among three that no pair explains."""
    search = _Search(database)
    count = len(search.features)
    pairs = search.discoveries(search.pairs(), math.comb(count, 2))
    triples = search.discoveries(search.triples(), count * math.comb(min(count, _PARTNERS), 2))
    return [*pairs, *triples]


class _Search:
    """The known cells, in the forms that make cross-tables quick. It gives ties their chances."""

    def __init__(self, database: Task) -> None:
        self.encoding = encoding = database.encoding
        self.features = np.flatnonzero((encoding.sizes > 1) & (encoding.column >= 0).any(axis=0))
        self.ones, self.groups = encoding.onehot(), kin_groups(database)
        self.column = np.ascontiguousarray(encoding.column.T)

    def discoveries(self, chances: Mapping[Tie, float], tests: int) -> list[Tie]:
        """The significant ties. Those on the same features count as one discovery."""
        best: dict[tuple[int, ...], float] = {}
        for tie, chance in chances.items():
            features = self._features(tie)
            best[features] = min(chance, best.get(features, 0))
        bars = np.log(_FALSE_DISCOVERIES * np.arange(1, len(best) + 1) / max(1, tests))
        bar = bars[np.sort([*best.values()]) <= bars].max(initial=-np.inf)
        return sorted(tie for tie, chance in chances.items() if chance <= bar)

    def pairs(self) -> dict[Tie, float]:
        encoding, found = self.encoding, set()
        margins = self.ones.T @ (encoding.column >= 0).astype(np.float32)
        columns = np.arange(encoding.width)
        for feature in self.features:
            span, having = encoding.span(feature), self.ones[self.column[feature] >= 0]
            counts = having[:, span].T @ having
            lacking = encoding.by_feature((counts == 0) * margins[:, feature])
            expected = margins[span] * lacking / margins[span].sum(axis=0).clip(min=1)
            expected[:, feature] = 0
            for row, other in np.argwhere(expected >= _FEWEST_EXPECTED):
                across = encoding.span(other)
                found.add(_rectangle(counts[:, across], row, columns[span], columns[across]))
        return {tie: self._chance(tie) for tie in found}

    def triples(self) -> dict[Tie, float]:
        encoding, closeness = self.encoding, associations(self.encoding)
        rectangles: set[Tie] = set()
        functions: dict[Tie, float] = {}
        for third in self.features if len(self.features) > 2 else ():
            others = self.features[self.features != third]
            partners = others[np.argsort(-closeness[third, others], kind="stable")[:_PARTNERS]]
            columns = np.flatnonzero(np.isin(encoding.feature, partners))
            values = np.flatnonzero(encoding.feature == third)
            parts = (self.ones[self.column[third] == value][:, columns] for value in values)
            tables = _Tables(np.array([x.T @ x for x in parts]), values, columns, encoding.feature)
            rectangles.update(tables.rectangles())
            functions.update(tables.functions())
        return {tie: self._chance(tie) for tie in rectangles} | functions

    def _features(self, tie: Tie) -> tuple[int, ...]:
        return tuple(int(self.encoding.feature[values[0]]) for values in tie)

    def _chance(self, tie: Tie) -> float:
        """That two of its sets shun each other by accident, with languages or kin groups counted.

        Of three sets, each two are compared among the languages in the third. Two such tests must
        pass: one would for any pair that is merely rare.
        """
        features = list(self._features(tie))
        cells = self.column[features]
        rows = np.flatnonzero(cells.min(axis=0) >= 0)
        listed = np.zeros(self.encoding.width, bool)
        listed[[column for values in tie for column in values]] = True
        inside, chances = listed[cells[:, rows]], []
        for a, b in combinations(range(len(tie)), 2):
            given = inside[3 - a - b] if len(tie) == 3 else slice(None)
            kinds = (inside[a] + 2 * inside[b])[given]  # 0 is in neither set
            witnesses = np.zeros((3, len(self.groups)), bool)
            witnesses[kinds, self.groups[rows[given]]] = True
            counts = np.bincount(kinds, minlength=3).tolist(), map(np.count_nonzero, witnesses)
            chances.append(max(overlap_chance(*count) for count in counts))
        sizes = self.encoding.sizes[features].tolist()
        ways = sum(choices(size, len(values)) for size, values in zip(sizes, tie, strict=True))
        return sorted(chances)[len(chances) // 2] + ways


class _Tables:
    """For each value of one feature, the cross-table of the values of its partners."""

    def __init__(self, counts: Floats, values: Indices, columns: Indices, feature: Indices) -> None:
        self.counts, self.overall = counts, counts.sum(axis=0)
        self.values, self.columns = values.tolist(), columns
        partners, self.owner = np.unique(feature[columns], return_inverse=True)
        self.member = np.eye(len(partners), dtype=np.float32)[self.owner]
        """Columns by partners: a product with it sums a table's columns by feature."""

    def rectangles(self) -> Iterator[Tie]:
        """Those that are empty under one value of the feature, and well filled under the rest."""
        counts, member, owner = self.counts, self.member, self.owner
        margins, empty = counts @ member, (counts == 0) & (self.overall > 0)
        sizes = (member.T @ margins)[:, owner]
        lacking = (empty * margins.swapaxes(1, 2)[:, owner]) @ member
        expected = margins * lacking / sizes.clip(min=1)
        elsewhere = (empty * self.overall) @ member * sizes / sizes.sum(axis=0).clip(min=1)
        for at, row, other in np.argwhere(np.minimum(expected, elsewhere) >= _FEWEST_EXPECTED):
            down, across = owner == owner[row], owner == other
            table, place = counts[at][down][:, across], down[:row].sum()
            pair = _rectangle(table, place, self.columns[down], self.columns[across])
            yield tuple(sorted([*pair, (self.values[at],)]))

    def functions(self) -> Iterator[tuple[Tie, float]]:
        """Where two partners settle the feature and neither does alone, a tie per pair of values.

        The chance is that of the feature's values, given the better partner, over the number of
        functions that might have fitted them.
        """
        member, owner = self.member, self.owner
        outcomes = (self.counts > 0).sum(axis=0)
        unsettled, seen = (member.T @ cells @ member for cells in (outcomes > 1, outcomes > 0))
        margins = self.counts @ member
        shares = margins / margins.sum(axis=0).clip(min=1)
        alone = member.T @ (margins * np.log(shares + (margins == 0))).sum(axis=0)
        chances = np.maximum(alone, alone.T) + seen * math.log(len(self.values))
        for a, b in np.argwhere(np.triu((unsettled == 0) & (chances < 0), 1)):
            for row, column in np.argwhere(np.outer(owner == a, owner == b) & (outcomes > 0)):
                absent = np.flatnonzero(self.counts[:, row, column] == 0)
                pair = [(int(self.columns[at]),) for at in (row, column)]
                yield tuple(sorted([*pair, tuple(self.values[x] for x in absent)])), chances[a, b]


def _rectangle(table: Floats, row: int, down: Indices, across: Indices) -> Tie:
    """The largest empty rectangle around all that one row of a cross-table lacks."""
    lacked = (table[row] == 0) & table.any(axis=0)
    lacking = ~table[:, lacked].any(axis=1) & table.any(axis=1)
    return tuple(sorted([tuple(down[lacking].tolist()), tuple(across[lacked].tolist())]))
