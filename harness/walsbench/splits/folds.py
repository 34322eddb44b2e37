"""A task's other splits: dev and folds for tuning without its test answers, and its live board."""

import re
from dataclasses import replace

import numpy as np

from walsbench.core.errors import UsageError, WalsbenchError
from walsbench.core.task import UNKNOWN, Task
from walsbench.splits.recipe import Recipe, make_task, suited_recipe
from walsbench.splits.schemes import dev_cells

MOST_FOLDS = 100


class Splits:
    """A task's splits. Each fold depends on the earlier ones, so those that are made are kept."""

    def __init__(self, task: Task) -> None:
        self.task, self._folds = task, list[Task]()

    def named(self, split: str) -> Task:
        """`test` (the task itself), `dev`, or `fold-1` and so on. Each is always the same."""
        task = self.task
        if split == task.split:
            return task
        if task.split != "test":
            raise UsageError(f"The {task.split} split has no split {split!r}: start from the task.")
        if split == "dev":
            return _dev(task)
        if (match := re.fullmatch(r"fold-([1-9]\d{0,2})", split)) and int(match[1]) <= MOST_FOLDS:
            return self.folds(int(match[1]))[-1]
        choices = f"test, dev or fold-1 to fold-{MOST_FOLDS}"
        raise UsageError(f"Unknown split {split!r}. Choose {choices}.")

    def folds(self, count: int) -> list[Task]:
        """Fresh splits by the 2020 recipe. Each holds out groups that the earlier ones did not."""
        for number in range(len(self._folds) + 1, count + 1):
            self._folds.append(replace(self._fold(number), split=f"fold-{number}"))
        return self._folds[:count]

    def _fold(self, number: int) -> Task:
        task = self.task
        level = task.controlled_by if task.controlled else None
        used = {name for fold in self._folds for name in fold.controlled}
        try:
            return make_task(task, Recipe(level=level, seed=number), used)[0]
        except WalsbenchError:  # in a regional task, 2020's radius leaves nothing to train on
            return make_task(task, suited_recipe(task, used, level=level, seed=number), used)[0]


def _dev(task: Task) -> Task:
    """Dev and test trade places, so the test languages' visible cells remain as data."""
    dev = task.part == "dev"
    if not (task.known[dev] != UNKNOWN).any():
        raise WalsbenchError(f"{task.name} has no dev languages. Use --folds instead.")
    part = np.where(dev, "test", np.where(task.part == "test", "dev", task.part))
    return replace(task, part=part, split="dev").hide(dev_cells(task))
