"""The organisers' frequency baseline."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import walsbench
from walsbench import Context, Model, System


class Frequency(System):
    """Each feature's commonest value among the training languages."""

    reads = ()

    def fit(self, database: walsbench.Task, context: Context) -> Model:
        known, totals = database.encoding.onehot(), database.encoding.totals
        counts = known[database.part == "train"].sum(axis=0)
        untrained = totals(counts) == 0
        counts[untrained] = known[:, untrained].sum(axis=0)
        counts[totals(counts) == 0] = 1
        return Shares(counts / totals(counts))


@dataclass(frozen=True, eq=False)
class Shares(Model):
    shares: Any

    def distributions(self, question: walsbench.Task) -> Any:
        return self.shares[None].repeat(len(question.languages), axis=0)
