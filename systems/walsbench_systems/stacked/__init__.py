"""Evidence from relatives, neighbours and implications, weighed by one small network."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

import walsbench
from walsbench import Context, System

Knowledge = Literal["genealogy", "geography", "typology", "rows"]
Method = Literal["process", "votes", "implications", "second-pass", "network"]


class Stacked(System):
    """A Gaussian process, votes and implications, weighed by one network for all features."""

    presets = {"best": {"episodes": 10, "copies": 6, "cells": 300_000, "networks": 6}}

    episodes: int = 4
    """How many times some languages are held out to make training cells."""
    copies: int = 3
    """How many times an episode blanks each held-out language."""
    cells: int = 48_000
    """The most training cells."""
    networks: int = 1
    """How many networks are trained and averaged."""
    without: tuple[Literal[Knowledge, Method], ...] = ()
    """What to leave out, for an ablation."""

    def __post_init__(self) -> None:
        for name in ("episodes", "copies", "cells", "networks"):
            if getattr(self, name) < 1:
                raise ValueError(f"{name} must be at least 1")

    def fit(self, database: walsbench.Task, context: Context) -> walsbench.Model:
        import numpy as np

        from walsbench_systems.stacked.episodes import rehearse
        from walsbench_systems.stacked.model import StackedModel
        from walsbench_systems.stacked.observations import Observations
        from walsbench_systems.stacked.parameters import Parameters

        rng, observations = (
            np.random.default_rng(context.seed),
            Observations(database, self.without),
        )
        model = StackedModel(observations, Parameters())
        count = 0 if "network" in self.without else self.episodes
        regions = [region.rows for region in model.regions]
        episodes = rehearse(observations, regions, count, self.copies, self.cells, rng)
        model.learn(episodes, self.networks, rng, context)
        return model

    def load(self, folder: Path, database: walsbench.Task) -> walsbench.Model:
        from walsbench_systems.stacked.model import StackedModel

        return StackedModel.load(folder, database, self.without)
