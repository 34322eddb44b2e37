"""What a system returns, and whether it makes sense."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import WalsbenchError
from walsbench.core.prediction import Prediction
from walsbench.core.progress import Report
from walsbench.core.task import UNKNOWN, Task
from walsbench.plugins.system import MODEL_PROGRESS, Model

if TYPE_CHECKING:
    import pandas as pd


class NonsenseError(WalsbenchError):
    """A system returned something other than a value for each asked cell."""


def as_prediction(returned: object, task: Task, tolerance: float = 0) -> Prediction:
    """Whatever `predict` returned, as a prediction for this task. Nonsense is refused.

    `tolerance` is the share of the asked cells that may lack a value from their inventory.
    """
    if not isinstance(returned, Prediction):
        import pandas as pd

        if not isinstance(returned, pd.DataFrame):
            kind = type(returned).__name__
            raise NonsenseError(f"predict returned {kind}, not a DataFrame or a Prediction")
        returned = _from_frame(returned, task)
    values, encoding = np.asarray(returned.values), task.encoding
    if values.shape != task.known.shape or values.dtype.kind not in "iu":
        raise NonsenseError(f"values must be whole numbers in the shape {task.known.shape}")
    answerable = task.asked & (encoding.sizes > 0)
    unlisted = answerable & (encoding.columns_of(values) < 0)
    if unlisted.sum() > tolerance * answerable.sum():
        _refuse(task, unlisted & (values < 0), "no answer")
        _refuse(task, unlisted, "a value that its feature does not have")
    probabilities = returned.probabilities
    if probabilities is not None:
        probabilities = _checked_probabilities(probabilities, task)
    return Prediction(values, probabilities, returned.explain, task)


def as_model(returned: object, method: str) -> Model:
    if not isinstance(returned, Model):
        raise NonsenseError(f"{method} returned {type(returned).__name__}, not a walsbench.Model")
    return returned


def distributions_of(
    model: Model, question: Task, report: Report = lambda done, total: None
) -> NDArray[np.float32]:
    """Ask a model, and refuse an answer that is nonsense. `report` hears of its progress."""
    token = MODEL_PROGRESS.set(report)
    try:
        return _checked_probabilities(model.distributions(question), question)
    finally:
        MODEL_PROGRESS.reset(token)


def _checked_probabilities(given: NDArray[Any], task: Task) -> NDArray[np.float32]:
    shape = (len(task.languages), task.encoding.width)
    if np.shape(given) != shape:
        raise NonsenseError(f"probabilities must have the shape {shape}, not {np.shape(given)}")
    probabilities = np.asarray(given, np.float32)
    asked = probabilities[task.asked[:, task.encoding.feature]]
    if not ((asked >= 0) & np.isfinite(asked)).all():
        raise NonsenseError("some probabilities are infinite, negative or NaN")
    return probabilities


def _refuse(task: Task, cells: NDArray[np.bool_], fault: str) -> None:
    for row, column in np.argwhere(cells)[:1]:
        cell = f"{task.features[column].name} of {task.languages[row].code!r}"
        raise NonsenseError(f"{fault} in {cells.sum():,} asked cell(s), such as {cell}")


def _from_frame(frame: pd.DataFrame, task: Task) -> Prediction:
    import pandas as pd

    if lacking := [name for name in ("language", "feature", "value") if name not in frame]:
        raise NonsenseError(f"the DataFrame has no column {lacking[0]!r}")
    frame = frame[frame["value"].notna()]
    rows = pd.Index([x.code for x in task.languages]).get_indexer(pd.Index(frame["language"]))
    columns = pd.Index([x.name for x in task.features]).get_indexer(pd.Index(frame["feature"]))
    numbers = pd.to_numeric(frame["value"], errors="coerce").to_numpy(float, na_value=np.nan)
    whole = (numbers >= 0) & (numbers < 1e9) & (numbers == np.floor(numbers))
    for name, wrong in {"language": rows < 0, "feature": columns < 0, "value": ~whole}.items():
        if wrong.any():
            expected = "a value number" if name == "value" else f"a {name} of the task"
            raise NonsenseError(f"{frame[name][wrong].tolist()[0]!r} is not {expected}")

    values = np.full(task.known.shape, UNKNOWN, np.int32)
    if "probability" not in frame:
        values[rows, columns] = numbers
        twice = np.zeros(values.shape, bool)
        np.logical_or.at(twice, (rows, columns), values[rows, columns] != numbers)
        _refuse(task, twice & task.asked, "two different answers")
        return Prediction(values)

    shares = pd.to_numeric(frame["probability"], errors="coerce").to_numpy(float, na_value=np.nan)
    rising = np.lexsort((-numbers, shares))  # the likeliest is written last; ties go to the lower
    values[rows[rising], columns[rising]] = numbers[rising]
    return Prediction.from_rows(task, values, (rows, columns), numbers.astype(np.int64), shares)
