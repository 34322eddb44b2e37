"""The lines that the network trains on at each step."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from walsbench_systems.neural.training import random_for
from walsbench_systems.text.dataset import Dataset
from walsbench_systems.text.settings import NetworkSettings

Batch = tuple[list[str], NDArray[np.intp]]
"""Lines, and each one's language."""


def batches(dataset: Dataset, settings: NetworkSettings, seed: int) -> Callable[[int], Batch]:
    """From a step's number to its batch."""
    counts, size, many = dataset.counts("train"), settings.batch_size, settings.sorted_batches
    shares = counts ** (1.0 - settings.balance)

    @lru_cache(1)
    def pool(number: int) -> list[Batch]:
        """Several batches drawn at once, and sorted so that little of each is padding."""
        rng = random_for(seed, number, 1)
        languages = rng.choice(len(counts), size * many, p=shares / shares.sum())
        drawn = zip(languages.tolist(), rng.integers(counts[languages]).tolist(), strict=True)
        lines = [dataset.texts[language]["train"][at] for language, at in drawn]
        if crop := settings.crop:
            starts = rng.integers([max(0, len(line) - crop) + 1 for line in lines]).tolist()
            lines = [line[at : at + crop] for line, at in zip(lines, starts, strict=True)]
        order = np.argsort([length(line, settings) for line in lines], kind="stable")
        rows = rng.permutation(order.reshape(many, size))
        return [([lines[at] for at in row], languages[row]) for row in rows]

    return lambda step: pool(step // many)[step % many]


def length(line: str, settings: NetworkSettings) -> int:
    return len(line.encode() if settings.embedding.startswith("byte") else line)
