"""All the evidence about the asked cells of one region, a feature at a time."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from walsbench_systems.stacked.associations import Associations
from walsbench_systems.stacked.implications import implications
from walsbench_systems.stacked.kinship import Kinship
from walsbench_systems.stacked.process import regress
from walsbench_systems.stacked.profiles import Profiles
from walsbench_systems.stacked.table import Floats, Indices, Mask, Queries, Table, softmax

FINALISTS = 4
"""How many of a cell's values the network looks at. The others keep their first odds."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """About one feature of some languages. The cells are on the second axis."""

    languages: Indices
    first: Floats
    """Values by cells: the probabilities before the network has its say."""
    finalists: Indices
    """Finalists by cells: the likeliest values, in order."""
    inputs: Floats
    """Finalists by cells by inputs."""


class Witnesses:
    """The languages of a region that are `shown`, and what they say about the queries."""

    def __init__(
        self,
        table: Table,
        links: Associations,
        kinship: Kinship,
        shown: Mask,
        queries: Queries,
        without: Collection[str],
    ) -> None:
        self.table, self.links, self.kinship, self.without = table, links, kinship, without
        self.queries, region, feature = queries, kinship.languages, table.encoding.feature
        self.places = np.searchsorted(region, queries.language)
        self.seen = table.seen[region] & shown[region, None]
        self.ones = table.ones[region] * shown[region, None]

        width = table.encoding.starts[table.features]
        lent = np.zeros_like(self.ones)
        lent[:, :width] = kinship.lenders @ self.ones[:, :width]
        weight = table.by_feature(lent)[:, feature]
        lent = (lent - weight * links.shares) / (weight + 1.5)
        places = np.concatenate([np.arange(len(region)), self.places])
        visible = np.vstack([self.seen, queries.visible])
        self.profiles = Profiles(table, links, region[places], visible, lent[places])
        voiced, self.voiced = np.unique(self.places, return_inverse=True)
        self.votes = [self.ones[:, :width].T @ voters[voiced].T for voters in kinship.voters]

    def about(self, target: int) -> Evidence:
        span, links = self.table.encoding.span(target), self.links
        rows = np.flatnonzero(self.queries.asked[:, target])
        languages, visible = self.queries.language[rows], self.queries.visible[rows]
        donors = np.flatnonzero(self.seen[:, target])
        answers = self.ones[donors, span].T
        counts = links.counts[span, None] + 0.5
        prior = counts / counts.sum()
        strength = float(links.strength[:, target].max())

        profiles = self.profiles.about(target, np.concatenate([donors, len(self.seen) + rows]))
        places = np.concatenate([donors, self.places[rows]])
        kinship = self.kinship.covariance[places].take(donors, axis=1)
        mean, kin, likeness, described = regress(profiles, kinship, answers - prior, strength)
        if "process" in self.without:
            mean, kin = 0 * mean, 0 * kin
        first = softmax(5.3 * mean + np.log(prior))

        likeness *= likeness
        likeness *= likeness
        votes = [cast[span].take(self.voiced[rows], axis=1) for cast in self.votes]
        votes += [answers @ likeness.T, 30 * answers @ (likeness * likeness).T]
        weights = [cast.sum(axis=0) for cast in votes]
        shares = [(v + 0.5 * prior) / (w + 0.5) for v, w in zip(votes, weights, strict=True)]
        of_value = [first, np.log(first + 1e-4), mean, kin, prior + 0 * mean]
        of_value += [*shares, *(np.log(share / prior) for share in shares)]
        of_value += implications(self.table, links, target, languages, visible, prior)
        of_cell = [
            *map(np.log1p, weights),
            described,
            np.log1p(visible[:, : self.table.features].sum(axis=1)),
            first.max(axis=0),
            (first**2).sum(axis=0),
            np.log(counts.sum()),
            np.log(len(prior)),
            (prior**2).sum(),
            strength,
        ]

        finalists = np.argsort(-first, axis=0, kind="stable")[:FINALISTS]
        inputs = np.empty((len(finalists), len(rows), len(of_value) + len(of_cell)), np.float32)
        inputs[..., : len(of_value)] = np.stack(of_value, axis=-1)[finalists, np.arange(len(rows))]
        inputs[..., len(of_value) :] = np.stack(np.broadcast_arrays(*of_cell), axis=-1)
        return Evidence(languages, first, finalists, inputs)
