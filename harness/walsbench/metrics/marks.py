"""Marks: a row per asked cell. Every average, interval and test is computed from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import UsageError, unknown
from walsbench.core.task import UNKNOWN
from walsbench.metrics.intervals import (
    MEAN_DIGITS,
    RESAMPLES,
    Contributions,
    Estimate,
    Floats,
    Indices,
)
from walsbench.metrics.measures import ACCURACIES, METRICS, confidence_bins
from walsbench.metrics.significance import Difference, difference

Groups = Sequence[str] | None
"""Each item's group, for the macro average. Without them, all items are one group."""


@dataclass(frozen=True)
class Bin:
    """The answers whose probability lies in one tenth of the scale."""

    probability: float
    """Their mean probability."""
    accuracy: float
    cells: int


@dataclass(frozen=True, eq=False)
class Marks:
    """Arrays of one length. A missing answer is `UNKNOWN`, and wrong.

    A cell may have several marks, such as one per round. Intervals and tests take all the marks
    of an item as one piece of evidence.
    """

    item: NDArray[np.intp]
    """The index of the language, or of the line of text."""
    feature: NDArray[np.intp]
    predicted: NDArray[np.int32]
    gold: NDArray[np.int32]
    weight: Floats | None = None
    """How much each mark counts in every average: above 0, on any scale."""
    confidence: Floats | None = None
    """The probability that the system gave to its answer."""
    gold_probability: Floats | None = None
    squared_error: Floats | None = None
    """Of the probabilities against one-hot gold, summed over the feature's values (Brier 1950)."""

    @classmethod
    def of(cls, predicted: NDArray[np.int32], gold: NDArray[np.int32]) -> Marks:
        """From matrices of items by features: a mark wherever gold has a value."""
        item, feature = np.nonzero(gold != UNKNOWN)
        return cls(item, feature, predicted[item, feature], gold[item, feature])

    @classmethod
    def concatenate(cls, parts: Sequence[Marks]) -> Marks:
        """The marks of several rounds as one. An optional array is kept if every part has it."""
        arrays = {name: [getattr(part, name) for part in parts] for name in _ARRAYS}
        whole = {name: x for name, x in arrays.items() if all(y is not None for y in x)}
        return cls(**{name: np.concatenate(x) for name, x in whole.items()})

    def with_probabilities(
        self, mark: NDArray[Any], value: NDArray[Any], probability: NDArray[Any]
    ) -> Marks:
        """Add distributions in long form: the mark's index, a value number and its probability.

        A value that is not listed for a mark has probability 0.
        """

        def per_mark(amounts: NDArray[Any]) -> Floats:
            return np.bincount(mark, amounts, len(self)).astype(float)

        of_gold = per_mark(probability * (value == self.gold[mark]))
        return replace(
            self,
            confidence=per_mark(probability * (value == self.predicted[mark])),
            gold_probability=of_gold,
            squared_error=(per_mark(np.square(probability)) - 2 * of_gold + 1).clip(0),
        )

    def __len__(self) -> int:
        return len(self.gold)

    def __getitem__(self, rows: NDArray[Any]) -> Marks:
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        return Marks(**{name: x[rows] for name, x in arrays.items() if x is not None})

    def needed(self, name: str) -> Floats:
        """One of the arrays of probabilities, which a metric cannot do without."""
        array: Floats | None = getattr(self, name)
        if array is None:
            raise UsageError(f"These marks have no {name}: add it with `with_probabilities`.")
        return array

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
        return float(np.average(self.right, weights=self.weight))

    def macro(self, groups: Groups = None) -> float:
        """Accuracy per item, averaged within each group and then over the groups with marks."""
        return self.score("macro", groups)

    def score(self, metric: str, groups: Groups = None) -> float:
        """`macro`, `micro`, `log_loss`, `brier` or `ece`."""
        weights, _ = self.weighting(metric, groups)
        return round(METRICS[metric].value(METRICS[metric].terms(self) @ weights), MEAN_DIGITS)

    def estimate(
        self,
        metric: str = "micro",
        groups: Groups = None,
        seed: int = 0,
        resamples: int = RESAMPLES,
    ) -> Estimate:
        """The same with its 95% interval, from resampling the items within their groups."""
        found = self._contributions([self], metric, groups)
        return METRICS[metric].estimates(found, found.bootstrap(seed, resamples))[0]

    def compare(
        self,
        other: Marks,
        metric: str = "micro",
        groups: Groups = None,
        seed: int = 0,
        resamples: int = RESAMPLES,
    ) -> Difference:
        """This accuracy less that of other answers to the same cells, with a paired test."""
        if metric not in ACCURACIES:
            raise unknown("accuracy", metric, ACCURACIES)
        if not all(np.array_equal(getattr(self, x), getattr(other, x)) for x in _CELL):
            raise UsageError("Only marks of the same cells, in the same order, can be compared.")
        return difference(self._contributions([self, other], metric, groups), seed, resamples)

    def calibration(self) -> list[Bin]:
        """The points of a reliability diagram. A bin without answers is left out."""
        confidence = self.needed("confidence")
        bins = confidence_bins(confidence)
        parts = (self[bins == at] for at in np.unique(bins))
        return [
            Bin(float(np.average(x.needed("confidence"), weights=x.weight)), x.micro, len(x))
            for x in parts
        ]

    def precision_recall_f1(self) -> tuple[float, float, float]:
        """Macro averages over the values, of each feature, that occur as gold or as an answer."""
        precision, recall, f1 = _precision_recall_f1(self.confusion()).mean(axis=1).tolist()
        return precision, recall, f1

    def precision_recall_f1_by_feature(self) -> dict[int, list[float]]:
        """The same within each feature, by its index."""
        feature, counts = self._counts_by_value()
        features, starts, sizes = np.unique(feature, return_index=True, return_counts=True)
        means = np.add.reduceat(_precision_recall_f1(counts), starts, axis=1) / sizes
        return dict(zip(features.tolist(), means.T.tolist(), strict=True))

    @property
    def macro_f1(self) -> float:
        return self.precision_recall_f1()[2]

    def confusion(self) -> Floats:
        """A column per value that occurs. The rows weigh its hits, its gold and its answers."""
        return self._counts_by_value()[1]

    def _counts_by_value(self) -> tuple[Indices, Floats]:
        """Each such value's feature, and its column."""
        answered, weight = self.predicted != UNKNOWN, self._weights
        feature = self.feature.astype(np.int64) << 32
        pairs = np.concatenate([feature + self.gold, (feature + self.predicted)[answered]])
        values, at = np.unique(pairs, return_inverse=True)
        gold, predicted = at[: len(self)], at[len(self) :]
        rows = ((gold, weight * self.right), (gold, weight), (predicted, weight[answered]))
        counts = [np.bincount(value, amount, len(values)) for value, amount in rows]
        return values >> 32, np.array(counts, float)

    def by_item(self, labels: Sequence[str]) -> dict[str, Marks]:
        """The marks under each label, from a label per item. A label without marks is left out."""
        return {label: self[rows] for label, rows in rows_by_label(labels, self.item).items()}

    def by_feature(self, labels: Sequence[str]) -> dict[str, Marks]:
        """The same, from a label per feature."""
        return {label: self[rows] for label, rows in rows_by_label(labels, self.feature).items()}

    def macro_weights(self, groups: Groups = None) -> Floats:
        """What each mark adds to the macro average if it is right."""
        return self.weighting("macro", groups)[0]

    def weighting(self, metric: str, groups: Groups = None) -> tuple[Floats, Indices]:
        """Each mark's share of a metric, and the number of the group in which it is averaged."""
        if metric not in METRICS:
            raise unknown("metric", metric, METRICS)
        if metric != "macro":
            return self._weights / self._weights.sum(), np.zeros(len(self), np.intp)
        item, group = self._numbered(groups)
        sizes = np.bincount(group)
        totals = np.bincount(item, self._weights) * sizes[group] * len(sizes)
        return self._weights / totals[item], group[item]

    @property
    def _weights(self) -> Floats:
        return np.ones(len(self)) if self.weight is None else self.weight

    def _numbered(self, groups: Groups) -> tuple[Indices, Indices]:
        """Each mark's item and each item's group, numbered from 0 without gaps."""
        items, item = np.unique(self.item, return_inverse=True)
        names = [""] * len(items) if groups is None else [groups[at] for at in items.tolist()]
        return item, np.unique(names, return_inverse=True)[1]

    def _contributions(self, systems: list[Marks], metric: str, groups: Groups) -> Contributions:
        weights, group = self.weighting(metric, groups)
        item, strata = self._numbered(groups)
        terms = np.vstack([METRICS[metric].terms(marks) for marks in systems])
        return Contributions.of(terms, weights, item, group, strata)


_ARRAYS = tuple(field.name for field in fields(Marks))
_CELL = ("item", "feature", "gold")


def _precision_recall_f1(confusion: Floats) -> Floats:
    hits, golds, answers = confusion
    precision = hits / np.where(answers > 0, answers, 1)
    recall = hits / np.where(golds > 0, golds, 1)
    return np.array([precision, recall, 2 * hits / (golds + answers)])


def rows_by_label(labels: Sequence[str], index: Indices) -> dict[str, Indices]:
    """The places in `index` that point to each label, with the labels sorted."""
    names, codes = np.unique(np.array(labels, object), return_inverse=True)
    order = np.argsort(codes[index], kind="stable")
    present, starts = np.unique(codes[index][order], return_index=True)
    return dict(zip(names[present].tolist(), np.split(order, starts[1:]), strict=False))
