"""Features that the data shows not to apply to some languages."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from walsbench.tasks.model import UNKNOWN, Task

_CHANCE = 1e-4  # with a genus as one witness, and for a feature that is all but never recorded
_STRAYS = 0.02  # of the expected number of records, so that a coding error does not undo a rule
_FEWEST_GENERA = 10
_LINK = 0.05  # the share of common languages that joins two features into one block
_FEWEST_IN_A_BLOCK = 20

APPLIES = -1


@dataclass(frozen=True)
class Rule:
    """Languages with `value` of `cause` lack `feature`."""

    feature: int
    cause: int
    value: int
    reason: str


def find_rules(task: Task) -> list[Rule]:
    """Values whose languages lack a feature that is common with the other values, strongest first.

    A genus counts as one witness, so a family that nobody has coded yet proves nothing.
    """
    encoding, recorded = task.encoding, (task.known != UNKNOWN).astype(np.float32)
    rows, features = np.nonzero(recorded)
    columns, genera = encoding.column[rows, features], task.ids("genus")[rows]
    witnesses = np.bincount(np.unique(genera * encoding.width + columns) % encoding.width)
    shape = encoding.width, len(recorded)
    holders = sparse.csr_array((np.ones(len(rows), np.float32), (columns, rows)), shape)
    sizes, hits = holders.sum(axis=1), holders @ recorded  # per value; per value and feature
    other_sizes, other_hits = encoding.totals(sizes) - sizes, encoding.totals(hits.T).T - hits
    rate = other_hits / other_sizes.clip(min=1)[:, None]
    rare = hits <= _STRAYS * np.minimum(rate * sizes[:, None], other_hits)
    value, feature = np.nonzero(rare & (rate > 0) & (witnesses >= _FEWEST_GENERA)[:, None])
    ours, theirs = witnesses[value], (encoding.totals(witnesses) - witnesses)[value]
    strays, records = np.minimum(hits[value, feature], ours), theirs * rate[value, feature]
    chance = _ways(ours, strays) + _ways(theirs, records) - _ways(ours + theirs, strays + records)
    rules = []
    for at in np.argsort(chance, kind="stable")[: (chance < np.log(_CHANCE)).sum()]:
        v, f = value[at], feature[at]
        cause, number = task.features[encoding.feature[v]], int(encoding.number[v])
        reason = (
            f"recorded for {hits[v, f]:,.0f} of the {sizes[v]:,.0f} languages with "
            f"{cause.name} = {cause.labels[number] or number}, and for {rate[v, f]:.0%} of the rest"
        )
        rules.append(Rule(int(f), int(encoding.feature[v]), number, reason))
    return rules


def _ways(count: NDArray[Any], chosen: NDArray[Any]) -> Any:
    """The logarithm of a binomial coefficient. Three give a table's chance, as in Fisher's test."""
    return -np.log1p(count) - special.betaln(chosen + 1, count - chosen + 1)


def apply_rules(rules: list[Rule], values: NDArray[np.int32]) -> NDArray[np.int32]:
    """Per cell, the first rule that the language's `values` meet, or `APPLIES`."""
    met = np.full(values.shape, APPLIES, np.int32)
    for at, rule in reversed(list(enumerate(rules))):
        met[values[:, rule.cause] == rule.value, rule.feature] = at
    return met


def set_apart(task: Task) -> NDArray[np.bool_]:
    """Cells across a divide such as that between sign and spoken languages.

    Features fall into blocks that share hardly a language. A cell is set apart if the language is
    described by another block, and neither it nor, save for strays, its genus by this one.
    """
    recorded, genus = (task.known != UNKNOWN).astype(np.float32), task.ids("genus")
    shared, sizes = recorded.T @ recorded, recorded.sum(axis=0)
    count, block = sparse.csgraph.connected_components(
        shared > np.maximum(1, _LINK * np.minimum.outer(sizes, sizes))
    )
    described = recorded @ (block[:, None] == np.arange(count)) > 0  # languages by blocks
    large = described.sum(axis=0) >= _FEWEST_IN_A_BLOCK
    kin = np.zeros((genus.max() + 1, count))
    np.add.at(kin, genus, described)
    foreign = (kin <= _LINK * np.bincount(genus)[:, None])[genus] & ~described & large
    apart: NDArray[np.bool_] = (foreign & described[:, large].any(axis=1)[:, None])[:, block]
    return apart
