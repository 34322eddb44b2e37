"""What all features share: languages' profiles, and their covariance with those of a region."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from walsbench import Language
from walsbench_systems.stacked.kinship import Kinship
from walsbench_systems.stacked.observations import Columns, Floats, Indices, Observations, onehot
from walsbench_systems.stacked.parameters import SharedParameters

_RAREST_SHARE, _FEW_CELLS = 0.05, 10  # bound what a rare value or a thin row adds to a cosine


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
        if profiles is None:
            itself = Queries(self, self.languages, self.columns)
            profiles, self.covariance = itself.profiles, itself.covariance
        self.profiles = profiles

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
    """Languages to predict for, beside one region. One may come with several sets of cells."""

    def __init__(self, region: Region, languages: Sequence[Language], columns: Columns) -> None:
        self.region, self.columns = region, columns
        observations, parameters = region.observations, region.parameters
        distinct = {language: at for at, language in enumerate(dict.fromkeys(languages))}
        index = np.array([distinct[language] for language in languages], np.intp)
        kinship = Kinship(region.languages, list(distinct), parameters, observations.without)

        votes = region.ones[: observations.width] @ kinship.guessers()
        turnout = region.totals(votes)
        votes -= turnout * observations.shares[: observations.width, None]
        votes *= parameters.guess / (turnout + parameters.guess_shrinkage)
        self._guesses = votes.take(index, axis=1)
        """Columns by queries: each value's share among kin, less its usual share."""

        self.ones = region.onehot(columns)
        own = columns[:, : len(observations.own)][:, observations.own]
        self.visible_cells = (own >= 0).sum(axis=1, dtype=np.float32)
        self.profiles = self.describe()
        self.covariance: Floats = kinship.covariance().take(index, axis=1)
        """The region's languages by the queries."""
        agreement = region.directions.T @ region.directions_of(self.ones)
        similarity = np.exp(parameters.overall_sharpness * (agreement - 1))
        self.covariance += parameters.overall * similarity

    def describe(self) -> Floats:
        """Profiles: each value less its usual share, with a guess where the cell is not visible."""
        visible, width = self.region.totals(self.ones), len(self._guesses)
        profiles = self.ones - visible * self.region.observations.shares[:, None]
        profiles[:width] += (1 - visible[:width]) * self._guesses
        return profiles
