"""All the evidence about the asked cells of one region, a feature at a time."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any

import numpy as np

from walsbench_systems.stacked import Stacked
from walsbench_systems.stacked.associations import Associations
from walsbench_systems.stacked.evidence import Evidence
from walsbench_systems.stacked.forest import forest
from walsbench_systems.stacked.implications import implications
from walsbench_systems.stacked.kinship import Kinship
from walsbench_systems.stacked.process import Forecast, Process
from walsbench_systems.stacked.profiles import Profiles
from walsbench_systems.stacked.table import Floats, Indices, Mask, Queries, Table, cut, softmax
from walsbench_systems.stacked.votes import Votes


class Witnesses:
    """The languages of a region that are `shown`, and what they say about the queries.

    A `place` is a language's index in the region, and a `row` is a query's index. The donors of a
    feature are the shown languages that have it.
    """

    def __init__(
        self,
        settings: Stacked,
        table: Table,
        links: Associations,
        kinship: Kinship,
        shown: Mask,
        queries: Queries,
    ) -> None:
        self.settings, self.table, self.links, self.kinship = settings, table, links, kinship
        self.queries, region = queries, kinship.languages
        self.places = np.searchsorted(region, queries.language)
        self.seen = table.seen[region] & shown[region, None]
        self.ones = table.ones[region] * shown[region, None]
        own = self.ones[:, : table.encoding.starts[table.features]]
        self.votes = Votes(kinship, own, self.places)

        lent = np.zeros_like(self.ones)
        lent[:, : own.shape[1]] = kinship.lenders @ own
        weight = table.encoding.totals(lent)
        self.lent = (lent - weight * links.shares) / (weight + 1.5)
        self.shown_profiles = Profiles(table, links, self.ones, self.seen, self.lent)
        known = self.shown_profiles.known.T
        shared, whole = (
            table.encoding.by_feature((known * x).sum(axis=0)) for x in (self.lent, known)
        )
        self.heritability = shared / (whole + 1)

        self.cells = table.ones[queries.language] * queries.visible[:, table.encoding.feature]
        self.profiles = self._describe(queries.visible)
        self.processes: dict[int, Process] = {}

    def hear(self, targets: list[int], pool: Executor) -> Iterator[Evidence]:
        """Where the asked cells are recorded ones, a first pass fills them for a second."""
        if self.table.hinted and "second-pass" not in self.settings.without:
            list(pool.map(self._fill, targets))
            visible = self.queries.visible.copy()
            visible[:, : self.table.features] |= self.queries.asked
            self.profiles = self._describe(visible)
        return pool.map(self._about, targets)

    def _describe(self, visible: Mask) -> Profiles:
        return Profiles(self.table, self.links, self.cells, visible, self.lent[self.places])

    def _cast(self, target: int) -> tuple[Indices, Indices, Floats, Floats]:
        """The rows that ask, the donors' places, their values (values by donors), the prior."""
        span, donors = self.table.encoding.span(target), np.flatnonzero(self.seen[:, target])
        counts = self.links.counts[span, None] + 0.5
        rows = np.flatnonzero(self.queries.asked[:, target])
        return rows, donors, self.ones[donors, span].T, counts / counts.sum()

    def _forecast(self, target: int) -> tuple[Floats, Forecast]:
        rows, donors, answers, prior = self._cast(target)
        if target not in self.processes:
            self.processes[target] = Process(
                self.shown_profiles.about(target, donors),
                cut(self.kinship.covariance, donors, donors),
                (answers - prior) * ("process" not in self.settings.without),
                float(self.links.strength[:, target].max()),
            )
        kinship = cut(self.kinship.covariance, self.places[rows], donors)
        forecast = self.processes[target].forecast(self.profiles.about(target, rows), kinship)
        return softmax(5.3 * forecast.mean + np.log(prior)), forecast

    def _fill(self, target: int) -> None:
        span = self.table.encoding.span(target)
        self.cells[self.queries.asked[:, target], span] = self._forecast(target)[0].T

    def _forest(self, target: int) -> Floats:
        rows, donors, answers, _ = self._cast(target)
        span, points = self.table.encoding.span(target), self.kinship.points

        def inputs(profiles: Floats, places: Indices) -> Floats:
            return np.vstack([profiles[:60], points[places].T, self.lent[places, span].T])

        old = inputs(self.shown_profiles.about(target, donors), donors)
        new = inputs(self.profiles.about(target, rows), self.places[rows])
        return forest(old, answers, new, self.settings.trees, target)

    def _about(self, target: int) -> Evidence:
        table, without, span = self.table, self.settings.without, self.table.encoding.span(target)
        rows, donors, answers, prior = self._cast(target)
        languages, visible = self.queries.language[rows], self.queries.visible[rows]
        first, (mean, kin, likeness, described) = self._forecast(target)
        opinions = [first, self.cells[rows, span].T]
        opinions += [self._forest(target)] if self.settings.trees else []
        clues: list[Any] = [*opinions, *(np.log(x + 1e-3) for x in opinions)]
        clues += [mean, kin, prior + 0 * mean, first.max(axis=0), (first**2).sum(axis=0)]
        clues += [described, np.log1p(visible[:, : table.features].sum(axis=1))]
        clues += [np.log1p(len(donors)), np.log(len(prior)), (prior**2).sum()]
        clues += [self.links.strength[:, target].max(), self.heritability[target]]
        if "votes" not in without:
            clues += self.votes.about(span, rows, answers, likeness, prior)
        if "implications" not in without:
            clues += implications(table, self.links, target, languages, visible, prior)
        return Evidence.of(target, languages, first, clues)
