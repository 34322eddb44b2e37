"""A task's cells as text in the shared task's format."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from walsbench.formats.sigtyp import write_rows
from walsbench.formats.sigtyp_cells import Cell, spell
from walsbench.tasks.folder import FILES, PARTS
from walsbench.tasks.model import UNKNOWN, Task


def task_files(task: Task) -> dict[str, str]:
    """The text of each data file of a task's folder, by file name."""
    shown = (task.known != UNKNOWN) | task.asked
    files = {
        file: _text(task, task.part == part, task.known, shown)
        for part, file in PARTS.items()
        if (task.part == part).any()
    }
    if task.gold is not None:
        values = np.where(task.asked, task.gold, task.known)
        files[FILES["gold"]] = _text(task, task.part == "test", values, shown)
    return files


def submission_text(task: Task, values: NDArray[np.int32]) -> str:
    """A submission with these answers. It holds the asked cells only."""
    return _text(task, np.asarray(task.asked.any(axis=1)), values, task.asked)


def _text(
    task: Task, languages: NDArray[np.bool_], values: NDArray[np.int32], shown: NDArray[np.bool_]
) -> str:
    @cache
    def spelt(column: int, number: int) -> str:
        feature = task.features[column]
        label = feature.labels.get(number, "")
        return spell(Cell(feature.name, None if number == UNKNOWN else number, label))

    return write_rows(
        (
            task.languages[row].columns(),
            map(spelt, np.flatnonzero(shown[row]).tolist(), values[row, shown[row]].tolist()),
        )
        for row in np.flatnonzero(languages)
    )
