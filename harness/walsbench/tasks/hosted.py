"""What hosting adds to a task: secret gold, a live share of the test languages, and rules."""

from __future__ import annotations

from dataclasses import dataclass, fields
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import UsageError
from walsbench.core.task import Task


@dataclass(frozen=True)
class Rules:
    """Which of a team's entries counts. It is the `[rules]` table of `task.toml`."""

    deadline: datetime | None = None
    """It has a time zone. An entry at this very moment is in time."""
    limit: int | None = None
    """The most entries that a team may make."""
    counts: Literal["last", "best"] | None = None
    """Which of a team's entries is ranked. `None` ranks them all."""


@dataclass(frozen=True, eq=False)
class HostedTask(Task):
    """The test split of a task's folder. Its gold is unpublished."""

    live: frozenset[str] = frozenset()
    """The codes of the test languages that the live board scores. They are as secret as gold."""
    on_live_board: bool = False
    """Whether the live languages are scored, and not the other test languages."""
    rules: Rules = Rules()

    @classmethod
    def of(cls, task: Task, **hosting: Any) -> HostedTask:
        """The task with these of the fields that hosting adds."""
        return cls(**{x.name: getattr(task, x.name) for x in fields(task)} | hosting)

    @cached_property
    def scored(self) -> NDArray[np.bool_]:
        """The asked cells of the live languages, or else those of the others."""
        is_live = np.array([x.code in self.live for x in self.languages], bool)
        return np.asarray(self.asked & (is_live == self.on_live_board)[:, None])


def live_of(task: Task) -> frozenset[str]:
    """The codes of a task's live languages, if it has any."""
    return task.live if isinstance(task, HostedTask) else frozenset()


def live_board(task: Task) -> HostedTask:
    """The same task, with its live languages scored in place of the other test languages."""
    if not live_of(task):
        raise UsageError(
            f"{task.caption} has no live share. `split --live-share` makes a task with one."
        )
    return HostedTask.of(task, on_live_board=True)


def rules_for(task: Task) -> Rules:
    """A task's rules. Dev, folds and the named tasks have none."""
    return task.rules if isinstance(task, HostedTask) else Rules()
