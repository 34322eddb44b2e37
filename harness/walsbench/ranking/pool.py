"""The asked cells of all a leaderboard's folds side by side, to pool systems' marks over them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from walsbench.core.spelling import key
from walsbench.core.task import OTHER, UNKNOWN, Task
from walsbench.entries.competitors import Competitor
from walsbench.files.disk import sha256
from walsbench.metrics.intervals import Contributions, Floats, Indices
from walsbench.metrics.marking import mark
from walsbench.metrics.marks import Marks
from walsbench.metrics.measures import METRICS
from walsbench.ranking.breakdowns import KNOWN_BANDS, parts
from walsbench.version import __version__

_CELLS_PER_DIGIT = 32


class Fold(NamedTuple):
    """One split. A board on the test set or on dev has just one."""

    task: Task
    cells: Marks
    """Its scored cells, unanswered."""
    start: int
    """Its first column in the pool."""


class Pool:
    """A column is a scored cell of one fold. Languages match by code, and features by name."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self.folds: list[Fold] = []
        self.width = 0
        for task in tasks:
            cells = mark(task, np.full(task.asked.sum(), UNKNOWN, np.int32))
            self.folds.append(Fold(task, cells, self.width))
            self.width += len(cells)

    def terms(self, systems: Sequence[Competitor], metric: str) -> Floats:
        """What the metric averages, system below system, as means over each fold's seeds."""

        def over_seeds(system: Competitor, split: str) -> Floats:
            seeds = [METRICS[metric].terms(x.marks) for x in system.files if x.task.split == split]
            return np.asarray(np.mean(seeds, axis=0))

        rows = [np.hstack([over_seeds(x, fold.task.split) for fold in self.folds]) for x in systems]
        return np.vstack([np.empty((0, self.width)), *rows])

    def contributions(self, systems: Sequence[Competitor], metric: str) -> Contributions:
        """Every fold counts the same, and a language is one unit in all its folds."""
        weights, groups = [], []
        for task, cells, start in self.folds:
            weight, group = cells.weighting(metric, task.groups)
            weights.append(weight / len(self.folds))
            groups.append(start + group)
        group = np.unique(np.concatenate(groups), return_inverse=True)[1]
        terms = self.terms(systems, metric)
        return Contributions.of(terms, np.concatenate(weights), self.language, group, self.strata)

    def parts(self, by: str) -> dict[str, Indices]:
        """The columns under each label of a breakdown, in the order to show them."""
        found: dict[str, list[Indices]] = {}
        for task, cells, start in self.folds:
            for label, rows in parts(cells, task, by).items():
                found.setdefault(label, []).append(start + rows)
        labels = sorted(found)
        if by in ("group", "known"):
            labels = sorted(found, key=KNOWN_BANDS.index if by == "known" else OTHER.__eq__)
        return {label: np.concatenate(found[label]) for label in labels}

    @cached_property
    def language(self) -> Indices:
        """Each column's language, numbered in the order of the codes."""
        return self._numbered("language")

    @cached_property
    def feature(self) -> Indices:
        return self._numbered("feature")

    @cached_property
    def cell(self) -> Indices:
        """A number per column, equal where folds ask the same cell."""
        return np.asarray(self.language * (self.feature.max() + 1) + self.feature)

    @cached_property
    def groups(self) -> list[str]:
        """Each language's. One that a fold holds out stays with that group in all folds."""
        names = [OTHER] * (self.language.max() + 1)
        for group, columns in self.parts("group").items():
            for language in self.language[columns].tolist() if group != OTHER else ():
                names[language] = group
        return names

    @cached_property
    def strata(self) -> Indices:
        return np.unique(self.groups, return_inverse=True)[1]

    def _numbered(self, by: str) -> Indices:
        numbers = np.zeros(self.width, np.intp)
        for number, columns in enumerate(self.parts(by).values()):
            numbers[columns] = number
        return numbers


def signature(folds: Sequence[Fold], seed: int) -> str:
    metric = "macro-groups" if folds[0].task.controlled else "macro-languages"
    return f"walsbench:{__version__}|task:{checksum(folds)}|metric:{metric}|seed:{seed}"


def checksum(folds: Sequence[Fold]) -> str:
    """Of the visible data and, after a dash, of the gold and the groups.

    The second part has a hex digit per 32 asked cells, up to 8: too few to confirm guessed gold.
    """
    visible = [fold.task.checksum for fold in folds]
    hidden = []
    for task, marks, _ in folds:
        codes = np.array([x.code for x in task.languages])[marks.item]
        names = np.array([key(x.name) for x in task.features]).argsort().argsort()[marks.feature]
        hidden.append([sorted(task.controlled), marks.gold[np.lexsort((names, codes))].tolist()])
    digits = min(8, min(len(fold.cells) for fold in folds) // _CELLS_PER_DIGIT)
    data = visible[0] if len(visible) == 1 else sha256("".join(visible).encode())
    return f"{data[:12]}-{sha256(json.dumps([visible, hidden]).encode())[:digits]}".rstrip("-")
