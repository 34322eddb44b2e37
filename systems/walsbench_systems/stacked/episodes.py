"""Rehearsals of the task: some languages are held out, and asked for cells that they have."""

import math

import numpy as np

from walsbench import Task, blank
from walsbench_systems.stacked.table import Mask, Queries, Table, asks_recorded_cells

PARTS = 5
"""An episode holds out at most one language in this many."""

LIKE_THE_TEST = [(0.05, 0.95)] * 2
LIKE_GAPS = [(0.0, 0.2)] * 4 + [(0.1, 0.6), (0.5, 1.0)]
"""For each copy of a held-out language, the range of the share of its cells that is blanked."""


def rehearse(
    task: Task, table: Table, episodes: int, cells: int, rng: np.random.Generator
) -> list[tuple[Mask, Queries]]:
    """For each episode, the languages that remain and the questions about the others."""
    copies = LIKE_THE_TEST if asks_recorded_cells(task) else LIKE_GAPS
    filled = table.seen[:, : table.features]
    described = np.flatnonzero(filled.any(axis=1))
    rounds = cells / (filled.sum() * np.mean(copies) * len(copies) + 1)
    parts = max(PARTS, round(1 / rounds))
    groups = [
        group
        for _ in range(math.ceil(min(rounds, episodes)))
        for group in np.array_split(rng.permutation(described), parts)
    ]
    made = []
    for held in groups[: min(episodes, math.ceil(rounds * parts))]:
        everyone = np.ones(len(held), bool)
        asked = np.vstack([blank(filled[held], everyone, rng, shares) for shares in copies])
        languages = np.tile(held, len(copies))
        visible = table.seen[languages]
        visible[:, : table.features] &= ~asked
        made.append((~np.isin(np.arange(len(filled)), held), Queries(languages, visible, asked)))
    return made
