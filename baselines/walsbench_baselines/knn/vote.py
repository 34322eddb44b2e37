"""The vote of each asked cell's nearest neighbours."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from walsbench import Context, Prediction, Task

Indices = NDArray[np.intp]
Matrix = NDArray[np.float32]
_PAIRS_AT_ONCE = 4_000_000
_PRIOR = 1e-3  # of the nearest neighbour's vote: it breaks ties, and answers where nobody votes


class Likeness(Protocol):
    """Logarithms of votes. Minus infinity is no vote."""

    def overall(self, languages: Indices) -> Matrix:
        """Of these languages to every language."""

    def about(self, feature: int, languages: Indices, voters: Indices) -> Matrix | float:
        """What to add when these voters are asked about one feature."""


def vote(task: Task, likeness: Likeness, neighbours: int, context: Context) -> Prediction:
    """For each cell, the voters are the nearest of the languages that have the feature."""
    encoding, known = task.encoding, task.encoding.onehot()
    counts = known.sum(axis=0)
    scores = np.tile(_PRIOR * counts / encoding.totals(counts), (len(known), 1))
    asking = np.flatnonzero(task.asked.any(axis=1))
    blocks = np.array_split(asking, len(asking) * len(known) // _PAIRS_AT_ONCE + 1)
    for done, block in enumerate(blocks):
        context.progress(done, len(blocks))
        overall = likeness.overall(block)
        for feature in np.flatnonzero(
            task.asked[block].any(axis=0) & (encoding.sizes > 0)
        ).tolist():
            rows, span = np.flatnonzero(task.asked[block, feature]), encoding.span(feature)
            voters = np.flatnonzero(encoding.column[:, feature] >= 0)
            near = overall[rows][:, voters] + likeness.about(feature, block[rows], voters)
            top = np.argpartition(-near, min(neighbours, len(voters)) - 1)[:, :neighbours]
            near = np.take_along_axis(near, top, axis=1)
            votes = np.exp(near - np.nan_to_num(near.max(axis=1, keepdims=True)))
            scores[block[rows], span] += np.einsum("lk,lkv->lv", votes, known[voters[top], span])
    return Prediction.from_scores(task, scores)
