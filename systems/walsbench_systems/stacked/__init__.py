"""Evidence from relatives, neighbours and implications, weighed by one small network."""

from __future__ import annotations

from typing import Literal

import walsbench
from walsbench import Context, System

Kind = Literal["genealogy", "geography", "typology", "rows", "process", "network"]


class Stacked(System):
    """A Gaussian process, votes and implications, weighed by one network for all features."""

    presets = {"best": {"episodes": 40, "cells": 600_000, "networks": 4}}

    episodes: int = 5
    """How many times a share of the languages is held out to make training cells."""
    cells: int = 60_000
    """No further episode starts once there are this many training cells."""
    networks: int = 1
    """How many networks are trained and averaged."""
    without: tuple[Kind, ...] = ()
    """What to leave out, for an ablation."""

    def __post_init__(self) -> None:
        for name in ("episodes", "cells", "networks"):
            if getattr(self, name) < 1:
                raise ValueError(f"{name} must be at least 1")

    def predict(self, task: walsbench.Task, context: Context) -> walsbench.Prediction:
        from walsbench_systems.stacked.model import predict

        return predict(self, task, context)
