"""Features that are recorded only for one family or one part of the world."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from walsbench.core.geography import EARTH_RADIUS_KM, unit_vectors
from walsbench.core.task import UNKNOWN, Task
from walsbench.imputing.constraints.chance import RARE, choices, overlap_chance, significance_bar
from walsbench.imputing.filled import Cells, Mask

Points = NDArray[np.float64]

_MOST_GROUPS = 4
_LONERS = 0.2  # for each language of a feature in its groups, at most this many are elsewhere
_FEWEST_PLACES = 10
_REACH = 2  # times the distance within which nearly all of a feature's languages have another
_NEARLY_ALL = 0.9
_SAMPLE = 200  # languages, which are enough to tell how far a feature reaches
_LEVELS = {"macroarea": "macro-area", "family": "family", "genus": "genus"}


class Range(NamedTuple):
    """Where a feature applies: in some groups of one level, or else within some reach."""

    feature: int
    reason: str
    level: str = ""
    """A field of `Language`, such as `family`."""
    groups: Sequence[str] = ()
    reach: float = 0
    """Kilometres from the nearest language that has the feature."""

    def excludes(self, database: Task, question: Task) -> Mask:
        """Per language of the question. An unknown place excludes nobody."""
        if self.level:
            inside = {*self.groups, ""} if self.level == "macroarea" else set(self.groups)
            return np.array([getattr(x, self.level) not in inside for x in question.languages])
        holders = database.coordinates[database.known[:, self.feature] != UNKNOWN]
        return _nearest(unit_vectors(question.coordinates), unit_vectors(holders)) > self.reach


def find_ranges(database: Task, populations: Cells) -> list[Range]:
    """Each feature's limits, the narrowest group first, among the languages that might have it."""
    search = _Search(database)
    return [found for at, rows in enumerate(populations.T) for found in search.ranges(at, rows)]


class _Search:
    def __init__(self, database: Task) -> None:
        self.database, self.points = database, unit_vectors(database.coordinates)
        self.bar = significance_bar(database)
        self.levels = {
            level: np.unique([getattr(x, level) for x in database.languages], return_inverse=True)
            for level in _LEVELS
        }

    def ranges(self, feature: int, rows: Mask) -> list[Range]:
        """A narrower group must stand out among the languages that the wider ones leave."""
        region, groups = self._region(feature, rows), []
        for level in _LEVELS:
            if found := self._groups(feature, level, rows):
                groups.append(found)
                rows = rows & ~found.excludes(self.database, self.database)
        return [*reversed(groups), *region]

    def _groups(self, feature: int, level: str, rows: Mask) -> Range | None:
        """The group that has the feature, or a few with at most half of the languages."""
        names, group = self.levels[level]
        if level == "macroarea":
            rows = rows & (names != "")[group]
        sizes = np.bincount(group[rows], minlength=len(names))
        holders = rows & (self.database.known[:, feature] != UNKNOWN)
        hits = np.bincount(group[holders], minlength=len(names))
        inside = (hits > 1) & (names != "")
        count, size, others = inside.sum(), sizes[inside].sum(), sizes[~inside].sum()
        within, loners = hits[inside].sum(), hits[~inside].sum()
        few = count == 1 or (1 < count <= _MOST_GROUPS and size <= others)
        rare_elsewhere = loners <= _LONERS * within and loners * size <= RARE * within * others
        chance = overlap_chance(size - within, within, others - loners, loners)
        if not (few and rare_elsewhere and chance + choices(len(names), count) < self.bar):
            return None
        groups, only = names[inside].tolist(), "almost only" if loners else "only"
        reason = f"{only} recorded in the {_LEVELS[level]} {' or '.join(groups)}"
        return Range(feature, reason, level, groups)

    def _region(self, feature: int, rows: Mask) -> list[Range]:
        """The surroundings of the feature's languages, if at most half of all are there.

        A regional feature often concerns only some of the region's families, so it keeps to those.
        """
        recorded = self.database.known[:, feature] != UNKNOWN
        placed = rows & ~np.isnan(self.points[:, 0])
        everyone = self.points[placed]
        ours = self.points[placed & recorded]
        if not _FEWEST_PLACES <= len(ours) <= len(everyone) / 2:
            return []
        reach = _REACH * np.quantile(_nearest(_sample(ours), ours, skip=1), _NEARLY_ALL)
        share = float(np.mean(_nearest(_sample(everyone), ours) <= reach))
        if not reach or share > 0.5 or len(ours) * math.log(max(share, 1 / _SAMPLE)) >= self.bar:
            return []
        names, family = self.levels["family"]
        families = sorted({"", *names[family[recorded]].tolist()})
        reason = "only recorded in one region, and"
        return [
            Range(feature, f"{reason} nowhere within {reach:,.0f} km of here", reach=float(reach)),
            Range(feature, f"{reason} for no language of this family", "family", families),
        ]


def _sample(points: Points) -> Points:
    return points[:: math.ceil(len(points) / _SAMPLE)]


def _nearest(points: Points, others: Points, skip: int = 0) -> NDArray[np.float64]:
    """Kilometres to the nearest of the others but `skip`. NaN for a point that has no place."""
    cosines = points @ others[~np.isnan(others[:, 0])].T
    cosines = -np.partition(-cosines, skip)[:, skip] if skip else cosines.max(axis=1)
    return np.asarray(EARTH_RADIUS_KM * np.arccos(cosines.clip(-1, 1)))
