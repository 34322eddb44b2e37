"""Nearest-neighbour imputation."""

from __future__ import annotations

import walsbench
from walsbench import Context
from walsbench_baselines.knn.settings import KnnSettings


class Knn(KnnSettings):
    """A vote among the nearest languages, by shared features, genealogy and distance."""

    reads = ()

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
