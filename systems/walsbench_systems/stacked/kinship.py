"""How close languages are, by descent and on the map."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from walsbench import Language, distances
from walsbench_systems.stacked.observations import Floats, Mask
from walsbench_systems.stacked.parameters import Parameters

_NEIGHBOURS_KM, _AREA_KM = 150, 700  # over which a vote fades
_LEAST_EXPONENT = -30  # below it come subnormal numbers, which are slow


class Kinship:
    """Matrices of a database's languages by some other languages."""

    def __init__(
        self,
        known: Sequence[Language],
        others: Sequence[Language],
        parameters: Parameters,
        without: Collection[str],
    ) -> None:
        self.parameters = parameters
        self.itself = _same("code", known, others)
        if "genealogy" in without:
            self.genus = self.family = np.zeros_like(self.itself)
            self.clade: Floats | float = 0.0
        else:
            self.genus, self.family = _same("genus", known, others), _same("family", known, others)
            self.clade = _clades(known, others, self.itself.any(axis=0))
        if "geography" in without:
            self.km = np.full(self.itself.shape, np.inf, np.float32)
        else:
            self.km = distances(_coordinates(known), _coordinates(others)).astype(np.float32)

    def covariance(self) -> Floats:
        weights = self.parameters
        far = self._fading(weights.far_km)
        covariance = weights.near * self._fading(weights.near_km) + weights.far * far
        covariance += self.family * (weights.family + weights.nearby_family * far)
        covariance += self.genus * np.float32(weights.genus)
        covariance += weights.tree * self.clade**weights.tree_decay
        return covariance

    def electorates(self) -> dict[str, Floats]:
        """For each kind of vote, the weight of each language's voice. None votes on itself."""
        voters = {
            "relatives": np.maximum(self.genus, self.clade, dtype=np.float32),
            "family": self.family.astype(np.float32),
            "neighbours": self._fading(_NEIGHBOURS_KM),
            "area": self._fading(_AREA_KM),
        }
        for weights in voters.values():
            weights[self.itself] = 0
        return voters

    def _fading(self, kilometres: float) -> Floats:
        return np.exp(np.maximum(self.km / -kilometres, _LEAST_EXPONENT))


def _same(attribute: str, known: Sequence[Language], others: Sequence[Language]) -> Mask:
    """Whether two languages have the same genus, say. A blank one is like no other."""
    numbers = {getattr(language, attribute): at for at, language in enumerate(known)}
    ours = np.array([numbers[getattr(language, attribute)] for language in known], np.int32)
    numbers.pop("", None)
    theirs = np.array([numbers.get(getattr(x, attribute), -1) for x in others], np.int32)
    return np.asarray(ours[:, None] == theirs)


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
