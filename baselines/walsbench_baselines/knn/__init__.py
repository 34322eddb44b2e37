"""Nearest-neighbour imputation."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

import walsbench
from walsbench import Context, System


class Knn(System):
    """A vote among the nearest languages, by shared features, genealogy and distance."""

    neighbours: int = 30
    similarity: Literal["typology", "vectors"] = "typology"
    # What each kind of likeness adds to the logarithm of a neighbour's vote.
    shared: float = 3.0
    related: float = 3.0
    genus: float = 1.5
    family: float = 1.0
    nearness: float = 1.0
    kilometres: float = 1000.0
    vectors: Path | None = None
    vector_codes: Literal["task", "iso"] | None = None

    presets = {"paper": {"neighbours": 1, "similarity": "vectors"}}

    def __post_init__(self) -> None:
        if self.neighbours < 1 or self.kilometres <= 0:
            raise ValueError("neighbours and kilometres must be above 0")
        if self.similarity == "vectors" and not self.vectors:
            raise ValueError("name the file of language vectors with --set vectors=FILE")
        if self.vectors and self.similarity != "vectors":
            raise ValueError("vectors need --preset paper or --set similarity=vectors")

    @property
    def resources(self) -> tuple[str, ...]:
        return (f"language vectors ({self.vectors.name})",) if self.vectors else ()

    def fit(self, database: walsbench.Task, context: Context) -> walsbench.Model:
        from walsbench_baselines.knn.typology import TypologicalLikeness
        from walsbench_baselines.knn.vectors import VectorLikeness
        from walsbench_baselines.knn.vote import Vote

        if self.vectors:
            likeness = VectorLikeness(database, self.vectors, self.vector_codes)
            return Vote(database, likeness, self.neighbours)
        return Vote(database, TypologicalLikeness(database, self), self.neighbours)
