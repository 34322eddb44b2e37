"""How close languages are, by descent, on the map and in time."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from walsbench import Language, distances, have_same
from walsbench_systems.stacked.observations import Floats, Mask, submatrix
from walsbench_systems.stacked.parameters import SharedParameters

_LEAST_EXPONENT = -30  # below it come subnormal numbers, which are slow
_PRESENT = 2000  # the year of a language that is not one of the past


class Kinship:
    """Matrices of a database's languages by some other languages."""

    def __init__(
        self,
        known: Sequence[Language],
        others: Sequence[Language],
        parameters: SharedParameters,
        without: Collection[str],
    ) -> None:
        self.parameters = parameters
        self.itself = have_same("code", known, others)
        if "genealogy" in without:
            self.genus = self.family = self.kind = np.zeros_like(self.itself)
            self.clade: Floats | float = 0.0
        else:
            self.genus = have_same("genus", known, others)
            self.family = have_same("family", known, others)
            self.kind = have_same("kind", known, others)
            self.clade = _clades(known, others, np.asarray(self.itself.any(axis=0)))
        self.near: Floats | float = 0.0
        self.far: Floats | float = 0.0
        if "geography" not in without:
            km = distances(_coordinates(known), _coordinates(others)).astype(np.float32)
            self.near = np.exp(np.maximum(km / -parameters.near_km, _LEAST_EXPONENT))
            self.far = np.exp(np.maximum(km / -parameters.far_km, _LEAST_EXPONENT))
        self.of_descent, self.of_place = (
            _parts_that_count(known, others, across_contact, parameters.fading_years)
            for across_contact in (1, parameters.contact_place)
        )

    def covariance(self) -> Floats:
        weights = self.parameters
        covariance = self.genus * np.float32(weights.genus)
        covariance += self.family * np.float32(weights.family + weights.nearby_family * self.far)
        covariance += weights.tree * self.clade**weights.tree_decay
        covariance *= self.of_descent
        covariance += (weights.near * self.near + weights.far * self.far) * self.of_place
        covariance[self.kind] += weights.kind
        return covariance

    def guessers(self) -> Floats:
        """The weight of each language in guessing another's cell. None guesses its own."""
        weights = self.parameters
        guessers: Floats = np.maximum(self.genus, self.clade, dtype=np.float32)
        guessers *= weights.guess_relatives
        guessers += self.family * np.float32(weights.guess_family)
        guessers *= self.of_descent
        guessers += self.near * self.of_place
        guessers[self.kind] += weights.guess_kind
        guessers[self.itself] = 0
        return guessers


def _parts_that_count(
    known: Sequence[Language], others: Sequence[Language], across_contact: float, years: float
) -> Floats | float:
    """How much of their kinship counts between languages of different kinds or times.

    The factor is a kernel itself, and so its product with the kinship is one too.
    """
    settings = [(x.kind, x.last_attested or _PRESENT) for x in (*known, *others)]
    places = {setting: at for at, setting in enumerate(dict.fromkeys(settings))}
    if len(places) < 2:
        return 1.0
    kinds, dates = map(np.array, zip(*places, strict=True))
    spoken = kinds != "signed"
    parts = np.where(kinds[:, None] == kinds, 1, across_contact * np.outer(spoken, spoken))
    parts = parts * np.exp(np.abs(dates[:, None] - dates) / -years)
    rows, columns = np.split(np.array([places[setting] for setting in settings]), [len(known)])
    return submatrix(parts.astype(np.float32), rows, columns)


def _clades(known: Sequence[Language], others: Sequence[Language], counted: Mask) -> Floats | float:
    """One over the number of languages under the last common node, and 0 without one.

    An other language is added to that number unless it is `counted` among the known ones.
    """
    under = defaultdict(list)
    for at, language in enumerate(known):
        for node in language.lineage:
            under[node].append(at)
    if not under:
        return 0.0
    members = {node: np.array(languages) for node, languages in under.items()}
    clades = np.zeros((len(others), len(known)), np.float32)
    for row, language, is_counted in zip(clades, others, counted.tolist(), strict=True):
        for node in filter(members.__contains__, language.lineage):
            row[members[node]] = 1 / (len(members[node]) + (not is_counted))
    return np.ascontiguousarray(clades.T)


def _coordinates(languages: Sequence[Language]) -> NDArray[np.float64]:
    return np.array([(x.latitude, x.longitude) for x in languages], float).reshape(-1, 2)
