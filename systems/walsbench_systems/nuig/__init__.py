"""The multitask self-attention network of Choudhary and O'Riordan (2020)."""

from __future__ import annotations

from typing import Literal

import walsbench
from walsbench import Context, System
from walsbench_systems.neural import check_settings, let_threads_sleep


class Nuig(System):
    """Self-attention over all features, from a language's place, genus, family and country."""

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

    @property
    def time_limit(self) -> float | None:
        return super().time_limit if self.passes else None

    def predict(self, task: walsbench.Task, context: Context) -> walsbench.Prediction:
        let_threads_sleep()
        from walsbench_systems.neural.device import thread_cap
        from walsbench_systems.nuig.fitting import fit_and_predict

        with thread_cap(self.threads):
            return fit_and_predict(self, task, context)
