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
        if profiles is not None:
            self.profiles = profiles

    @cached_property
    def ones(self) -> Floats:
        return self.onehot(self.columns)

    @cached_property
    def directions(self) -> Floats:
        return self.directions_of(self.ones)

    @cached_property
    def profiles(self) -> Floats:
        return self.describe(self.ones, self._own_kin.guesses)

    @cached_property
    def covariance(self) -> Floats:
        """Of its languages with each other. A model that was loaded seldom needs it."""
        return self.with_agreement(self._own_kin.covariance.copy(), self.directions)

    @cached_property
    def _own_kin(self) -> Kin:
        return self._compute_kin(self.languages)

    def release(self) -> None:
        """Free the large arrays, which are computed again when they are next needed."""
        for name in ("ones", "directions", "covariance", "_own_kin"):
            vars(self).pop(name, None)

    def kin_of(self, languages: Sequence[Language]) -> Kin:
        """What is at hand for the region's own languages is not computed again."""
        among_own = "_own_kin" in vars(self)
        places = {x: at for at, x in enumerate(self.languages if among_own else ())}
        parts = [self._own_kin] if among_own else []
        if new := [language for language in dict.fromkeys(languages) if language not in places]:
            places |= {x: at for at, x in enumerate(new, len(self.languages) * among_own)}
            parts.append(self._compute_kin(new))
        kin = Kin(*map(np.hstack, zip(*parts, strict=True))) if len(parts) > 1 else parts[0]
        return Kin(*(x.take([places[language] for language in languages], axis=1) for x in kin))

    def _compute_kin(self, languages: Sequence[Language]) -> Kin:
        observations, parameters = self.observations, self.parameters
        kinship = Kinship(self.languages, languages, parameters, observations.without)
        votes = self.ones[: observations.width] @ kinship.guessers()
        turnout = self.totals(votes)
        votes -= turnout * observations.shares[: observations.width, None]
        votes *= parameters.guess / (turnout + parameters.guess_shrinkage)
        return Kin(kinship.covariance(), votes)

    def with_agreement(self, covariance: Floats, directions: Floats) -> Floats:
        """Add, in place, how far some languages agree with the region's in all their features."""
        exponent = self.directions.T @ directions
        exponent -= 1
        exponent *= self.parameters.overall_sharpness
        np.exp(exponent, out=exponent)
        exponent *= self.parameters.overall
        covariance += exponent
        return covariance

    def describe(self, ones: Floats, guesses: Floats) -> Floats:
        """Profiles: each value less its usual share, with a guess where the cell is not visible."""
        visible, width = self.totals(ones), len(guesses)
        profiles = ones - visible * self.observations.shares[:, None]
        profiles[:width] += (1 - visible[:width]) * guesses
        return profiles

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
        self.demotions = np.int32(columns.shape[1]) * (columns < 0)
        """Added to a ranking of the features, it puts a query's visible ones first."""
        covariance, self.guesses = region.kin_of(languages)
        self.ones, is_own = region.onehot(columns), region.observations.own
        own = columns[:, : len(is_own)][:, is_own]
        self.visible_cells = (own >= 0).sum(axis=1, dtype=np.float32)
        self.profiles = region.describe(self.ones, self.guesses)
        self.covariance = region.with_agreement(covariance, region.directions_of(self.ones))
