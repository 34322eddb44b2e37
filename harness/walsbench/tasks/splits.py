"""Splits of a task's visible cells, for tuning without its test answers."""

import re
from dataclasses import replace

import numpy as np

from walsbench.errors import UsageError, WalsbenchError
from walsbench.tasks.model import UNKNOWN, Task
from walsbench.tasks.recipe import Recipe, blank, make_task

MOST_FOLDS = 100


def take_split(task: Task, split: str) -> Task:
    """`test` (the task itself), `dev`, or `fold-1`, `fold-2` and so on. Each is always the same."""
    if split == task.split:
        return task
    if task.split != "test":
        raise UsageError(f"The {task.split} split has no split {split!r}: start from the task.")
    if split == "dev":
        return _dev(task)
    if (match := re.fullmatch(r"fold-([1-9]\d{0,2})", split)) and int(match[1]) <= MOST_FOLDS:
        return folds(task, int(match[1]))[-1]
    raise UsageError(f"Unknown split {split!r}. Choose test, dev or fold-1 to fold-{MOST_FOLDS}.")


def folds(task: Task, count: int) -> list[Task]:
    """Fresh splits by the 2020 recipe. Each holds out groups that the earlier ones did not."""
    made: list[Task] = []
    for number in range(1, count + 1):
        used = {name for fold in made for name in fold.controlled}
        level = task.controlled_by if task.controlled else None
        fold, _ = make_task(task, Recipe(level=level, seed=number), avoid=used)
        made.append(replace(fold, split=f"fold-{number}"))
    return made


def _dev(task: Task) -> Task:
    """Dev and test trade places, so the test languages' visible cells remain as data."""
    dev = task.part == "dev"
    if not (task.known[dev] != UNKNOWN).any():
        raise WalsbenchError(f"{task.name} has no dev languages. Use --folds instead.")
    part = np.where(dev, "test", np.where(task.part == "test", "dev", task.part))
    asked = blank(task.known != UNKNOWN, dev, np.random.default_rng(0))
    return replace(task, part=part, split="dev").hide(asked)
