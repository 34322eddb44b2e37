"""Choosing a language's values together, so that they break no tie.

A value is given by its place in the feature's inventory, and -1 is no value. Arrays have the
languages on their last axis.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from walsbench.imputing.ties import Tie
from walsbench.tasks.encoding import Encoding

Places = NDArray[np.int32]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

_IMPOSSIBLE = np.float32(-1000)  # outweighs the probabilities of all the cells that one is tied to


@dataclass(frozen=True, eq=False)
class Restriction:
    """What the values of one or two other features forbid of a feature's."""

    others: tuple[int, ...]
    forbidden: Mask
    """Its values by those of each other, whose last place stands for no value and is all false."""

    def given(self, places: Places | Mapping[int, Places]) -> Mask:
        return self.forbidden[:, *(places[other] for other in self.others)]


class Constraints:
    """The ties, arranged by the feature that they restrict."""

    def __init__(self, ties: Iterable[Tie], encoding: Encoding) -> None:
        self.encoding = encoding
        owner, starts, sizes = (
            x.tolist() for x in (encoding.feature, encoding.starts, encoding.sizes)
        )
        tables: dict[tuple[int, ...], Mask] = {}
        for tie in ties:
            features = tuple(owner[values[0]] for values in tie)
            table = tables.setdefault(features, np.zeros([sizes[x] + 1 for x in features], bool))
            table[np.ix_(*([x - starts[owner[x]] for x in values] for values in tie))] = True
        self.on: defaultdict[int, list[Restriction]] = defaultdict(list)
        for features, table in tables.items():
            for axis, feature in enumerate(features):
                others = features[:axis] + features[axis + 1 :]
                self.on[feature].append(Restriction(others, np.moveaxis(table, axis, 0)[:-1]))
        self.order = sorted(self.on, key=lambda x: (-len(self.on[x]), x))
        """The tied features, those with the most ties first."""

    def partners(self, feature: int) -> set[int]:
        return {other for restriction in self.on[feature] for other in restriction.others}

    def forbidden(self, feature: int, places: Places | Mapping[int, Places]) -> Mask:
        """A tied feature's values by languages: those that their other values rule out."""
        first, *rest = self.on[feature]
        found = first.given(places)
        for restriction in rest:
            found |= restriction.given(places)
        return found

    def choose(self, shares: Floats, gaps: Mask, places: Places) -> None:
        """Fill the tied `gaps` of `places`, aiming at the most right answers that break no tie.

        `shares` has a row per column of the encoding. One feature after another takes the value
        whose probability, added to the best that it leaves to each tied gap, is greatest. A gap
        that no value fits stays empty.
        """
        features = [feature for feature in self.order if gaps[feature].any()]
        waiting = {feature: self._scores(feature, shares, places) for feature in features}
        for feature in features:
            scores = waiting.pop(feature)
            outlook = scores.copy()
            for restriction in self.on[feature]:
                other, *more = restriction.others
                if other in waiting and not more:
                    left = waiting[other] + _IMPOSSIBLE * restriction.forbidden[:, :-1, None]
                    outlook += left.max(axis=1) * gaps[other]
            self._settle(feature, np.where(scores < 0, -np.inf, outlook), gaps, places)
            for other in self.partners(feature) & waiting.keys():
                for restriction in self.on[other]:
                    if feature in restriction.others:
                        waiting[other][restriction.given(places)] = _IMPOSSIBLE
        self._polish(features, shares, gaps, places)

    def _polish(self, features: list[int], shares: Floats, gaps: Mask, places: Places) -> None:
        """Until no cell has a likelier value that the others allow."""
        before = None
        while before is None or not np.array_equal(before, places[features]):
            before = places[features]
            for feature in features:
                scores = self._scores(feature, shares, places)
                self._settle(feature, np.where(scores < 0, -np.inf, scores), gaps, places)

    def _settle(self, feature: int, scores: Floats, gaps: Mask, places: Places) -> None:
        fits = gaps[feature] & np.isfinite(scores).any(axis=0)
        places[feature, fits] = scores.argmax(axis=0)[fits]

    def _scores(self, feature: int, shares: Floats, places: Places) -> Floats:
        own = shares[self.encoding.span(feature)]
        return np.where(self.forbidden(feature, places), _IMPOSSIBLE, own)


def places_of(values: NDArray[np.int32], encoding: Encoding) -> Places:
    """A matrix of value numbers as features by languages, with each value as its place."""
    columns = encoding.columns_of(values)
    return np.where(columns < 0, -1, columns - encoding.starts[:-1]).T.astype(np.int32, order="C")


def values_of(places: Places, encoding: Encoding) -> NDArray[np.int32]:
    """The reverse."""
    columns = np.where(places.T < 0, -1, places.T + encoding.starts[:-1])
    return np.append(encoding.number, np.int32(-1))[columns]
