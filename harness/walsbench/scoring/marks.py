"""Marks: a row per asked cell. Every average and breakdown is computed from them, here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.tasks.model import UNKNOWN


@dataclass(frozen=True, eq=False)
class Marks:
    """Four arrays of one length. A missing answer is `UNKNOWN`, and wrong."""

    item: NDArray[np.intp]
    """The index of the language, or of the line of text."""
    feature: NDArray[np.intp]
    predicted: NDArray[np.int32]
    gold: NDArray[np.int32]

    @classmethod
    def of(cls, predicted: NDArray[np.int32], gold: NDArray[np.int32]) -> Marks:
        """From matrices of items by features: a mark wherever gold has a value."""
        item, feature = np.nonzero(gold != UNKNOWN)
        return cls(item, feature, predicted[item, feature], gold[item, feature])

    def __len__(self) -> int:
        return len(self.gold)

    def __getitem__(self, rows: NDArray[Any]) -> Marks:
        return Marks(self.item[rows], self.feature[rows], self.predicted[rows], self.gold[rows])

    @cached_property
    def right(self) -> NDArray[np.bool_]:
        return np.asarray(self.predicted == self.gold)

    @property
    def correct(self) -> int:
        return int(self.right.sum())

    @property
    def missing(self) -> int:
        return int((self.predicted == UNKNOWN).sum())

    @property
    def micro(self) -> float:
        return self.correct / len(self)

    def macro(self, groups: Sequence[str] | None = None) -> float:
        """Accuracy per item, averaged within each group and then over the groups that have marks.

        `groups` names each item's group. Without it, this is the mean over items.
        """
        return float(self.macro_weights(groups) @ self.right)

    def macro_weights(self, groups: Sequence[str] | None = None) -> NDArray[np.float64]:
        """What each mark adds to the macro average if it is right."""
        items, item, cells = np.unique(self.item, return_inverse=True, return_counts=True)
        names = [groups[at] if groups else "" for at in items.tolist()]
        _, group, sizes = np.unique(names, return_inverse=True, return_counts=True)
        return np.asarray(1 / (cells * sizes[group] * len(sizes)))[item]

    def precision_recall_f1(self) -> tuple[float, float, float]:
        """Macro averages over the values, of each feature, that occur as gold or as an answer."""
        pairs = (self.feature.astype(np.int64) << 32) + np.stack([self.gold, self.predicted])
        answered = self.predicted != UNKNOWN
        values, at = np.unique(np.concatenate([pairs[0], pairs[1, answered]]), return_inverse=True)
        gold, predicted = at[: len(self)], at[len(self) :]
        hits, golds, answers = (
            np.bincount(x, minlength=len(values)) for x in (gold[self.right], gold, predicted)
        )
        precision, recall = hits / np.maximum(answers, 1), hits / np.maximum(golds, 1)
        f1 = 2 * hits / (golds + answers)
        return float(precision.mean()), float(recall.mean()), float(f1.mean())

    def by_item(self, labels: Sequence[str]) -> dict[str, Marks]:
        """The marks under each label, from a label per item. A label without marks is left out."""
        return self._by(labels, self.item)

    def by_feature(self, labels: Sequence[str]) -> dict[str, Marks]:
        """The same, from a label per feature."""
        return self._by(labels, self.feature)

    def _by(self, labels: Sequence[str], index: NDArray[np.intp]) -> dict[str, Marks]:
        names, codes = np.unique(np.array(labels, object), return_inverse=True)
        order = np.argsort(codes[index], kind="stable")
        present, starts = np.unique(codes[index][order], return_index=True)
        pieces = np.split(order, starts[1:])
        return {names[code]: self[rows] for code, rows in zip(present, pieces, strict=False)}
