"""The marks of every system on a leaderboard, side by side, over all its folds and seeds."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from walsbench.errors import locate, some
from walsbench.scoring.breakdowns import KNOWN_BANDS, parts
from walsbench.scoring.entries import Entry, Failure
from walsbench.scoring.marks import Marks
from walsbench.scoring.statistics import Floats, Indices
from walsbench.tasks.model import OTHER, Task

METRICS = ("macro", "micro")


class Split(NamedTuple):
    task: Task
    marks: Marks
    """Any system's: all have the same cells."""
    columns: Indices
    """Where its cells lie in the pool."""


@dataclass(frozen=True, eq=False)
class Pool:
    """A column is an asked cell of one split. Languages match by code, and features by name."""

    runs: dict[str, list[Entry]]
    """Each system's files, by its name."""

    @classmethod
    def of(cls, entries: list[Entry], task: Task) -> tuple[Pool, list[Failure]]:
        """The systems that can be compared, and the files that cannot.

        The board is on the kind of split that most systems answer, with every fold that any does.
        """

        def kind(entry: Entry) -> str:
            return "folds" if entry.task.split.startswith("fold-") else entry.task.split

        votes = Counter(x for _, x in dict.fromkeys((x.name, kind(x)) for x in entries))
        chosen = max(votes, key=lambda x: (votes[x], x == task.split))
        runs: dict[str, list[Entry]] = {}
        failures = []
        for entry in sorted(entries, key=lambda x: (len(x.task.split), x.task.split, x.name)):
            if kind(entry) == chosen:
                runs.setdefault(entry.name, []).append(entry)
            else:
                cause = f"it answers {entry.task.split}, but this leaderboard is on {chosen}"
                failures.append(Failure(entry.name, entry.path, locate(cause, entry.path)))
        splits = dict.fromkeys(x.task.split for files in runs.values() for x in files)
        for name, files in list(runs.items()):
            if lacking := [x for x in splits if all(file.task.split != x for file in files)]:
                cause = f"{name} lacks {some(lacking)}, which other systems answer"
            elif len({x.record.code_sha256 for x in files if x.record}) > 1:
                cause = f"the code of {name} changed between its folds or seeds: run them all again"
            else:
                continue
            failures.append(Failure(name, files[0].path, locate(cause, files[0].path)))
            del runs[name]
        return cls(dict(sorted(runs.items()))), failures

    @cached_property
    def splits(self) -> list[Split]:
        found: list[Split] = []
        for entry in {x.task.split: x for x in next(iter(self.runs.values()))}.values():
            start = sum(len(split.marks) for split in found)
            found.append(Split(entry.task, entry.marks, start + np.arange(len(entry.marks))))
        return found

    @cached_property
    def right(self) -> Floats:
        """Systems by columns: the share of the system's seeds that got the cell right."""
        right = np.zeros((len(self.runs), len(self.language)))
        for row, files in zip(right, self.runs.values(), strict=True):
            for task, _, columns in self.splits:
                seeds = [x.marks.right for x in files if x.task.split == task.split]
                row[columns] = np.mean(seeds, axis=0)
        return right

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
    def strata(self) -> Indices:
        """Each language's group. One that a fold holds out stays with that group in all folds."""
        names = [OTHER] * (self.language.max() + 1)
        for group, columns in self.parts("group").items():
            for language in self.language[columns].tolist() if group != OTHER else ():
                names[language] = group
        return np.unique(names, return_inverse=True)[1]

    def parts(self, by: str) -> dict[str, Indices]:
        """The columns under each label of a breakdown, in the order to show them."""
        found: dict[str, list[Indices]] = {}
        for split in self.splits:
            for label, columns in _parts(split, by).items():
                found.setdefault(label, []).append(columns)
        labels = sorted(found)
        if by in ("group", "known"):
            labels = sorted(found, key=KNOWN_BANDS.index if by == "known" else OTHER.__eq__)
        return {label: np.concatenate(found[label]) for label in labels}

    def by_language(self, metric: str) -> tuple[Floats, Floats, Floats]:
        """Each language's weight, its share of each system's score, and that share's residual.

        The residual is what the language adds beyond the mean that it is part of: its group's
        for macro, its split's for micro. Every split counts the same.
        """
        weights, means = np.zeros(len(self.language)), np.zeros(self.right.shape)
        for split in self.splits:
            task, marks, columns = split
            macro = metric == "macro"
            weights[columns] = marks.macro_weights(task.groups) if macro else 1 / len(marks)
            for part in _parts(split, "group").values() if macro else [columns]:
                if self.language[part].min() == self.language[part].max():
                    continue  # a mean over one language would leave no residual
                means[:, part] = np.average(self.right[:, part], 1, weights[part])[:, None]
        weights /= len(self.splits)

        def summed(rows: Floats) -> Floats:
            return np.array([np.bincount(self.language, row * weights) for row in rows])

        whole = summed(np.ones((1, len(weights))))[0]
        return whole, summed(self.right), summed(self.right - means)

    def _numbered(self, by: str) -> Indices:
        numbers = np.zeros(sum(len(split.marks) for split in self.splits), np.intp)
        for number, columns in enumerate(self.parts(by).values()):
            numbers[columns] = number
        return numbers


def _parts(split: Split, by: str) -> dict[str, Indices]:
    """Break down marks that carry their columns in place of answers."""
    tagged = replace(split.marks, predicted=split.columns.astype(np.int32))
    return {
        label: x.predicted.astype(np.intp) for label, x in parts(tagged, split.task, by).items()
    }
