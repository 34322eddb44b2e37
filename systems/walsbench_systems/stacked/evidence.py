"""What the network is told about a cell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from walsbench_systems.stacked.table import Floats, Indices

FINALISTS = 4
"""How many of a cell's values the network looks at. The others keep their first odds."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """About one feature of some languages. The cells are on the second axis."""

    feature: int
    languages: Indices
    first: Floats
    """Values by cells: the probabilities before the network has its say."""
    finalists: Indices
    """Finalists by cells: the likeliest values, in order."""
    inputs: Floats
    """Finalists by cells by inputs."""

    @classmethod
    def of(cls, feature: int, languages: Indices, first: Floats, clues: Sequence[Any]) -> Evidence:
        """A clue is a number for the feature, one for each cell, or values by cells."""
        finalists = np.argsort(-first, axis=0, kind="stable")[:FINALISTS]
        flat = finalists * len(languages) + np.arange(len(languages))
        inputs = np.empty((len(clues), *flat.shape), np.float32)
        for at, clue in enumerate(clues):
            inputs[at] = clue.take(flat) if np.ndim(clue) == 2 else clue
        return cls(feature, languages, first, finalists, np.moveaxis(inputs, 0, -1))
