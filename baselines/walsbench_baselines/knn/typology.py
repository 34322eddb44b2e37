"""How alike two languages are, from the task's own files."""

import numpy as np

from walsbench import Task, distances
from walsbench_baselines.knn import Knn
from walsbench_baselines.knn.vote import Indices, Matrix

_RELATED_FEATURES = 25
# Added to denominators, so that a likeness which rests on little counts for little.
_FEW_FEATURES, _FEW_LANGUAGES, _LITTLE_INFORMATION = 5, 30, 0.2


class TypologicalLikeness:
    def __init__(self, task: Task, weights: Knn) -> None:
        self.task, self.weights, encoding = task, weights, task.encoding
        self.known = encoding.onehot()
        self.has = (encoding.column >= 0).astype(np.float32)
        counts = self.known.sum(axis=0)
        self.surprise = self.known - self.has[:, encoding.feature] * counts / encoding.totals(
            counts
        )
        self.lineage = task.ids("genus"), task.ids("family")

    def overall(self, languages: Indices) -> Matrix:
        """Shared values, where a rare one counts for more, and genealogy and distance."""
        weights, places = self.weights, self.task.coordinates
        shared = self.surprise[languages] @ self.surprise.T
        near: Matrix = weights.shared * shared / (self.has[languages] @ self.has.T + _FEW_FEATURES)
        for weight, ids in zip((weights.genus, weights.family), self.lineage, strict=True):
            near += weight * (ids[languages, None] == ids)
        near += weights.nearness * np.exp(
            -distances(places[languages], places) / weights.kilometres
        )
        return near

    def about(self, feature: int, languages: Indices, voters: Indices) -> Matrix:
        """Agreement less disagreement on the features that say the most about this one."""
        encoding, information = self.task.encoding, self._information(feature, voters)
        related = np.argsort(-information, kind="stable")[:_RELATED_FEATURES]
        columns = np.flatnonzero(np.isin(encoding.feature, related))
        features = encoding.feature[columns]
        ours = self.known[languages][:, columns] * information[features]
        theirs = 2 * self.known[np.ix_(voters, columns)] - self.has[np.ix_(voters, features)]
        total = ours.sum(axis=1, keepdims=True) + _LITTLE_INFORMATION
        agreement: Matrix = self.weights.related * (ours / total) @ theirs.T
        return agreement

    def _information(self, feature: int, voters: Indices) -> Matrix:
        """Each feature's mutual information with this one, less what chance would give."""
        encoding = self.task.encoding
        joint = self.known[voters, encoding.span(feature)].T @ self.known[voters] + 1e-9
        ours, theirs = encoding.totals(joint), joint.sum(axis=0)
        nats = (joint * np.log(joint / ours * ours.sum(axis=0) / theirs)).sum(axis=0)
        nats, pairs = (
            np.bincount(encoding.feature, x, len(encoding.sizes)) for x in (nats, theirs)
        )
        chance = (encoding.sizes - 1).clip(min=0) * (encoding.sizes[feature] - 1) / 2
        information = (nats - chance).clip(min=0) / (pairs + _FEW_LANGUAGES)
        return np.asarray(information, np.float32)
