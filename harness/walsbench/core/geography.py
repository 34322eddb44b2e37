"""Distances on the globe, and regions within which to compare languages."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from walsbench.core.task import Language

EARTH_RADIUS_KM = 6371.0088
Indices = NDArray[np.intp]


def unit_vectors(coordinates: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rows of latitude and longitude, in degrees, as points on the unit sphere."""
    latitude, longitude = np.radians(coordinates).T
    ring = np.cos(latitude)
    return np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], axis=1)


def distances(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    """Great-circle kilometres from each row of `a` to each of `b`; infinite where one is NaN."""
    cosines = (unit_vectors(a) @ unit_vectors(b).T).clip(-1, 1)
    kilometres: NDArray[np.float64] = EARTH_RADIUS_KM * np.arccos(cosines)
    kilometres[np.isnan(kilometres)] = np.inf
    return kilometres


class Regions:
    """The map, halved until no part has more than `largest` languages. A genus moves as one."""

    def __init__(self, languages: Sequence[Language], largest: int) -> None:
        self._languages, self._largest = languages, largest
        self._points = _points(languages)
        names = [language.genus or language.code for language in languages]
        genera = np.unique(np.array(names, str), return_inverse=True)[1]
        totals = np.zeros_like(self._points)
        np.add.at(totals, genera, self._points)
        centres = totals[genera] / np.bincount(genera)[genera, None]

        def cut(members: Indices, parts: int) -> list[Indices]:
            if parts <= 1:
                return [np.sort(members)]
            along = centres[members, centres[members].var(axis=0).argmax()]
            members = members[np.lexsort((genera[members], along))]
            half = parts // 2
            at = len(members) * half // parts
            return cut(members[:at], half) + cut(members[at:], parts - half)

        self.members = cut(np.arange(len(languages)), -(-len(languages) // largest))
        """For each region, the indices of its languages."""
        self._region = np.zeros(len(languages), np.intp)
        for region, members in enumerate(self.members):
            self._region[members] = region

    def batches(self, languages: Sequence[Language]) -> Iterator[tuple[int, Indices]]:
        """Any languages, as a region and the indices of at most `largest` that belong to it."""
        homes = np.zeros(len(languages), np.intp)
        if len(self.members) > 1:
            homes = self._region[self._closest(languages)]
        for region in np.unique(homes).tolist():
            indices = np.flatnonzero(homes == region)
            for batch in np.array_split(indices, -(-len(indices) // self._largest)):
                yield region, batch

    def _closest(self, languages: Sequence[Language]) -> list[int]:
        """For each: itself, or one of its genus, or its nearest neighbour, or one of its family."""
        by_code, by_genus, by_family = (
            {getattr(x, name): at for at, x in enumerate(self._languages) if getattr(x, name)}
            for name in ("code", "genus", "family")
        )

        def closest(language: Language) -> int:
            if language.code in by_code:
                return by_code[language.code]
            if language.genus in by_genus:
                return by_genus[language.genus]
            point = _points([language])[0]
            if point.any():
                return int((self._points @ point).argmax())
            return by_family.get(language.family, 0)

        return [closest(language) for language in languages]


def have_same(
    attribute: str, these: Sequence[Language], those: Sequence[Language]
) -> NDArray[np.bool_]:
    """These by those: whether two have the same `genus`, say. A blank one is like no other."""
    numbers = {getattr(language, attribute): at for at, language in enumerate(these)}
    ours = np.array([numbers[getattr(language, attribute)] for language in these], np.int32)
    numbers.pop("", None)
    theirs = np.array([numbers.get(getattr(x, attribute), -1) for x in those], np.int32)
    return np.asarray(ours[:, None] == theirs)


def _points(languages: Sequence[Language]) -> NDArray[np.float64]:
    """On the unit sphere, or at its centre without coordinates."""
    coordinates = np.array([(x.latitude, x.longitude) for x in languages], float).reshape(-1, 2)
    return np.nan_to_num(unit_vectors(coordinates))
