"""One file's scores, overall and broken down."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from walsbench.errors import unknown
from walsbench.scoring.entries import Entry
from walsbench.scoring.marks import Marks
from walsbench.tasks.model import UNKNOWN, Task

Row = dict[str, Any]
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
    marks = entry.marks
    return {
        "macro": marks.macro(entry.task.groups),
        "micro": marks.micro,
        "correct": marks.correct,
        "cells": len(marks),
        "missing": marks.missing,
    }


def parts(marks: Marks, task: Task, by: str) -> dict[str, Marks]:
    """The marks under each label of a breakdown, in the order to show them."""
    if by in BY_FEATURE:
        return marks.by_feature(BY_FEATURE[by](task))
    if by not in BY_LANGUAGE:
        raise unknown("breakdown", by, [*BY_LANGUAGE, *BY_FEATURE, "cell"])
    found = marks.by_item(BY_LANGUAGE[by](task))
    order = {"known": KNOWN_BANDS, "group": task.controlled}.get(by, ())
    return {label: found[label] for label in (*order, *found) if label in found}


def breakdown(entry: Entry, by: str) -> list[Row]:
    """A row per label. `macro` is the mean over its languages; `micro` is over its cells."""
    if by == "cell":
        return _cells(entry.marks, entry.task)
    rows = []
    for label, marks in parts(entry.marks, entry.task, by).items():
        row = {by: label, "cells": len(marks), "correct": marks.correct, "micro": marks.micro}
        if by == "feature":
            row |= zip(("precision", "recall", "f1"), marks.precision_recall_f1(), strict=True)
        elif by != "language":
            row["macro"] = marks.macro()
        rows.append(row)
    return rows


def _cells(marks: Marks, task: Task) -> list[Row]:
    columns = (marks.item, marks.feature, marks.predicted, marks.gold)
    return [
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
