"""Choosing a language's values together, so that they break no constraint.

A value is given by its place in the feature's inventory, and -1 is no value. Arrays have the
languages on their last axis.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from walsbench.core.encoding import Encoding
from walsbench.imputing.constraints.combinations import Constraint
from walsbench.imputing.filled import Floats, Mask

Places = NDArray[np.int32]

_ORDERS = 6
_IMPOSSIBLE = np.float32(
    -1000
)  # outweighs the probabilities of all the cells that one is constrained to


@dataclass(frozen=True, eq=False)
class Restriction:
    """What the values of one or two other features forbid of a feature's."""

    others: tuple[int, ...]
    forbidden: Mask
    """Its values by those of each other, whose last place stands for no value and is all false."""

    def given(self, places: Places | Mapping[int, Places]) -> Mask:
        """The forbidden values by languages."""
        values = tuple(places[other] for other in self.others)
        index = np.ravel_multi_index(values, self.forbidden.shape[1:], mode="wrap")
        return self.forbidden.reshape(len(self.forbidden), -1).take(index, axis=1)


class ConstraintIndex:
    """The constraints, arranged by the feature that they restrict."""

    def __init__(self, constraints: Iterable[Constraint], encoding: Encoding) -> None:
        self.encoding = encoding
        owner, starts, sizes = (
            x.tolist() for x in (encoding.feature, encoding.starts, encoding.sizes)
        )
        tables: dict[tuple[int, ...], Mask] = {}
        for constraint in constraints:
            features = tuple(owner[values[0]] for values in constraint)
            table = tables.setdefault(features, np.zeros([sizes[x] + 1 for x in features], bool))
            table[np.ix_(*([x - starts[owner[x]] for x in values] for values in constraint))] = True
        self.on: defaultdict[int, list[Restriction]] = defaultdict(list)
        for features, table in tables.items():
            for axis, feature in enumerate(features):
                others = features[:axis] + features[axis + 1 :]
                self.on[feature].append(Restriction(others, np.moveaxis(table, axis, 0)[:-1]))
        self.order = sorted(self.on, key=lambda x: (-len(self.on[x]), x))
        """The constrained features, those with the most constraints first."""

    def partners(self, feature: int) -> set[int]:
        return {other for restriction in self.on[feature] for other in restriction.others}

    def forbidden(self, feature: int, places: Places | Mapping[int, Places]) -> Mask:
        """A constrained feature's values by languages: those that their other values rule out."""
        first, *rest = self.on[feature]
        found = first.given(places)
        for restriction in rest:
            found |= restriction.given(places)
        return found

    def clusters(self, features: Mask) -> Iterator[list[int]]:
        """These features, grouped by the constraints among them."""
        left = {feature for feature in self.order if features[feature]}
        while left:
            cluster = [min(left)]
            for feature in cluster:  # grows as it goes
                left.discard(feature)
                cluster += (self.partners(feature) & left).difference(cluster)
            yield [feature for feature in self.order if feature in cluster]

    def reconcile(self, cluster: list[int], shares: Floats, gaps: Mask, places: Places) -> None:
        """Choose the cluster's gaps afresh where the values in `places` break a constraint.

        The aim is the greatest sum of probabilities, which is the expected number of right
        answers. It takes the best of a few searches, each in another order of the features.
        `shares` has a row per column of the encoding. A gap that no value fits is left empty.
        """
        open_features, broken = [x for x in cluster if gaps[x].any()], np.zeros(gaps.shape[1], bool)
        for feature in open_features:
            own = np.take_along_axis(self.forbidden(feature, places), places[None, feature], 0)
            broken |= gaps[feature] & own[0]
        if not broken.any():
            return
        own_shares = {x: shares[self.encoding.span(x)].compress(broken, 1) for x in open_features}
        search = _Search(self, own_shares, gaps.compress(broken, 1), places.compress(broken, 1))
        rng = np.random.default_rng(0)
        others = min(_ORDERS, len(cluster) - 1) - 1
        orders = [cluster, *(rng.permutation(cluster).tolist() for _ in range(others))]
        found, sums = zip(*map(search.attempt, orders), strict=True)
        places[:, broken] = np.choose(np.argmax(sums, axis=0), found)


@dataclass(frozen=True, eq=False)
class _Search:
    index: ConstraintIndex
    shares: Mapping[int, Floats]
    """Of the features to choose."""
    gaps: Mask
    places: Places

    def attempt(self, order: list[int]) -> tuple[Places, Floats]:
        """The values that this order leads to, and each language's sum of probabilities."""
        features, places = [x for x in order if x in self.shares], self.places.copy()
        places[features] = np.where(self.gaps[features], -1, places[features])
        self._in_turn(features, places)
        before = self.places
        while not np.array_equal(before, places):  # until no cell has a likelier value that fits
            before = places.copy()
            for feature in features:
                scores = self._scores(feature, places)
                self._settle(feature, scores, scores, places)
        total = np.zeros(places.shape[1], np.float32)
        for feature, shares in self.shares.items():
            own = np.take_along_axis(shares, places[None, feature], 0)[0]
            total += np.where(places[feature] < 0, -1, own) * self.gaps[feature]
        return places, total

    def _in_turn(self, features: list[int], places: Places) -> None:
        """Choose each feature's value, allowing for the best that it leaves to later gaps."""
        restrictions = self.index.on
        waiting = {feature: self._scores(feature, places) for feature in features}
        for feature in features:
            scores = waiting.pop(feature)
            outlook = scores.copy()
            for restriction in restrictions[feature]:
                other, *more = restriction.others
                if other in waiting and not more:
                    left = waiting[other] + _IMPOSSIBLE * restriction.forbidden[:, :-1, None]
                    outlook += left.max(axis=1) * self.gaps[other]
            self._settle(feature, scores, outlook, places)
            for other in self.index.partners(feature) & waiting.keys():
                for restriction in restrictions[other]:
                    if feature in restriction.others:
                        waiting[other][restriction.given(places)] = _IMPOSSIBLE

    def _settle(self, feature: int, scores: Floats, merits: Floats, places: Places) -> None:
        fits = self.gaps[feature] & (scores >= 0).any(axis=0)
        places[feature, fits] = np.where(scores >= 0, merits, -np.inf).argmax(axis=0)[fits]

    def _scores(self, feature: int, places: Places) -> Floats:
        forbidden = self.index.forbidden(feature, places)
        return np.where(forbidden, _IMPOSSIBLE, self.shares[feature])


def places_of(values: NDArray[np.int32], encoding: Encoding) -> Places:
    """A matrix of value numbers as features by languages, with each value as its place."""
    columns = encoding.columns_of(values)
    return np.where(columns < 0, -1, columns - encoding.starts[:-1]).T.astype(np.int32, order="C")


def values_of(places: Places, encoding: Encoding) -> NDArray[np.int32]:
    """The reverse."""
    columns = np.where(places.T < 0, -1, places.T + encoding.starts[:-1])
    return np.append(encoding.number, np.int32(-1))[columns]
