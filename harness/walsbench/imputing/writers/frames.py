"""A filled database as DataFrames for analysis: probabilities, draws, accuracy and review."""

from typing import Any

import numpy as np
import pandas as pd

from walsbench.core.errors import UsageError
from walsbench.core.spelling import distinct
from walsbench.datasets.descent import grouped_by_descent
from walsbench.files.guesses import STATUS
from walsbench.imputing.filled import FEATURE_COLUMNS, Cells, FilledTask, Status
from walsbench.imputing.writers.spelling import (
    STATUSES,
    ValueNames,
    categorical,
    language_frame,
    rounded,
)

_DESCRIPTIONS = ("Name", "Glottocode", "Genus", "Family", "Macroarea", "Latitude", "Longitude")


def probabilities_frame(filling: FilledTask) -> pd.DataFrame:
    """A row per value of each gap that the system answered, and one for each recorded cell."""
    if filling.prediction.probabilities is None:
        raise UsageError(f"{filling.system} gives no probabilities.")
    value_names, task = ValueNames(filling.source), filling.source.task
    encoding = task.encoding
    answered = filling.having(Status.PREDICTED, Status.TOO_UNCERTAIN)[:, encoding.feature]
    rows, features = np.nonzero(filling.having(Status.OBSERVED, Status.LOOKED_UP))
    recorded = np.zeros(answered.shape, bool)
    recorded[rows, encoding.columns_of(filling.value)[rows, features]] = True

    rows, columns = np.nonzero(answered | recorded)
    features = encoding.feature[columns]
    certain = recorded[rows, columns]
    status = np.where(certain, filling.status[rows, features], Status.PREDICTED)
    return pd.DataFrame(
        {
            "Language_ID": categorical([x.code for x in task.languages], rows),
            "Parameter_ID": categorical([x.id for x in task.features], features),
            "Value": categorical(value_names.texts, columns),
            "Probability": rounded(
                np.where(certain, 1, filling.prediction.probabilities[rows, columns])
            ),
            STATUS: categorical(STATUSES, status),
            "Value_Name": categorical(value_names.labels, columns),
        }
    )


def draws_frame(filling: FilledTask) -> pd.DataFrame:
    """As `mice::as.mids` takes it: the source's table with `.imp` 0, and then each draw.

    What is known of the languages comes before the features, for a model to control for.
    """
    if filling.draws is None:
        raise UsageError("There are no draws. Ask for them with --draws M (draws=M in Python).")
    value_names, task = ValueNames(filling.source), filling.source.task
    rows = np.flatnonzero(filling.selected.any(axis=1))
    tables = [np.where(filling.status == Status.OBSERVED, filling.value, -1), *filling.draws]
    columns = np.concatenate([task.encoding.columns_of(table)[rows] for table in tables])
    languages, language = language_frame(grouped_by_descent(task)), np.tile(rows, len(tables))
    data: dict[str, Any] = {
        ".imp": np.repeat(np.arange(len(tables)), len(rows)),
        ".id": categorical(languages["ID"].tolist(), language),
    }
    for name in (name for name in _DESCRIPTIONS if name in languages):
        if name in ("Latitude", "Longitude"):
            data[name] = pd.to_numeric(languages[name]).to_numpy()[language]
        else:
            data[name] = categorical(languages[name].tolist(), language)
    for feature in np.flatnonzero(filling.selected.any(axis=0)):
        span = task.encoding.span(feature)
        values = np.maximum(columns[:, feature] - span.start, -1)
        texts = value_names.texts[span]
        if filling.labelled:
            labels = [x or text for x, text in zip(value_names.labels[span], texts, strict=True)]
            texts = distinct(labels, marks=texts)
        data[task.features[feature].id] = categorical(texts, values)
    return pd.DataFrame(data)


def accuracy_frame(filling: FilledTask) -> pd.DataFrame:
    return pd.DataFrame(filling.accuracy)


def feature_frame(filling: FilledTask) -> pd.DataFrame:
    return pd.DataFrame(filling.by_feature, columns=FEATURE_COLUMNS).astype({"Better": "boolean"})


def contradicted_frame(filling: FilledTask) -> pd.DataFrame | None:
    """The observed cells that a review doubts, the likeliest error first."""
    if (found := filling.contradicted) is None:
        return None
    frame = ValueNames(filling.source).frame(
        found.cells, Observed=filling.value, Predicted=found.value, Probability=found.probability
    )
    frame["Chance"] = rounded(found.chance[found.cells])
    frame["Note"] = categorical(filling.notes, found.note[found.cells])
    frame["Source"] = references(filling, found.cells)
    return frame.take(np.argsort(-found.doubt[found.cells], kind="stable")).reset_index(drop=True)


def references(filling: FilledTask, cells: Cells) -> "pd.Categorical[str]":
    """What the source cites for each of these cells that is observed."""
    observed = filling.status == Status.OBSERVED
    texts = [filling.source.reference(*cell) for cell in np.argwhere(cells & observed).tolist()]
    return categorical(texts, np.where(observed[cells], observed[cells].cumsum() - 1, -1))


def uncertain_frame(filling: FilledTask) -> pd.DataFrame:
    """The gaps to which the feature applies, the least certain first, with their runners-up."""
    prediction = filling.prediction
    frame = ValueNames(filling.source).frame(
        filling.having(Status.PREDICTED, Status.TOO_UNCERTAIN),
        Predicted=prediction.values,
        Probability=prediction.confidence,
        Runner_Up=prediction.runner_up.values,
        Runner_Up_Probability=prediction.runner_up.confidence,
    )
    return frame.sort_values("Probability", kind="stable", ignore_index=True)


def review_frame(filling: FilledTask) -> pd.DataFrame:
    """Both lists of a review, told apart by the first column."""
    lists = {"contradicted": contradicted_frame(filling), "uncertain": uncertain_frame(filling)}
    return pd.concat(lists).rename_axis(["Check", None]).reset_index("Check")
