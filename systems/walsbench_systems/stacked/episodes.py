"""Rehearsals of the task: some languages are held out, and asked for cells that they have."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from walsbench.toolkit import blank
from walsbench_systems.stacked.observations import Indices, Mask, Observations
from walsbench_systems.stacked.profiles import Queries, Region

PARTS = 4
"""An episode holds out one of its region's languages in this many."""
FEWEST_EPISODES = 3
"""The training cells are spread over at least so many, if the settings allow."""
CHEAP_DONORS = 600
"""A feature with more donors costs more to solve, and so takes part in fewer episodes."""
FEWEST_FEATURES = 15
"""An episode asks for about so many all the same, if there are so many."""

_FEW_CELLS, _ANY_CELLS = (0.0, 0.2), (0.0, 1.0)  # ranges of the share of a language's cells
_WHOLLY_HIDDEN = 0.4  # the share of the languages in one copy that keep no cell at all


class Episode:
    """Its matrices have a row for each copy of a held-out language, and a column per feature."""

    def __init__(
        self, observations: Observations, region: int, rows: Indices, hidden: Mask, asked: Mask
    ) -> None:
        encoding, features = observations.encoding, hidden.shape[1]
        self.region, self.asked = region, asked
        self.targets = np.flatnonzero(asked.any(axis=0))
        self.languages = [observations.database.languages[at] for at in rows]
        self.columns = encoding.column[rows]
        self.answers = (self.columns - encoding.starts[:-1])[:, :features]
        """The place of each cell's value among those of its feature."""
        self.columns[:, :features][hidden] = -1
        self.withheld = np.zeros_like(observations.known)
        """The cells of the database that are asked."""
        copies, targets = np.nonzero(asked)
        self.withheld[rows[copies], targets] = True

    def queries(self, regions: Sequence[Region]) -> Queries:
        return Queries(regions[self.region], self.languages, self.columns)


def rehearse(
    observations: Observations, episodes: int, copies: int, cells: int, rng: np.random.Generator
) -> list[Episode]:
    """At most `episodes`, which ask about `cells` cells and blank a language `copies` times."""
    regions, made, total = observations.region_rows, [], 0
    for region, languages in islice(_held_out(regions, rng), episodes):
        hidden = np.vstack(list(islice(_blankings(observations, languages, rng), copies)))
        asked = hidden & _some_features(observations, regions[region], rng)
        quota = cells / min(episodes, FEWEST_EPISODES)
        asked &= rng.random(asked.shape) < quota / max(asked.sum(), 1)
        made.append(Episode(observations, region, np.tile(languages, copies), hidden, asked))
        total += int(asked.sum())
        if total + quota / 2 > cells:
            break
    return made


def _held_out(
    regions: Sequence[Indices], rng: np.random.Generator
) -> Iterator[tuple[int, Indices]]:
    """The regions take turns, and no language comes twice before all have come."""
    while True:
        parts = [np.array_split(rng.permutation(rows), PARTS) for rows in regions]
        for part in range(PARTS):
            for region in rng.permutation(len(regions)).tolist():
                yield region, parts[region][part]


def _some_features(observations: Observations, rows: Indices, rng: np.random.Generator) -> Mask:
    """Which features an episode asks for."""
    donors = observations.known[rows].sum(axis=0)
    chances = observations.targets * (CHEAP_DONORS / np.maximum(donors, CHEAP_DONORS)) ** 2
    if 0 < chances.sum() < FEWEST_FEATURES:
        chances *= FEWEST_FEATURES / chances.sum()
    return np.asarray(rng.random(len(chances)) < chances)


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
        wholly = rng.random((len(cells), 1)) < _WHOLLY_HIDDEN
        yield blank(cells, everyone, rng, _ANY_CELLS) | (cells & wholly)
