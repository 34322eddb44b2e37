"""A breakdown of a leaderboard: every system's accuracy in each part, and who is best there."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from walsbench.entries.competitors import Competitor
from walsbench.metrics.intervals import MEAN_DIGITS, Floats, Indices
from walsbench.ranking.breakdowns import DETAILS
from walsbench.ranking.leaderboard import Outcomes, Part
from walsbench.ranking.pool import Pool


def standings(pool: Pool, by: str, names: Sequence[str], right: Floats) -> list[Part]:
    """`right` has a row per system: the share of its seeds that got each column right.

    A group's accuracy is the mean over its languages, as in macro. Any other is over its cells.
    """

    def accuracies(columns: Indices, weights: Floats | None) -> dict[str, float]:
        scores = np.average(right[:, columns], 1, weights).round(MEAN_DIGITS)
        return dict(zip(names, scores.tolist(), strict=True))

    parts = []
    for label, columns in pool.parts(by).items():
        _, language, counts = np.unique(
            pool.language[columns], return_inverse=True, return_counts=True
        )
        micro = accuracies(columns, None)
        accuracy = accuracies(columns, 1 / counts[language]) if by == "group" else micro
        top = max(accuracy.values())
        parts.append(
            Part(
                label=label,
                name=label,
                cells=len(set(pool.cell[columns].tolist())),
                languages=len(counts),
                accuracy=accuracy,
                best=[name for name, score in accuracy.items() if score == top],
                micro=micro if by == "group" else {},
            )
        )
    if by == "feature":
        return sorted(_as_features(parts, pool), key=lambda part: -part.cells)
    return _as_languages(parts, pool) if by == "language" else parts


def outcomes(parts: Sequence[Part], names: Sequence[str]) -> dict[str, Outcomes]:
    wins, ties = dict.fromkeys(names, 0), dict.fromkeys(names, 0)
    for part in parts:
        for name in part.best:
            (wins if len(part.best) == 1 else ties)[name] += 1
    return {x: Outcomes(wins[x], ties[x], len(parts) - wins[x] - ties[x]) for x in names}


def with_details(features: Sequence[Part], systems: Sequence[Competitor]) -> list[Part]:
    """Add precision, recall and F1, each the mean over a system's files that have the feature."""
    details: dict[str, dict[str, dict[str, float]]] = {
        part.label: {key: {} for key in DETAILS} for part in features
    }
    for system in systems:
        found: dict[str, list[list[float]]] = {}
        for file in system.files:
            for feature, figures in file.marks.precision_recall_f1_by_feature().items():
                found.setdefault(file.task.features[feature].name, []).append(figures)
        for label, runs in found.items():
            for key, per_run in zip(DETAILS, zip(*runs, strict=True), strict=True):
                details[label][key][system.name] = sum(per_run) / len(per_run)
    return [replace(part, details=details[part.label]) for part in features]


def _as_features(parts: list[Part], pool: Pool) -> list[Part]:
    features = {x.name: x for fold in pool.folds for x in fold.task.features}
    return [
        replace(part, name=feature.name.replace("_", " "), id=feature.id, about=feature.area)
        for part in parts
        for feature in [features[part.label]]
    ]


def _as_languages(parts: list[Part], pool: Pool) -> list[Part]:
    languages = {x.code: x for fold in pool.folds for x in fold.task.languages}
    described = []
    for part, group in zip(parts, pool.groups, strict=True):
        language = languages[part.label]
        place = (language.latitude, language.longitude)
        described.append(
            replace(
                part,
                name=language.name or language.code,
                about=language.genus or language.family,
                group=group,
                place=place if math.isfinite(sum(place)) else None,
            )
        )
    return described
