"""The vote of each asked cell's nearest neighbours."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from walsbench import Model, Regions, Task, have_same

Indices = NDArray[np.intp]
Matrix = NDArray[np.float32]
LARGEST_REGION = 3000
"""In languages. It keeps the time in proportion to the size of the database."""
_PRIOR = 1e-3  # of the nearest neighbour's vote: it breaks ties, and answers where nobody votes
_TINY = 1e-9


class Likeness(Protocol):
    """Logarithms of votes, as a question's languages by voters. Minus infinity is no vote."""

    regional: bool
    """Whether a language's nearest are likely to be in its region."""

    def overall(self, question: Task, voters: Indices) -> Matrix:
        """What holds for every feature."""

    def about(self, feature: int, question: Task, rows: Indices, voters: Indices) -> Matrix | float:
        """What to add when some of the languages ask about one feature."""


class Vote(Model):
    """For each cell, the voters are the nearest of the languages that have the feature."""

    def __init__(self, database: Task, likeness: Likeness, neighbours: int) -> None:
        self.database, self.likeness, self.neighbours = database, likeness, neighbours
        counts = database.encoding.onehot().sum(axis=0) + _TINY
        self.prior = _PRIOR * counts / database.encoding.totals(counts)
        self.regions = Regions(database.languages, LARGEST_REGION)

    def distributions(self, question: Task) -> Matrix:
        scores = np.tile(self.prior, (len(question.languages), 1))
        asking = np.flatnonzero(question.asked.any(axis=1))
        everyone = np.arange(len(self.database.languages))
        with threadpool_limits(1):  # its matrices are too small to gain from more
            for region, batch in self.regions.batches([question.languages[at] for at in asking]):
                chosen = np.isin(np.arange(len(scores)), asking[batch])
                part = question.select(chosen, np.ones(len(question.features), bool))
                members = self.regions.members[region] if self.likeness.regional else everyone
                scores[chosen] += self._votes(part, members)
        return np.asarray(scores / self.database.encoding.totals(scores))

    def _votes(self, question: Task, members: Indices) -> Matrix:
        database, columns = self.database, self.database.encoding.column[members]
        overall = self.likeness.overall(question, members)
        itself = have_same("code", question.languages, [database.languages[at] for at in members])
        overall[itself] = -np.inf
        scores = np.zeros((len(overall), database.encoding.width), np.float32)
        features = np.flatnonzero(question.asked.any(axis=0) & (columns >= 0).any(axis=0))
        for feature in features.tolist():
            rows = np.flatnonzero(question.asked[:, feature])
            voters = np.flatnonzero(columns[:, feature] >= 0)
            near = overall[rows].take(voters, axis=1)
            near += self.likeness.about(feature, question, rows, members[voters])
            count = min(self.neighbours, len(voters))
            nearest = np.argpartition(-near, count - 1)[:, :count]
            near = np.take_along_axis(near, nearest, axis=1)
            votes = np.exp(near - np.nan_to_num(near.max(axis=1, keepdims=True)))
            np.add.at(scores, (rows[:, None], columns[voters[nearest], feature]), votes)
        return scores
