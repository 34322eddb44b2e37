"""Rehearsals of the task: some languages are held out, and asked for cells that they have."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from walsbench import blank
from walsbench_systems.stacked.observations import Columns, Indices, Mask, Observations

PARTS = 5
"""An episode holds out one language in this many."""
CHEAP_DONORS = 700
"""A feature with more donors costs more to fit, and so takes part in fewer episodes."""

_FEW_CELLS, _ANY_CELLS = (0.0, 0.2), (0.0, 1.0)  # ranges of the share of a language's cells


class Episode(NamedTuple):
    """The matrices have a row for each time that a language is blanked."""

    region: int
    rows: Indices
    """The languages' rows in the database."""
    columns: Columns
    asked: Mask


def rehearse(
    observations: Observations,
    regions: Sequence[Indices],
    episodes: int,
    copies: int,
    cells: int,
    rng: np.random.Generator,
) -> list[Episode]:
    """At most `episodes`, which blank each language `copies` times and ask about `cells` cells."""
    recorded = observations.known & observations.own

    def held_out() -> Iterator[tuple[int, Indices]]:
        while True:
            parts = [np.array_split(rng.permutation(rows), PARTS) for rows in regions]
            for part in range(PARTS):
                yield from ((at, parts[at][part]) for at in rng.permutation(len(regions)).tolist())

    made = []
    for region, languages in islice(held_out(), episodes):
        rows = np.tile(languages, copies)
        ways = _blankings(observations, languages, rng)
        hidden = np.vstack(list(islice(ways, copies)))
        columns = observations.encoding.column[rows]
        columns[:, : hidden.shape[1]][hidden] = -1

        donors = recorded[regions[region]].sum(axis=0)
        chances = observations.targets * (CHEAP_DONORS / np.maximum(donors, CHEAP_DONORS)) ** 2
        asked = hidden & (rng.random(len(chances)) < chances)
        asked &= rng.random(asked.shape) < cells / episodes / max(asked.sum(), 1)
        made.append(Episode(region, rows, columns, asked))
    return made


def _blankings(
    observations: Observations, languages: Indices, rng: np.random.Generator
) -> Iterator[Mask]:
    """Ways to hide the languages' cells, so that they look like those that will be asked about."""
    recorded = observations.known & observations.own
    cells, everyone = recorded[languages], np.ones(len(languages), bool)
    while observations.blanked:
        yield blank(cells, everyone, rng)
    while True:
        yield cells & ~recorded[rng.integers(len(recorded), size=len(cells))]  # another's gaps
        yield blank(cells, everyone, rng, _FEW_CELLS)
        nothing_left = rng.random((len(cells), 1)) < 0.4
        yield blank(cells, everyone, rng, _ANY_CELLS) | (cells & nothing_left)
