"""How well each other feature predicts a target feature."""

import numpy as np

from walsbench_systems.stacked.observations import Floats, Mask, Observations
from walsbench_systems.stacked.parameters import SharedParameters

PSEUDOCOUNT = 0.5
"""Added to each value's count, so that none has a prior of zero."""
_LEAST_VARIANCE = 0.02  # keeps tau finite for a feature that hardly varies
_TINY = 1e-6


class Associations:
    """Counted over the donors: the languages that have the target, but for the `withheld` ones."""

    def __init__(
        self, observations: Observations, parameters: SharedParameters, target: int, withheld: Mask
    ) -> None:
        encoding = observations.encoding
        self.target, self.span = target, encoding.span(target)
        self.donors = (encoding.column[:, target] >= 0) & ~withheld
        self.pairs = observations.cooccurrences(target, self.donors)
        """The target's values by all columns: the donors that have both."""
        counts = self.pairs[:, self.span].sum(axis=1, keepdims=True)
        self.prior: Floats = (counts + PSEUDOCOUNT) / (counts + PSEUDOCOUNT).sum()
        """The target's values by 1."""
        self.withheld_shift: Floats = np.zeros_like(counts)
        """What the withheld cells add to the database's share of each value."""
        if withheld.any() and counts.any():
            self.withheld_shift = observations.shares[self.span, None] - counts / counts.sum()
        self.pairs[:, self.span] = 0
        if "typology" in observations.without:
            self.pairs[:] = 0

        support = self.pairs.sum(axis=0)  # per column
        margins = encoding.by_feature(self.pairs)  # values by features
        overlap = margins.sum(axis=0)  # per feature
        hits_if_told = encoding.by_feature((self.pairs**2).sum(axis=0) / (support + _TINY))
        hits_untold = (margins**2).sum(axis=0) / (overlap + _TINY)
        freedom = np.maximum(encoding.by_feature(np.sign(support)) - 1, 0)
        by_chance = freedom * (1 - hits_untold / (overlap + _TINY))
        explained = np.maximum(hits_if_told - hits_untold - parameters.chance * by_chance, 0)
        variance = 1 + _LEAST_VARIANCE - (self.prior**2).sum()
        self.strength: Floats = explained / (overlap + parameters.shrinkage) / variance
        """Per feature: Goodman and Kruskal's tau, shrunk where the donors are few."""
        self.coverage: Floats = overlap / (counts.sum() + _TINY)
        """Per feature: the share of the donors that have it."""


def repetition(observations: Observations, parameters: SharedParameters) -> Floats:
    """Per feature, how much the others repeat it: the sum of its squared strengths for them."""
    total = np.zeros(len(observations.encoding.sizes), np.float32)
    nobody = np.zeros(len(observations.known), bool)
    for target in np.flatnonzero(observations.encoding.sizes > 1).tolist():
        associations = Associations(observations, parameters, target, nobody)
        total += associations.strength**2 * associations.coverage
    return total
