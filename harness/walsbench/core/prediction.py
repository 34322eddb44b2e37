"""A system's answers to the asked cells of a task."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.task import UNKNOWN, Task

DIGITS = 4
"""Of a confidence, so that what is written is what was held to a threshold."""


@dataclass(frozen=True, eq=False)
class Prediction:
    """Answers in arrays with a row per language of the task. Only asked cells are read."""

    values: NDArray[np.int32]
    """Value numbers, shaped like `task.known`."""
    probabilities: NDArray[np.float32] | None = None
    """With the columns of `task.encoding`. Those of one cell sum to one."""
    explain: Callable[[int, int], list[str]] | None = None
    """From a language's and a feature's index to the evidence for the answer, in sentences."""
    task: Task | None = field(default=None, repr=False)
    """The task that it answers. The harness fills it in."""

    @classmethod
    def from_scores(cls, task: Task, scores: NDArray[Any]) -> Prediction:
        """From scores that are not negative, with the columns of `task.encoding`.

        Give a row per language, per language with an asked cell, or one row for all.
        """
        encoding, rows = task.encoding, np.flatnonzero(task.asked.any(axis=1))
        scores = np.atleast_2d(scores).astype(np.float32, copy=False)
        scores = scores[rows] if len(scores) == len(task.languages) else scores
        scores = np.where(encoding.totals(scores) == 0, np.float32(1), scores)
        values = np.full(task.known.shape, UNKNOWN, np.int32)
        probabilities = np.zeros((len(values), encoding.width), np.float32)
        values[rows], probabilities[rows] = encoding.best(scores), scores / encoding.totals(scores)
        return cls(values, probabilities, task=task)

    @classmethod
    def from_rows(
        cls,
        task: Task,
        values: NDArray[np.int32],
        cells: tuple[NDArray[Any], NDArray[Any]],
        numbers: NDArray[Any],
        shares: NDArray[Any],
    ) -> Prediction:
        """From probabilities in long form: each one's row and feature, and its value number.

        A value that the task does not list is left out.
        """
        rows, features = cells
        column_of = task.encoding.columns_by_value()
        wanted = zip(features.tolist(), numbers.tolist(), strict=True)
        columns = np.array([column_of.get(pair, -1) for pair in wanted], np.intp)
        listed = columns >= 0
        probabilities = np.zeros((len(task.languages), task.encoding.width), np.float32)
        probabilities[rows[listed], columns[listed]] = shares[listed]
        return cls(values, probabilities, task=task)

    @cached_property
    def confidence(self) -> NDArray[np.float32]:
        """The probability of each answer, shaped like `values`. It is NaN where there is none."""
        confidence = np.full(self.values.shape, np.nan, np.float32)
        if self.probabilities is not None and self.task is not None:
            columns = self.task.encoding.columns_of(self.values)
            rows, features = np.nonzero(columns >= 0)
            shares = self.probabilities[rows, columns[rows, features]]
            confidence[rows, features] = shares.round(DIGITS)
        return confidence

    @cached_property
    def runner_up(self) -> Prediction:
        """The likeliest other value of each answered cell, with the same probabilities."""
        values = np.full(self.values.shape, UNKNOWN, np.int32)
        if self.probabilities is not None and self.task is not None:
            encoding, shares = self.task.encoding, self.probabilities.round(DIGITS)
            columns = encoding.columns_of(self.values)
            rows, features = np.nonzero(columns >= 0)
            shares[rows, columns[rows, features]] = -1
            values = np.where((columns >= 0) & (encoding.sizes > 1), encoding.best(shares), values)
        return replace(self, values=values, explain=None)
