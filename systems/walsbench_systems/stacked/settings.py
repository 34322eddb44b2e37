"""How much the network is trained, and what evidence it is given."""

from __future__ import annotations

from typing import Literal

from walsbench import System

Knowledge = Literal["genealogy", "geography", "typology", "rows"]
Method = Literal["process", "votes", "implications", "second-pass", "network"]


class StackedSettings(System):
    """How much the network is trained, and what evidence it is given."""

    presets = {
        "best": {"episodes": 8, "copies": 4, "cells": 200_000, "networks": 4, "tuning": 2},
        "unconstrained": {"other_databases": True},
    }

    episodes: int = 5
    """How many times, at most, some languages are held out to make training cells."""
    copies: int = 3
    """How many times an episode blanks each held-out language."""
    cells: int = 42_000
    """No further episode starts once there are about this many training cells."""
    networks: int = 1
    """How many networks are trained and averaged."""
    tuning: int = 0
    """How many steps are taken to fit the kernel's weights to this database."""
    other_databases: bool = False
    """Whether Glottolog's tree, and the big databases that hold no answers, are evidence too."""
    without: tuple[Literal[Knowledge, Method], ...] = ()
    """What to leave out, for an ablation."""

    def __post_init__(self) -> None:
        for name in ("episodes", "copies", "cells", "networks", "tuning"):
            if getattr(self, name) < (least := 0 if name == "tuning" else 1):
                raise ValueError(f"{name} must be at least {least}")
