"""The user's own DataFrame with its gaps filled: the same index, columns and dtypes."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from walsbench.core.errors import UsageError
from walsbench.core.task import UNKNOWN
from walsbench.imputing.filled import FilledTask, Status
from walsbench.sources.sheet import Sheet
from walsbench.sources.source import Source


def filled_frame(filling: FilledTask) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The frame, and a mask of its shape that is true where a value is not the user's own."""
    source, frame = filling.source, filling.source.frame
    if frame is None or source.sheet is None:
        raise UsageError("The source was no DataFrame of languages and features. Use `wide`.")
    rows, columns = _places(source, source.sheet, frame)
    new = filling.having(Status.PREDICTED, Status.LOOKED_UP) & (rows >= 0) & (columns >= 0)
    cells, guessed = frame.to_numpy(object, copy=True), np.zeros(frame.shape, bool)
    for feature in np.flatnonzero(new.any(axis=0)):
        # A value is put in as the very object that the user has for it, such as `True` or 2.
        known, place = source.task.known[:, feature], (rows[:, feature], columns[:, feature])
        objects = {number: ";".join(x) for number, x in source.spellings[feature].items()}
        own = (known != UNKNOWN) & (place[0] >= 0)
        objects |= zip(known[own].tolist(), cells[place[0][own], place[1][own]], strict=True)
        gaps = tuple(axis[new[:, feature]] for axis in place)
        cells[gaps] = np.array(
            [objects[x] for x in filling.value[new[:, feature], feature]], object
        )
        guessed[gaps] = True

    filled = frame.copy()
    for at in np.flatnonzero(guessed.any(axis=0)).tolist():
        filled.isetitem(at, _as_dtype(cells[:, at], frame.dtypes.iloc[at]))
    return filled, pd.DataFrame(guessed, frame.index, frame.columns)


def _places(
    source: Source, sheet: Sheet, frame: pd.DataFrame
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each cell of the source, its row and its column in the frame, or -1."""
    rows, columns = np.full((2, *source.task.known.shape), -1)
    before = len(sheet.whole.header) - frame.shape[1]  # columns that were the index
    positions = np.array(sheet.lines) - 2
    if sheet.layout == "long":
        for (language, feature), row in zip(sheet.cells, positions, strict=True):
            if feature >= 0:
                rows[language, feature], columns[language, feature] = (
                    row,
                    sheet.roles["value"] - before,
                )
        return rows, columns
    cells = np.s_[: len(positions), : len(sheet.features)]
    if sheet.layout == "wide":
        rows[cells], columns[cells] = positions[:, None], np.array(sheet.features) - before
    else:  # the reader has turned it
        rows[cells] = [sheet.old_lines[at] - 2 for at in sheet.features]
        columns[cells] = [[at - before] for at in sheet.old_columns]
    return rows, columns


def _as_dtype(values: NDArray[np.object_], dtype: Any) -> Any:
    """In the column's own dtype, unless a value from another database does not fit it."""
    if isinstance(dtype, pd.CategoricalDtype):
        new = pd.Index(values).dropna().unique().difference(list(dtype.categories))
        dtype = (
            pd.CategoricalDtype(dtype.categories.append(new), dtype.ordered) if len(new) else dtype
        )
    try:
        return pd.Series(values, dtype=object).astype(dtype).array
    except (TypeError, ValueError):
        return values
