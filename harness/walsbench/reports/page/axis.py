"""Where scores lie on the page's charts."""

import math
from collections.abc import Sequence

_STEPS_PER_UNIT = (100, 50, 20, 10, 5, 2, 1, 0.5, 0.2)
_MOST_STEPS = 6


class Axis:
    """Round numbers around some scores."""

    def __init__(self, scores: Sequence[float]) -> None:
        low, high = min(scores), max(scores)
        steps = next(x for x in _STEPS_PER_UNIT if (high - low) * x < _MOST_STEPS)
        last = max(1, math.ceil(high * steps))
        self.ticks = [x / steps for x in range(min(math.floor(low * steps), last - 1), last + 1)]

    def along(self, score: float) -> str:
        """From the left, as a CSS length."""
        return f"{(score - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.1%}"

    def down(self, score: float) -> str:
        """From the top."""
        return self.along(self.ticks[0] + self.ticks[-1] - score)
