"""Divides such as that between sign and spoken languages, which share hardly a feature."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from walsbench.core.task import UNKNOWN, Task

APART = "only recorded for unrelated languages that share hardly a feature with this one"

_LINK = 0.05  # the share of common languages that joins two features into one block
_FEWEST = 20  # languages, for a block to count


class Block(NamedTuple):
    """Features that are recorded for the same languages, and the genera of those languages."""

    features: Sequence[int]
    genera: Sequence[str]


def find_blocks(database: Task) -> list[Block]:
    """The large blocks, if there are several."""
    from scipy.sparse.csgraph import connected_components

    recorded, genus = (database.known != UNKNOWN).astype(np.float32), database.ids("genus")
    shared, sizes = recorded.T @ recorded, recorded.sum(axis=0)
    count, block = connected_components(
        shared > np.maximum(1, _LINK * np.minimum.outer(sizes, sizes))
    )
    blocks = []
    for features in (np.flatnonzero(block == at) for at in range(count)):
        described = recorded[:, features].any(axis=1)
        if described.sum() >= _FEWEST:
            beyond_strays = np.bincount(genus, described) > _LINK * np.bincount(genus)
            genera = {database.languages[at].genus for at in np.flatnonzero(beyond_strays[genus])}
            blocks.append(Block(features.tolist(), sorted(genera - {""})))
    return blocks if len(blocks) > 1 else []


def set_apart(blocks: Sequence[Block], question: Task) -> NDArray[np.bool_]:
    """The cells of a block, in languages that belong only to other blocks, by cells or by genus."""
    genera = [language.genus for language in question.languages]
    belongs = [
        (question.known[:, block.features] != UNKNOWN).any(axis=1) | np.isin(genera, block.genera)
        for block in blocks
    ]
    apart = np.zeros(question.known.shape, bool)
    for block, inside in zip(blocks, belongs, strict=True):
        apart[np.ix_(np.any(belongs, axis=0) & ~inside, block.features)] = True
    return apart
