"""Rehearsals of the task: some languages are held out, and asked for cells that they have."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from walsbench import Task, blank
from walsbench_systems.stacked import Stacked
from walsbench_systems.stacked.table import Indices, Mask, Queries, Table, asks_recorded_cells

PARTS = 5
"""An episode holds out at most one language in this many."""

LIKE_THE_TEST = [(0.05, 0.95)]
LIKE_GAPS = [(0.0, 0.2), (0.0, 0.2), (0.0, 1.0)]
"""The ways to blank a held-out language: each is the range of the share of its cells."""


def rehearse(
    settings: Stacked, task: Task, table: Table, rng: np.random.Generator
) -> list[tuple[Mask, Queries]]:
    """For each episode, the languages that remain and the questions about the others."""
    ways = (LIKE_THE_TEST if asks_recorded_cells(task) else LIKE_GAPS) * settings.copies
    filled = table.seen[:, : table.features]
    rounds = settings.cells / (filled.sum() * np.mean(ways) * len(ways) + 1)
    parts = min(max(PARTS, round(1 / rounds)), len(filled))

    def groups() -> Iterator[Indices]:
        while True:
            yield from np.array_split(rng.permutation(np.flatnonzero(filled.any(axis=1))), parts)

    episodes = []
    for held in islice(groups(), min(settings.episodes, math.ceil(rounds * parts))):
        everyone = np.ones(len(held), bool)
        asked = np.vstack([blank(filled[held], everyone, rng, shares) for shares in ways])
        languages = np.tile(held, len(ways))
        visible = table.seen[languages]
        visible[:, : table.features] &= ~asked
        shown = ~np.isin(np.arange(len(filled)), held)
        episodes.append((shown, Queries(languages, visible, asked)))
    return episodes
