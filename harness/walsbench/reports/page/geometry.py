"""Where things lie on the page's charts."""

import math
from collections.abc import Sequence

import numpy as np

_MAP_SHAPE = np.array([2.3, 1])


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


def view_box(places: Sequence[tuple[float, float]], margin: float) -> list[float]:
    """An SVG view box around these places, always of one shape and at least two degrees high."""
    low, high = np.min(places, axis=0), np.max(places, axis=0)
    size = max(*(high - low) / _MAP_SHAPE, 2) * (1 + 2 * margin) * _MAP_SHAPE
    return [round(float(x), 2) for x in (*(low + high - size) / 2, *size)]
