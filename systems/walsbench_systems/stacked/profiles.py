"""What all features share: languages' profiles, and their covariance with those of a region."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from walsbench import Language
from walsbench_systems.stacked.kinship import Kinship
from walsbench_systems.stacked.observations import Columns, Floats, Indices, Observations, onehot
from walsbench_systems.stacked.parameters import SharedParameters

_RAREST_SHARE, _FEW_CELLS = 0.05, 10  # bound what a rare value or a thin row adds to a cosine


class Kin(NamedTuple):
    """What descent and the map say of some languages. There is a column for each."""

    covariance: Floats
    """With each of the region's languages."""
    guesses: Floats
    """Each value's share among the language's kin, less its usual share."""


class Region:
    """Some rows of the database. Its arrays have a column for each of them."""

    def __init__(
        self,
        observations: Observations,
        parameters: SharedParameters,
        rows: Indices,
        profiles: Floats | None = None,
    ) -> None:
        """It computes its languages' `profiles` unless they are given."""
        self.observations, self.parameters, self.rows = observations, parameters, rows
        self.languages = [observations.database.languages[at] for at in rows]
        self.columns = observations.encoding.column[rows]
        self.ones = self.onehot(self.columns)
        self.directions = self.directions_of(self.ones)
        self._places: dict[Language, int] = {}
        """Where `_kin` has each language that it has, which saves computing it again."""
        self._kin = Kin(
            np.empty((len(rows), 0), np.float32), np.empty((observations.width, 0), np.float32)
        )
        if profiles is None:
            self._kin = self._compute_kin(self.languages)
            self._places = {language: at for at, language in enumerate(self.languages)}
            itself = Queries(self, self.languages, self.columns)
            profiles, self.covariance = itself.profiles, itself.covariance
        self.profiles = profiles

    def kin_of(self, languages: Sequence[Language]) -> Kin:
        new = [language for language in dict.fromkeys(languages) if language not in self._places]
        places = self._places | {x: at for at, x in enumerate(new, self._kin.guesses.shape[1])}
        kin = self._kin
        if new:
            kin = Kin(*map(np.hstack, zip(kin, self._compute_kin(new), strict=True)))
        return Kin(*(x.take([places[language] for language in languages], axis=1) for x in kin))

    def _compute_kin(self, languages: Sequence[Language]) -> Kin:
        observations, parameters = self.observations, self.parameters
        kinship = Kinship(self.languages, languages, parameters, observations.without)
        votes = self.ones[: observations.width] @ kinship.guessers()
        turnout = self.totals(votes)
        votes -= turnout * observations.shares[: observations.width, None]
        votes *= parameters.guess / (turnout + parameters.guess_shrinkage)
        return Kin(kinship.covariance(), votes)

    @cached_property
    def covariance(self) -> Floats:
        """Of its languages with each other. A model that was loaded seldom needs it."""
        return Queries(self, self.languages, self.columns).covariance

    def onehot(self, columns: Columns) -> Floats:
        """Columns by languages."""
        return onehot(columns, self.observations.encoding.width).T.astype(np.float32, order="C")

    def totals(self, counts: Floats) -> Floats:
        """For each row of columns by languages, the sum over the rows of its feature."""
        sizes = self.observations.encoding.sizes
        totals = np.empty_like(counts)
        for start, size in zip(self.observations.encoding.starts.tolist(), sizes, strict=False):
            totals[start : start + size] = counts[start : start + size].sum(axis=0)
        return totals

    def directions_of(self, ones: Floats) -> Floats:
        """Vectors whose products say how far two languages agree in all their features."""
        width = 0 if "typology" in self.observations.without else self.observations.width
        shares, ones = self.observations.shares[:width, None], ones[:width]
        weighted = (ones - self.totals(ones) * shares) / np.sqrt(shares + _RAREST_SHARE)
        return np.asarray(weighted / np.sqrt((weighted**2).sum(axis=0) + _FEW_CELLS))


class Queries:
    """Languages to predict for, beside one region. One may come with several sets of cells.

    Their `covariance` with the region's languages adds overall agreement to that of their `Kin`.
    """

    def __init__(self, region: Region, languages: Sequence[Language], columns: Columns) -> None:
        self.region, self.columns = region, columns
        observations, parameters = region.observations, region.parameters
        self.covariance, self._guesses = region.kin_of(languages)
        self.ones = region.onehot(columns)
        own = columns[:, : len(observations.own)][:, observations.own]
        self.visible_cells = (own >= 0).sum(axis=1, dtype=np.float32)
        self.profiles = self.describe()

        exponent = region.directions.T @ region.directions_of(self.ones)  # how far they agree
        exponent -= 1
        exponent *= parameters.overall_sharpness
        self.covariance += parameters.overall * np.exp(exponent, out=exponent)

    def describe(self) -> Floats:
        """Profiles: each value less its usual share, with a guess where the cell is not visible."""
        visible, width = self.region.totals(self.ones), len(self._guesses)
        profiles = self.ones - visible * self.region.observations.shares[:, None]
        profiles[:width] += (1 - visible[:width]) * self._guesses
        return profiles
