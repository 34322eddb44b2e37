"""How alike two languages are, from the task's own files."""

from functools import cache

import numpy as np

from walsbench import Task, distances, have_same
from walsbench_baselines.knn.settings import KnnSettings
from walsbench_baselines.knn.vote import Indices, Matrix

_RELATED_FEATURES = 25
# Added to denominators, so that a likeness which rests on little counts for little.
_FEW_FEATURES, _FEW_LANGUAGES, _LITTLE_INFORMATION = 5, 30, 0.2


class TypologicalLikeness:
    regional = True

    def __init__(self, database: Task, weights: KnnSettings) -> None:
        self.database, self.weights, encoding = database, weights, database.encoding
        self.known = encoding.onehot().astype(np.uint8)
        counts = self.known.sum(axis=0, dtype=np.float32)
        self.shares = counts / np.maximum(encoding.totals(counts), 1)
        self.related = cache(self._related)

    def overall(self, question: Task, voters: Indices) -> Matrix:
        """Shared values, where a rare one counts for more, and genealogy and distance."""
        database, weights = self.database, self.weights
        we_have, ours = self._surprises(question.encoding.onehot())
        they_have, theirs = self._surprises(self.known[voters].astype(np.float32))
        near = weights.shared * (ours @ theirs.T) / (we_have @ they_have.T + _FEW_FEATURES)
        languages = [database.languages[at] for at in voters]
        near += weights.genus * have_same("genus", question.languages, languages)
        near += weights.family * have_same("family", question.languages, languages)
        kilometres = distances(question.coordinates, database.coordinates[voters])
        near += weights.nearness * np.exp(-kilometres / weights.kilometres)
        return np.asarray(near, np.float32)

    def about(self, feature: int, question: Task, rows: Indices, voters: Indices) -> Matrix:
        """Agreement less disagreement on the features that say the most about this one."""
        encoding, (columns, information) = self.database.encoding, self.related(feature)
        features = encoding.feature[columns]
        ours = (question.encoding.column[rows][:, features] == columns) * information
        values = encoding.column[voters][:, features]
        theirs = 2 * (values == columns).astype(np.float32) - (values >= 0)
        total = ours.sum(axis=1, keepdims=True) + _LITTLE_INFORMATION
        agreement: Matrix = self.weights.related * (ours / total) @ theirs.T
        return agreement

    def _surprises(self, known: Matrix) -> tuple[Matrix, Matrix]:
        """Which features the languages have, and each of their values less its usual share."""
        encoding = self.database.encoding
        has = encoding.by_feature(known)
        return has, known - has[:, encoding.feature] * self.shares

    def _related(self, feature: int) -> tuple[Indices, Matrix]:
        """The columns of the features that say most about this one, and how much each says."""
        encoding, information = self.database.encoding, self._information(feature)
        related = np.argsort(-information, kind="stable")[:_RELATED_FEATURES]
        columns = np.flatnonzero(np.isin(encoding.feature, related))
        return columns, information[encoding.feature[columns]]

    def _information(self, feature: int) -> Matrix:
        """Each feature's mutual information with this one, less what chance would give."""
        encoding = self.database.encoding
        have_value = self.known[:, encoding.span(feature)].T.astype(bool)
        counts = [self.known[rows].sum(axis=0, dtype=np.uint32) for rows in have_value]
        joint = np.asarray(counts, np.float32) + 1e-9
        ours, theirs = encoding.totals(joint), joint.sum(axis=0)
        nats = (joint * np.log(joint / ours * ours.sum(axis=0) / theirs)).sum(axis=0)
        nats, pairs = (
            np.bincount(encoding.feature, x, len(encoding.sizes)) for x in (nats, theirs)
        )
        chance = (encoding.sizes - 1).clip(min=0) * (encoding.sizes[feature] - 1) / 2
        information = (nats - chance).clip(min=0) / (pairs + _FEW_LANGUAGES)
        return np.asarray(information, np.float32)
