"""From answers and gold to marks."""

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import WalsbenchError
from walsbench.core.task import UNKNOWN, Task
from walsbench.metrics.marks import Marks
from walsbench.submissions.probabilities import ProbabilityRows
from walsbench.tasks.hosted import live_of


def require_gold(task: Task) -> NDArray[np.int32]:
    if task.gold is None:
        raise WalsbenchError(
            f"{task.name} has no test_gold.csv, so nothing can be scored on its test set. "
            "`validate` needs no gold, and nor does `run --split dev`."
        )
    return task.gold


def mark(
    task: Task, answers: NDArray[np.int32], distributions: ProbabilityRows | None = None
) -> Marks:
    """The marks of the scored cells. An `item` is the index of its language in `task`."""
    item, feature = np.divmod(np.flatnonzero(task.asked), len(task.features))
    marks = Marks(item, feature, answers, require_gold(task)[item, feature])
    if distributions:
        cell, value, probability = distributions
        bare = np.flatnonzero((np.bincount(cell, minlength=len(marks)) == 0) & (answers != UNKNOWN))
        marks = marks.with_probabilities(  # an answer without a distribution is taken as certain
            np.concatenate([cell, bare]),
            np.concatenate([value, answers[bare]]),
            np.concatenate([probability, np.ones(len(bare))]),
        )
    return marks[task.scored[item, feature]] if live_of(task) else marks
