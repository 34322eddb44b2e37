"""The colour and shape of each value on a map. Either alone tells the first five values apart."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Shape(NamedTuple):
    """A regular polygon with a corner at the top, turned by `angle` degrees."""

    corners: int
    angle: int
    radius: float
    """Chosen so that all shapes look as large."""


class Symbol(NamedTuple):
    colour: str
    shape: Shape


# Okabe and Ito's palette for colour-blind readers, without its yellow, which fades on paper.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#3d3d3d")
_CIRCLE, _SQUARE, _DIAMOND = Shape(14, 0, 1), Shape(4, 45, 1.22), Shape(4, 0, 1.28)
_SHAPES = (_CIRCLE, _SQUARE, Shape(3, 0, 1.45), _DIAMOND, Shape(3, 180, 1.45))

SYMBOLS = [
    *(
        Symbol(_COLOURS[at % len(_COLOURS)], _SHAPES[at % len(_SHAPES)])
        for at in range(len(_COLOURS) * len(_SHAPES))
    ),
    Symbol("#a0a0a0", _CIRCLE),
]
"""Each pair of a colour and a shape once. The last symbol is for all further values."""


def symbols_of(counts: NDArray[np.intp]) -> list[int]:
    """A place in `SYMBOLS` for each value of a feature, given how often each is observed.

    Values keep their order while each can have a colour. Otherwise the commonest go first.
    """
    if len(counts) <= len(_COLOURS):
        return list(range(len(counts)))
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    return [min(rank, len(SYMBOLS) - 1) for rank in ranks.tolist()]
