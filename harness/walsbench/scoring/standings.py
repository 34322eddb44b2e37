"""A breakdown of a leaderboard: every system's accuracy in each part, and who is best there."""

from collections.abc import Sequence

import numpy as np

from walsbench.scoring.breakdowns import Row, breakdown
from walsbench.scoring.pool import Pool

THIN = 10
"""A part with fewer asked cells than this is thin evidence."""
OUTCOMES = ("wins", "ties", "losses")
DETAILS = ("precision", "recall", "f1")


def standings(pool: Pool, by: str, names: Sequence[str], details: bool = False) -> list[Row]:
    """A row per part. A cell that several folds ask counts once in `cells`.

    A group's accuracy is the mean over its languages, as in macro. Any other is over its cells.
    """
    rows, order = [], [list(pool.runs).index(name) for name in names]
    for label, columns in pool.parts(by).items():
        _, language, counts = np.unique(
            pool.language[columns], return_inverse=True, return_counts=True
        )
        weights = 1 / counts[language] if by == "group" else None
        scores = np.average(pool.right[:, columns], 1, weights)[order].round(12).tolist()
        cells, top = len(set(pool.cell[columns].tolist())), max(scores)
        row: Row = {by: label, "cells": cells, "languages": len(counts), "thin": cells < THIN}
        row["accuracy"] = dict(zip(names, scores, strict=True))
        row["best"] = [name for name, score in zip(names, scores, strict=True) if score == top]
        rows.append(row)
    if by == "feature":
        rows.sort(key=lambda row: -row["cells"])
    if by == "feature" and details:
        _add_details(rows, pool, names)
    return rows


def outcome(part: Row, name: str) -> str:
    """A system wins a part where it alone is best, and ties where it shares the best accuracy."""
    return OUTCOMES[2 if name not in part["best"] else len(part["best"]) > 1]


def _add_details(rows: list[Row], pool: Pool, names: Sequence[str]) -> None:
    """Precision, recall and F1, each the mean over the system's files that have the feature."""
    for name in names:
        found: dict[str, list[Row]] = {}
        for entry in pool.runs[name]:
            for part in breakdown(entry, "feature"):
                found.setdefault(part["feature"], []).append(part)
        for row in rows:
            for key in DETAILS:
                values = [part[key] for part in found[row["feature"]]]
                row.setdefault(key, {})[name] = sum(values) / len(values)
