"""A Gaussian process for one feature, on a kernel of kinship and typological likeness."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from walsbench_systems.stacked.table import Floats


class Forecast(NamedTuple):
    mean: Floats
    """Values by queries: the departure from each value's usual share."""
    kin: Floats
    """The part of the mean that is owed to kinship alone."""
    likeness: Floats
    """Queries by donors, from 0 to 1."""
    described: Floats
    """Per query, from 0 to 1: how much is known of it that bears on the feature."""


class Process:
    """Regression on the one-hot values of the donors: the languages that show the feature.

    Profiles are columns by languages, and kinship is languages by donors.
    """

    def __init__(
        self, profiles: Floats, kinship: Floats, residuals: Floats, strength: float
    ) -> None:
        """The `strength` of the best single predictor sets how much typology counts."""
        self.scale = (strength + 0.02) / 0.3
        self.units, described = self._normalise(profiles)
        kernel, _ = self._kernel(self.units, kinship)
        kernel[np.diag_indices_from(kernel)] += 1 + 2.6 * (1 - described)
        factor = cho_factor(kernel.T, lower=True, overwrite_a=True, check_finite=False)
        self.weights = cho_solve(factor, residuals.T, check_finite=False)

    def forecast(self, profiles: Floats, kinship: Floats) -> Forecast:
        units, described = self._normalise(profiles)
        kernel, likeness = self._kernel(units, kinship)
        return Forecast((kernel @ self.weights).T, (kinship @ self.weights).T, likeness, described)

    def _normalise(self, profiles: Floats) -> tuple[Floats, Floats]:
        norms = (profiles**2).sum(axis=0)
        padded = norms + 0.3 / self.scale
        return profiles / np.sqrt(padded), norms / padded

    def _kernel(self, units: Floats, kinship: Floats) -> tuple[Floats, Floats]:
        """Kinship, likeness and their product, plus a linear term and a constant."""
        cosine = units.T @ self.units
        likeness = np.exp(2 * cosine - 2)
        kernel = kinship * (4.2 * self.scale**-0.5)
        kernel += 1.55 * self.scale**2
        kernel *= likeness
        kernel += kinship
        kernel += 0.18 * self.scale**2 * cosine + 0.3
        return kernel, likeness
