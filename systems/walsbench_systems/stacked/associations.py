"""How each feature goes with each other one, counted over a set of languages."""

import numpy as np

from walsbench_systems.stacked.table import Floats, Mask, Table

TINY = 1e-6


class Associations:
    """In a matrix, the row is what is known of a language and the column what is inferred."""

    def __init__(self, table: Table, languages: Mask, typology: bool) -> None:
        feature, ones = table.encoding.feature, table.ones[languages]
        by_feature = table.encoding.by_feature
        self.counts: Floats = ones.sum(axis=0)
        self.shares: Floats = self.counts / (by_feature(self.counts)[feature] + TINY)
        self.pairs: Floats = (ones.T @ ones) * ((feature[:, None] != feature) & typology)
        """Columns by columns: the languages that have both values."""

        support = by_feature(self.pairs)  # columns by features
        overlap = by_feature(support.T)  # features by features
        expected = support.T / (overlap[:, feature] + TINY)  # features by columns
        excess = self.pairs - support[:, feature] * expected[feature]
        explained = by_feature((by_feature(excess**2) / (support + TINY)).T).T
        freedom = np.maximum(by_feature(np.sign(support).T).T - 1, 0)
        chance = freedom * (1 - by_feature(expected**2))
        variance = 1.02 - by_feature(self.shares**2)
        self.strength: Floats = np.maximum(explained - 0.4 * chance, 0) / (overlap + 20) / variance
        """Features by features: Goodman and Kruskal's tau, shrunk where languages are few."""

        coverage = overlap / (by_feature(self.counts) + TINY)
        redundancy = 1 + 0.8 * (self.strength**2 * coverage).sum(axis=1, keepdims=True)
        self.relevance: Floats = (self.strength + 1e-4) ** 1.3 * coverage / redundancy**1.3
        """Strength, discounted for a feature that is seldom known or that others repeat."""
        self.relevance[table.features :] *= 2.7
        self.say: Floats = self.strength / redundancy
        self.shifts: Floats = excess / (support[:, feature] + 8) * self.say[feature][:, feature]
        """Columns by columns: how far one value moves the other's share, times its `say`."""
