"""Splits of a task's visible cells, for tuning without its test answers."""

import re
from dataclasses import replace

import numpy as np

from walsbench.errors import UsageError, WalsbenchError
from walsbench.tasks.model import UNKNOWN, Task
from walsbench.tasks.recipe import Recipe, blank, make_task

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
        level = self.task.controlled_by if self.task.controlled else None
        for number in range(len(self._folds) + 1, count + 1):
            used = {name for fold in self._folds for name in fold.controlled}
            fold, _ = make_task(self.task, Recipe(level=level, seed=number), avoid=used)
            self._folds.append(replace(fold, split=f"fold-{number}"))
        return self._folds[:count]


def _dev(task: Task) -> Task:
    """Dev and test trade places, so the test languages' visible cells remain as data."""
    dev = task.part == "dev"
    if not (task.known[dev] != UNKNOWN).any():
        raise WalsbenchError(f"{task.name} has no dev languages. Use --folds instead.")
    part = np.where(dev, "test", np.where(task.part == "test", "dev", task.part))
    asked = blank(task.known != UNKNOWN, dev, np.random.default_rng(0))
    return replace(task, part=part, split="dev").hide(asked)
