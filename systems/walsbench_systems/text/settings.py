"""The settings of the two systems that read text."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

import walsbench
from walsbench import System, toolkit
from walsbench_systems.neural import check_settings

SPLITS = 5
"""Into how many shares the genera are divided, for one to be held out."""
_SIZES = {"bytes": (8, 1), "byte_ngrams": (32, 7), "char_ngrams": (256, 5), "char_bags": (24, 4)}


class TextSettings(System):
    """What the two systems that read text share."""

    corpus: str = "udhr"
    buckets: int = 2**16
    longest_ngram: int | None = None

    def __post_init__(self) -> None:
        for name, most in (("buckets", 2**24), ("longest_ngram", 16)):
            if (value := getattr(self, name)) is not None and not 1 <= value <= most:
                raise ValueError(f"{name} must be from 1 to {most:,}")

    @property
    def resources(self) -> tuple[str, ...]:
        return (f"text corpus: {Path(self.corpus).name or self.corpus}", "ISO codes from WALS")

    def skip_reason(self, task: walsbench.Task) -> str | None:
        if task.texts or any(toolkit.iso_codes(task)):
            return None
        return "no language of the task has an ISO code to find its text by"


class NetworkSettings(TextSettings):
    """The network's sizes, and how it is trained."""

    embedding: Literal["bytes", "byte_ngrams", "char_ngrams", "char_bags"] = "char_bags"
    dimension: int | None = None
    filters: tuple[int, ...] = (64, 64, 96)
    cells: int = 48
    readout: Literal["last", "mean"] = "mean"
    head: Literal["sigmoid", "softmax"] = "softmax"
    dropout: float = 0.0
    class_weights: bool = False
    l2: float = 0.0
    clip: float | None = None
    optimiser: Literal["adam", "adadelta"] = "adam"
    learning_rate: float = 0.008
    schedule: Literal["cycle", "exponential"] = "cycle"
    batch_size: int = 128
    crop: int | None = 32
    balance: float = 0.8
    sorted_batches: int = 16
    steps: int = 8000
    passes: float | None = 1.5
    validate_every: int = 500
    patience: int = 5
    device: str = "auto"
    precision: Literal["float32", "auto"] = "auto"
    threads: int | None = 1

    presets = {
        "paper": {
            "embedding": "byte_ngrams",
            "buckets": 2**14,
            "filters": (20, 40, 60),
            "cells": 128,
            "readout": "last",
            "head": "sigmoid",
            "dropout": 0.5,
            "class_weights": True,
            "l2": 0.05,
            "clip": 10.0,
            "optimiser": "adadelta",
            "learning_rate": 5e-5,
            "schedule": "exponential",
            "batch_size": 8,
            "crop": None,
            "balance": 0.0,
            "steps": 3_000_000,
            "passes": None,
            "threads": None,
            "validate_every": 20_000,
        }
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        positive = (
            "dimension filters cells clip learning_rate batch_size crop "
            "sorted_batches steps passes validate_every patience threads"
        )
        check_settings(self, positive, "dropout l2")
        if len(self.filters) not in (0, 3):
            raise ValueError("filters must be three numbers, or empty for no convolution")
        if not 0 <= self.balance <= 1:
            raise ValueError("balance must be from 0 to 1")
        if self.batch_size < 2:
            raise ValueError("batch_size must be at least 2, for batch normalisation")

    @property
    def sizes(self) -> tuple[int, int]:
        """The embedding's dimension and longest n-gram. Each embedding has its own defaults."""
        dimension, longest = _SIZES[self.embedding]
        return self.dimension or dimension, self.longest_ngram or longest

    @property
    def time_limit(self) -> float | None:
        return super().time_limit if self.passes else None


class NgramSettings(TextSettings):
    """The n-gram model's defaults."""

    longest_ngram: int = 4
    buckets: int = 2**20
