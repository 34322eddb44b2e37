"""Where accuracies lie on the page's charts."""

import math
from collections.abc import Sequence

from walsbench.metrics.measures import ACCURACIES
from walsbench.ranking.leaderboard import Leaderboard, Part


class Axis:
    """Round numbers around some accuracies."""

    def __init__(self, scores: Sequence[float]) -> None:
        low, high = min(scores), max(scores)
        steps = 20 if high - low < 0.2 else 10 if high - low < 0.6 else 5
        first = min(math.floor(low * steps), steps - 1)
        self.ticks = [x / steps for x in range(first, max(math.ceil(high * steps), first + 1) + 1)]

    def along(self, score: float) -> str:
        """From the left, as a CSS length."""
        return f"{(score - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.1%}"

    def down(self, score: float) -> str:
        """From the top."""
        return self.along(self.ticks[0] + self.ticks[-1] - score)


def ranking_axis(board: Leaderboard) -> Axis:
    """Around every interval and published figure, by either metric."""
    scores = [system.scores[metric] for system in board.systems for metric in ACCURACIES]
    published = [figure for x in board.published for figure in (x.macro, x.micro)]
    return Axis([end for score in scores for end in (score.low, score.high)] + published)


def breakdown_axis(parts: Sequence[Part]) -> Axis:
    return Axis([accuracy for part in parts for accuracy in part.accuracy.values()])
