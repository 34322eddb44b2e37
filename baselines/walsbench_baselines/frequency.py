"""The organisers' frequency baseline."""

from __future__ import annotations

import walsbench
from walsbench import Context, System


class Frequency(System):
    """Each feature's commonest value among the training languages."""

    def predict(self, task: walsbench.Task, context: Context) -> walsbench.Prediction:
        known = task.encoding.onehot()
        counts = known[task.part == "train"].sum(axis=0)
        untrained = task.encoding.totals(counts) == 0
        counts[untrained] = known[:, untrained].sum(axis=0)
        return walsbench.Prediction.from_scores(task, counts)
