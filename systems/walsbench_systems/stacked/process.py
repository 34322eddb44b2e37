"""A Gaussian process for one feature, on a kernel of kinship and typological similarity."""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from walsbench_systems.stacked.associations import Associations
from walsbench_systems.stacked.observations import Floats, Indices, softmax, submatrix
from walsbench_systems.stacked.parameters import Parameters
from walsbench_systems.stacked.profiles import Queries, Region

PROFILE_COLUMNS = 128
"""How many of the most relevant values describe a language."""
VOTE_POWERS = (2, 4, 8)
"""Each is twice the last, and so leaves the vote to closer kin."""

_LEAST_STRENGTH, _USUAL_STRENGTH = 0.02, 0.3  # of a feature's best single predictor
_LEAST_RELEVANCE, _RAREST_SHARE = 1e-4, 0.02
_LEAST_EXPONENT, _TINY = -30, 1e-3
_PULL = 0.5  # about how much of a shift in the shares reaches the mean; less with many features
_DONORS_PER_ITERATED_VALUE = 250  # with more, conjugate gradients are quicker than Cholesky
_TOLERANCE = 0.005  # of conjugate gradients: the error that is left, as a share of the residuals
_BLOCK = 2**16  # entries of the kernel at a time, so that they stay in the processor's cache


class Forecast(NamedTuple):
    """Values by queries."""

    probabilities: Floats
    mean: Floats
    """The posterior mean: the departure from each value's prior."""
    kin_mean: Floats
    """The part of it that is owed to kinship alone."""
    votes: Floats
    """For each of `VOTE_POWERS`: the donors' values, weighted by that power of their kinship."""
    described: Floats
    """Per query, from 0 to 1: how much is known of it that bears on the feature."""


class Process:
    """Regression on the one-hot values of the donors in one region."""

    def __init__(
        self,
        region: Region,
        parameters: Parameters,
        associations: Associations,
        repetition: Floats,
        coefficients: Floats | None = None,
        forgetting: bool = False,
    ) -> None:
        """It solves for the dual `coefficients`, values by donors, unless they are given.

        The kernel centres values on shares that count withheld cells too, which draws the mean a
        little toward those cells. `forgetting` moves the residuals the other way.
        It is for tests of accuracy: in training episodes it costs accuracy.
        """
        self.region, self.associations, self.parameters = region, associations, parameters
        self.donors = np.flatnonzero(associations.donors[region.rows])
        self.values = region.ones[associations.span].take(self.donors, axis=1)
        self.redundancy: Floats = 1 + parameters.redundancy * repetition
        best_strength = float(associations.strength.max()) + _LEAST_STRENGTH
        self.predictability = best_strength / _USUAL_STRENGTH
        self.columns, self.scales = self._relevant_columns()
        residuals = self.values - associations.prior
        if forgetting:
            residuals -= _PULL * associations.withheld_shift
        self.coefficients = self._solve(residuals) if coefficients is None else coefficients
        variance = (residuals**2).sum(axis=1) + _TINY
        self.unexplained: Floats = (residuals * self.coefficients).sum(axis=1) / variance
        """Per value: how much of its variance among the donors the kernel fails to explain."""

    def forecast(self, queries: Queries, rows: Indices) -> Forecast:
        donors, _ = self._unit_profiles(self.region.profiles, self.donors)
        units, described = self._unit_profiles(queries.profiles, rows)
        votes = np.zeros((len(VOTE_POWERS), len(self.values), len(rows)), np.float32)
        mean, kin_mean = np.zeros((2, len(self.values), len(rows)), np.float32)
        for block in _blocks(len(self.donors), len(rows)):
            kinship = submatrix(queries.covariance, self.donors[block], rows)
            mean += self.coefficients[:, block] @ self._kernel(donors[:, block], units, kinship)
            kin_mean += self.coefficients[:, block] @ kinship
            for poll in votes:
                poll += self.values[:, block] @ np.square(kinship, out=kinship)
        return Forecast(self._probabilities(mean), mean, kin_mean, votes, described)

    def _probabilities(self, mean: Floats) -> Floats:
        """The regression's shares can be negative, and are too flat near 0 and 1."""
        parameters = self.parameters
        shares = (self.associations.prior + mean) / parameters.softness
        positive = np.logaddexp(0, np.maximum(shares, _LEAST_EXPONENT))  # softplus
        return softmax(parameters.share_power * np.log(positive) + parameters.gain * mean)

    def _solve(self, residuals: Floats) -> Floats:
        count = len(self.donors)
        if not count or "process" in self.region.observations.without:
            return np.zeros_like(residuals)
        units, described = self._unit_profiles(self.region.profiles, self.donors)
        gram = np.empty((count, count), np.float32)
        for block in _blocks(count, count):
            upto = slice(block.stop)  # both solvers read one triangle
            kinship = submatrix(self.region.covariance, self.donors[block], self.donors[upto])
            gram[block, upto] = self._kernel(units[:, block], units[:, upto], kinship)
        thinness = described.max() - described
        gram[np.diag_indices(count)] += 1 + self.parameters.thin_noise * thinness
        worthwhile = _DONORS_PER_ITERATED_VALUE * (len(residuals) - 1)
        is_iterated = count > max(self.parameters.many_donors, worthwhile)
        return (_by_conjugate_gradients if is_iterated else _by_cholesky)(gram, residuals)

    def _kernel(self, left: Floats, right: Floats, kinship: Floats) -> Floats:
        """kinship + similarity * (similar + similar_kin * kinship), between unit profiles.

        The similarity is exp(sharpness * (cosine - 1)). Its constant factor goes into the weights.
        """
        parameters = self.parameters
        factor = math.exp(-parameters.sharpness)
        similar = parameters.similar * self.predictability**parameters.similar_power
        exponent = (parameters.sharpness * left).T @ right
        kernel = kinship * (factor * parameters.similar_kin)
        kernel += factor * similar
        kernel *= np.exp(exponent, out=exponent)
        kernel += kinship
        return kernel

    def _relevant_columns(self) -> tuple[Indices, Floats]:
        """The columns that say most about the target, and what to multiply each by."""
        observations, parameters = self.region.observations, self.parameters
        encoding, shares = observations.encoding, observations.shares
        relevance = (self.associations.strength + _LEAST_RELEVANCE) ** parameters.strength_power
        relevance *= self.associations.coverage / self.redundancy**parameters.redundancy_power
        relevance[np.flatnonzero(~observations.own)] *= parameters.other_database
        relevance[len(observations.own) :] *= parameters.hint
        weights = relevance[encoding.feature] / (shares + _RAREST_SHARE) ** parameters.rarity_power

        # The two columns of a yes-or-no feature mirror each other, so one serves for both.
        first = encoding.starts[:-1][encoding.sizes == 2]
        weights[first + 1] += weights[first]
        weights[first] = 0
        variances = weights * shares * (1 - shares)
        halved = len(self.donors) > parameters.many_donors
        count = min(PROFILE_COLUMNS // 2 if halved else PROFILE_COLUMNS, len(variances))
        columns = np.sort(np.argpartition(-variances, count - 1)[:count])
        return columns, np.sqrt(weights[columns, None])

    def _unit_profiles(self, profiles: Floats, languages: Indices) -> tuple[Floats, Floats]:
        """Relevant columns by languages, and their squared lengths: near 1 if much is known."""
        parameters = self.parameters
        scaled = submatrix(profiles, self.columns, languages)
        scaled *= self.scales
        lengths = np.einsum("cl,cl->l", scaled, scaled)
        padding = parameters.thin_profile / self.predictability**parameters.thin_profile_power
        padded = lengths + padding
        scaled /= np.sqrt(padded)
        return scaled, lengths / padded


def _by_cholesky(gram: Floats, residuals: Floats) -> Floats:
    from scipy.linalg.lapack import sposv

    _, coefficients, failed = sposv(gram.T, residuals.T, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the kernel is not positive definite")
    return np.ascontiguousarray(coefficients.T)


def _by_conjugate_gradients(gram: Floats, residuals: Floats) -> Floats:
    """A donor's residuals sum to 0 over the values, so the commonest needs no solving."""
    from scipy.linalg.blas import ssymv
    from scipy.sparse.linalg import LinearOperator, cg

    product = LinearOperator(gram.shape, partial(ssymv, 1, gram.T), dtype=np.float32)
    coefficients, commonest = np.zeros_like(residuals), (residuals > 0).sum(axis=1).argmax()
    for value in np.delete(np.arange(len(residuals)), commonest):
        coefficients[value], _ = cg(product, residuals[value], rtol=_TOLERANCE)
    coefficients[commonest] = -coefficients.sum(axis=0)
    return coefficients


def _blocks(rows: int, columns: int) -> Iterator[slice]:
    step = max(_BLOCK // max(columns, 1), 64)
    return (slice(start, start + step) for start in range(0, rows, step))
