"""How close languages are by descent and on the map."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from walsbench import Task, distances, unit_vectors
from walsbench_systems.stacked.table import Floats, Indices

REGION = 3000
"""The most languages that are all compared with each other."""


class Kinship:
    """Matrices of one region's languages by themselves."""

    def __init__(self, task: Task, languages: Indices, without: Collection[str]) -> None:
        self.languages = languages
        genus, family = (
            (ids[:, None] == ids) & ("genealogy" not in without)
            for ids in (task.ids("genus")[languages], task.ids("family")[languages])
        )
        places = task.coordinates[languages] * (np.nan if "geography" in without else 1)
        self.points = np.nan_to_num(unit_vectors(places)).astype(np.float32)
        km = distances(places, places).astype(np.float32)
        close, near, far = (np.exp(np.maximum(km / -scale, -30)) for scale in (150, 700, 2200))
        genus, family = genus.astype(np.float32), family.astype(np.float32)

        self.voters: list[Floats] = [genus, family, close, near, far]
        """For each kind of vote, the weight of each language's voice."""
        self.covariance: Floats = (
            0.13 * genus + family * (0.045 + 0.16 * far) + 0.3 * close + 0.25 * far
        )
        self.lenders: Floats = 3 * genus + 0.05 * family + close + 0.06 * near
        """The weight of each other language in guessing a cell that is not visible."""
        np.fill_diagonal(self.lenders, 0)


def regions(task: Task) -> list[Indices]:
    """Halve the map until no part has more than `REGION` languages. A genus moves as one."""
    genus = task.ids("genus")
    centres = np.zeros((len(genus), 3))
    np.add.at(centres, genus, np.nan_to_num(unit_vectors(task.coordinates)))
    points = centres[genus] / np.bincount(genus)[genus, None]

    def cut(languages: Indices, parts: int) -> list[Indices]:
        if parts == 1:
            return [np.sort(languages)]
        along = points[languages, points[languages].var(axis=0).argmax()]
        languages = languages[np.lexsort((genus[languages], along))]
        half = parts // 2
        at = len(languages) * half // parts
        return cut(languages[:at], half) + cut(languages[at:], parts - half)

    return cut(np.arange(len(genus)), -(-len(genus) // REGION))
