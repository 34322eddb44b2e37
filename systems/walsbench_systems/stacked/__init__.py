"""Evidence from relatives, neighbours and implications, weighed by one small network."""

from __future__ import annotations

from typing import Literal

import walsbench
from walsbench import Context, System

Knowledge = Literal["genealogy", "geography", "typology", "rows"]
Method = Literal["process", "votes", "implications", "second-pass", "network"]


class Stacked(System):
    """A Gaussian process, votes and implications, weighed by one network for all features."""

    presets = {"best": {"episodes": 10, "copies": 4, "cells": 300_000, "networks": 6, "trees": 40}}

    episodes: int = 5
    """How many times, at most, some languages are held out to make training cells."""
    copies: int = 3
    """How many times an episode blanks each held-out language."""
    cells: int = 42_000
    """No further episode starts once there are about this many training cells."""
    networks: int = 1
    """How many networks are trained and averaged."""
    trees: int = 0
    """Above 0, a forest of this many trees per feature gives its opinion too."""
    without: tuple[Literal[Knowledge, Method], ...] = ()
    """What to leave out, for an ablation."""

    def __post_init__(self) -> None:
        for name in ("episodes", "copies", "cells", "networks", "trees"):
            if getattr(self, name) < (least := 0 if name == "trees" else 1):
                raise ValueError(f"{name} must be at least {least}")

    def predict(self, task: walsbench.Task, context: Context) -> walsbench.Prediction:
        from walsbench_systems.stacked.model import predict

        return predict(self, task, context)
