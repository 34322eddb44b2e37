"""What an atlas shows of a filled database: the selected languages and features, as plain data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.task import UNKNOWN, Language
from walsbench.datasets.registry import credit_notice
from walsbench.imputing.atlas.symbols import symbols_of
from walsbench.imputing.filled import FilledTask
from walsbench.imputing.profile import feature_name, label
from walsbench.imputing.summary import verdict
from walsbench.ranking.leaderboard import THIN
from walsbench.reports.wording import percent


@dataclass(frozen=True)
class MappedFeature:
    id: str
    name: str
    title: str
    topic: str
    values: list[str]
    """Their names, in the order of the inventory."""
    symbols: list[int]
    """Each value's place in `SYMBOLS`."""
    accuracy: str
    """What to expect of the guesses, in words."""
    doubtful: bool
    """Whether they were no better than the majority answer."""


@dataclass(frozen=True, eq=False)
class Atlas:
    """The matrices have a row per language and a column per feature."""

    title: str
    system: str
    verdict: str
    """The warning that the table as a whole is not shown to be predictable, if it is due."""
    credit: str
    simulated: bool
    languages: list[Language]
    features: list[MappedFeature]
    status: NDArray[np.int8]
    value: NDArray[np.int32]
    """A place in the feature's `values`, or -1. A cell that is too uncertain has its likeliest."""
    probability: NDArray[np.float32]
    runner_up: NDArray[np.int32]
    runner_up_probability: NDArray[np.float32]


def selection(filling: FilledTask) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and columns of the source that an atlas shows."""
    selected = filling.selected
    return np.flatnonzero(selected.any(axis=1)), np.flatnonzero(selected.any(axis=0))


def atlas_of(filling: FilledTask) -> Atlas:
    source, task, prediction = filling.source, filling.source.task, filling.prediction
    rows, columns = selection(filling)
    cells = np.ix_(rows, columns)

    def places(values: NDArray[np.int32]) -> NDArray[np.int32]:
        found = task.encoding.columns_of(values)
        return np.where(found < 0, -1, found - task.encoding.starts[:-1])[cells].astype(np.int32)

    figures = {row["Parameter_ID"]: row for row in filling.by_feature}
    return Atlas(
        title=task.caption,
        system=filling.system,
        verdict=verdict(filling).strip(),
        credit=credit_notice(source.datasets, source.credit),
        simulated=task.simulated,
        languages=[task.languages[row] for row in rows],
        features=[_feature(filling, at, figures.get(task.features[at].id)) for at in columns],
        status=filling.status[cells],
        value=places(np.where(filling.value == UNKNOWN, prediction.values, filling.value)),
        probability=prediction.confidence[cells],
        runner_up=places(prediction.runner_up.values),
        runner_up_probability=prediction.runner_up.confidence[cells],
    )


def _feature(filling: FilledTask, at: int, figures: Mapping[str, Any] | None) -> MappedFeature:
    task = filling.source.task
    feature = task.features[at]
    numbers: Sequence[int] = list(feature.labels)
    counts = (task.known[:, at, None] == numbers).sum(axis=0)
    return MappedFeature(
        id=feature.id or feature.name,
        name=feature.name,
        title=feature_name(feature).strip(),
        topic=feature.area,
        values=[label(filling, at, number) for number in numbers],
        symbols=symbols_of(counts),
        accuracy=_accuracy(figures, filling.tested_on) if figures else "",
        doubtful=bool(figures and figures["Better"] is False),
    )


def _accuracy(figures: Mapping[str, Any], tested_on: str) -> str:
    tested, accuracy, margin = figures["Tested"], figures["Accuracy"], figures["Margin"]
    if tested < THIN or math.isnan(margin):
        return "Too few known cells could be tested to say how often the guesses are right."
    low, high = percent(max(0, accuracy - margin)), percent(min(1, accuracy + margin))
    rival = "no better than" if figures["Better"] is False else "against"
    return (
        f"Expect {percent(accuracy)}% of all guesses to be right ({low} to {high}%), "
        f"{rival} {percent(figures['Majority'])}% for the majority answer. "
        f"That was tested on {tested:,} hidden cells{tested_on and ' of '}{tested_on}."
    )
