"""One file's scores, overall and broken down."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from walsbench.core.errors import unknown
from walsbench.core.task import UNKNOWN, Task
from walsbench.entries.entry import Entry
from walsbench.metrics.intervals import Indices
from walsbench.metrics.marks import Marks, rows_by_label
from walsbench.metrics.measures import PROBABILITY_METRICS

Row = dict[str, Any]
"""A line of what `score` prints or returns."""
SCORES = (
    *("macro", "micro", "correct", "cells", "missing", "macro_f1"),
    *(metric + end for metric in PROBABILITY_METRICS for end in ("", "_low", "_high")),
)
DETAILS = ("precision", "recall", "f1")
NOT_GIVEN = "(unknown)"
_KNOWN_FROM = (0, 1, 3, 6, 11, 21, 41)
KNOWN_BANDS = ("0", "1-2", "3-5", "6-10", "11-20", "21-40", "41+")


def _known_bands(task: Task) -> list[str]:
    counts = (task.known != UNKNOWN).sum(axis=1)
    return [KNOWN_BANDS[band - 1] for band in np.digitize(counts, _KNOWN_FROM)]


BY_LANGUAGE: dict[str, Callable[[Task], Sequence[str]]] = {
    "group": lambda task: task.groups,
    "genus": lambda task: [x.genus or NOT_GIVEN for x in task.languages],
    "family": lambda task: [x.family or NOT_GIVEN for x in task.languages],
    "macroarea": lambda task: [x.macroarea or NOT_GIVEN for x in task.languages],
    "language": lambda task: [x.code for x in task.languages],
    "known": _known_bands,
}
BY_FEATURE: dict[str, Callable[[Task], Sequence[str]]] = {
    "area": lambda task: [x.area or NOT_GIVEN for x in task.features],
    "feature": lambda task: [x.name for x in task.features],
}


def macro_method(task: Task) -> str:
    if not task.controlled:
        return "Macro is the mean over languages, since the task has no controlled genera."
    return "Macro is the mean over groups of the mean over their languages."


def overall(entry: Entry) -> Row:
    """The fields of `SCORES`. `missing` is of all asked cells, and the rest of the scored ones."""
    marks, groups = entry.marks, entry.task.groups
    row: Row = dict.fromkeys(SCORES)
    row |= {"correct": marks.correct, "cells": len(marks), "missing": entry.missing}
    if len(marks):
        row |= {"macro": marks.macro(groups), "micro": marks.micro, "macro_f1": marks.macro_f1}
    for metric in PROBABILITY_METRICS if len(marks) and marks.confidence is not None else ():
        found = marks.estimate(metric, groups)
        row |= {metric: found.value, f"{metric}_low": found.low, f"{metric}_high": found.high}
    return row


def parts(marks: Marks, task: Task, by: str) -> dict[str, Indices]:
    """The rows of the marks under each label of a breakdown, in the order to show them."""
    if by in BY_FEATURE:
        return rows_by_label(BY_FEATURE[by](task), marks.feature)
    if by not in BY_LANGUAGE:
        raise unknown("breakdown", by, [*BY_LANGUAGE, *BY_FEATURE, "cell"])
    found = rows_by_label(BY_LANGUAGE[by](task), marks.item)
    order = {"known": KNOWN_BANDS, "group": task.controlled}.get(by, ())
    return {label: found[label] for label in (*order, *found) if label in found}


def breakdown(entry: Entry, by: str) -> list[Row]:
    """A row per label. `macro` is the mean over its languages; `micro` is over its cells."""
    if by == "cell":
        return _cells(entry.marks, entry.task)
    rows = []
    for label, at in parts(entry.marks, entry.task, by).items():
        marks = entry.marks[at]
        row = {by: label, "cells": len(marks), "correct": marks.correct, "micro": marks.micro}
        if by == "feature":
            row |= zip(DETAILS, marks.precision_recall_f1(), strict=True)
        elif by != "language":
            row["macro"] = marks.macro()
        rows.append(row)
    return rows


def _cells(marks: Marks, task: Task) -> list[Row]:
    columns = (marks.item, marks.feature, marks.predicted, marks.gold)
    rows = [
        {
            "language": task.languages[language].code,
            "feature": task.features[feature].name,
            "predicted": None if predicted == UNKNOWN else predicted,
            "gold": gold,
            "cells": 1,
            "correct": int(predicted == gold),
        }
        for language, feature, predicted, gold in zip(*(x.tolist() for x in columns), strict=True)
    ]
    if marks.confidence is not None and marks.gold_probability is not None:
        probabilities = marks.confidence.tolist(), marks.gold_probability.tolist()
        for row, of_answer, of_gold in zip(rows, *probabilities, strict=True):
            row |= {"probability": of_answer, "gold_probability": of_gold}
    return rows
