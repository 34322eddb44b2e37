"""Telling language from gibberish, by which characters stand side by side."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from walsbench_systems.text.tokens import hashed_ngrams

SHAPE = (2, 2**17)
"""Of the counts: a row for characters and one for pairs of them, both hashed."""
_COUNTS_PER_LANGUAGE, _SMOOTHING = 1000, 0.1


def count_pairs(languages: Iterable[Sequence[str]]) -> NDArray[np.float32]:
    """How common each character and each pair is in these lines. Every language weighs the same."""
    counts = np.zeros(SHAPE, np.float32)
    for lines in languages:
        for row, grams in zip(counts, _grams(lines), strict=True):
            found = grams[grams > 0]
            np.add.at(row, found, np.float32(_COUNTS_PER_LANGUAGE / len(found)))
    return counts


def pair_information(counts: NDArray[np.float32], lines: Sequence[str]) -> NDArray[np.float64]:
    """Per line, the mean pointwise mutual information of neighbouring characters, in nats.

    It is above 0 for nearly any language, below 0 for random letters, and 0 for an unknown script.
    """
    characters, pairs = _grams(lines)
    alone = counts[0, characters]
    by_chance = alone[:, :-1] * alone[:, 1:] / max(1, counts[0].sum())
    ratios = (counts[1, pairs[:, :-1]] + _SMOOTHING) / (by_chance + _SMOOTHING)
    return np.asarray(np.mean(np.log(ratios), axis=1, dtype=float, where=pairs[:, :-1] > 0))


def _grams(lines: Sequence[str]) -> NDArray[np.int64]:
    grams = hashed_ngrams([f" {line.lower()} " for line in lines], 2, SHAPE[1] - 1)
    return np.moveaxis(grams, -1, 0)
