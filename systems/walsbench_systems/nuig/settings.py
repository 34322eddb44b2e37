"""The network's sizes, and how it is trained."""

from __future__ import annotations

from typing import Literal

from walsbench import System
from walsbench_systems.neural import check_settings


class NuigSettings(System):
    """The network's sizes, and how it is trained."""

    width: int = 32
    layers: int = 2
    heads: int = 1
    dropout: float = 0.0
    standardise: bool = True
    optimiser: Literal["sgd", "adam"] = "adam"
    learning_rate: float = 0.02
    clip: float | None = None
    schedule: Literal["cycle", "plateau"] = "cycle"
    plateau_factor: float = 0.001
    batch_size: int = 20
    epochs: int = 12
    steps_per_epoch: int = 50
    passes: float | None = 20
    train_on_dev: bool = True
    device: str = "auto"
    precision: Literal["float32", "auto"] = "float32"
    threads: int | None = 1

    presets = {
        "paper": {
            "width": 548,
            "layers": 6,
            "heads": 4,
            "dropout": 0.1,
            "standardise": False,
            "optimiser": "sgd",
            "learning_rate": 0.1,
            "clip": 1.0,
            "schedule": "plateau",
            "epochs": 200,
            "passes": None,
            "precision": "auto",
            "threads": None,
        }
    }

    def __post_init__(self) -> None:
        positive = "width layers heads learning_rate batch_size epochs steps_per_epoch passes"
        check_settings(self, f"{positive} clip threads", "dropout plateau_factor")
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
