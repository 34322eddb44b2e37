"""A Gaussian process for one feature, on a kernel of kinship and typological likeness."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from walsbench_systems.stacked.table import Floats


def regress(
    profiles: Floats, kinship: Floats, residuals: Floats, strength: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """Languages come in one order: `n` that show the feature, then `q` to predict.

    `profiles` is columns by n + q, `kinship` n + q by n, and `residuals` values by n. `strength`
    is that of the best single predictor. Returns the mean and kinship's part of it (values by q),
    the likeness (q by n), and how well each query is described, from 0 to 1.
    """
    n, scale = residuals.shape[1], (strength + 0.02) / 0.3
    norms = (profiles**2).sum(axis=0)
    units = profiles / np.sqrt(norms + 0.31 / scale)
    described = norms / (norms + 0.31 / scale)
    cosine = units.T @ units[:, :n]
    likeness = np.exp(2 * cosine - 2)
    kernel = kinship * (3.8 * scale**-0.5)
    kernel += 1.55 * scale**2.2
    kernel *= likeness
    kernel += kinship
    kernel += 0.19 * scale**2.2 * cosine + 0.3
    kernel[range(n), range(n)] += 1 + 2.2 * (1 - described[:n])
    factor = cho_factor(kernel[:n].T, lower=True, overwrite_a=True, check_finite=False)
    weights = cho_solve(factor, residuals.T, check_finite=False)
    return (kernel[n:] @ weights).T, (kinship[n:] @ weights).T, likeness[n:], described[n:]
