"""Distances on the globe."""

import numpy as np
from numpy.typing import NDArray

EARTH_RADIUS_KM = 6371.0088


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
