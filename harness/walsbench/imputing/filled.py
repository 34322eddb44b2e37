"""A filled database as plain arrays, which every output is made from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.prediction import Prediction
from walsbench.sources.source import Source

Cells = NDArray[np.bool_]
"""A choice of cells, as a matrix of languages by features."""
Mask = NDArray[np.bool_]
"""Any other choice, such as of languages."""
Floats = NDArray[np.float32]


NO_NOTE = -1

_FIGURES = ("Filled", "Tested", "Accuracy", "Margin", "Majority", "Probability", "ECE", "Better")
FEATURE_COLUMNS = ("Parameter_ID", "Parameter_Name", *_FIGURES)
QUESTION_COLUMNS = (
    "Language_ID",
    "Language_Name",
    "Rank",
    "Parameter_ID",
    "Parameter_Name",
    "Bits",
    "Guess",
    "Probability",
    "Answers",
)


class Status(IntEnum):
    OBSERVED = 0
    PREDICTED = 1
    NOT_APPLICABLE = 2
    TOO_UNCERTAIN = 3
    NO_DATA = 4
    LOOKED_UP = 5
    """Another database records the value. The cell's note names it."""

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


class Notes(dict[str, int]):
    """The texts of notes, numbered as they come. Many cells share one."""

    def add(self, text: str) -> int:
        return self.setdefault(text, len(self))


@dataclass(frozen=True, eq=False)
class Contradicted:
    """Observed cells that may be coding errors. The matrices mean something only at `cells`."""

    cells: Cells
    value: NDArray[np.int32]
    """The value that is likelier, or that another database records."""
    probability: NDArray[np.float32]
    """Of that value. It is NaN for another database's, and so is the `chance`."""
    chance: NDArray[np.float32]
    """That the cell is an error."""
    note: NDArray[np.int32]
    """The evidence, as an index into the filling's `notes`, or `NO_NOTE`."""

    @property
    def doubt(self) -> NDArray[np.float32]:
        """What the cells are ranked by. Those that another database disputes come first."""
        return np.nan_to_num(self.chance, nan=np.inf)


@dataclass(frozen=True, eq=False)
class FilledTask:
    """Matrices of the source's languages by its features. Only the selected cells mean anything."""

    source: Source
    system: str
    selected: Cells
    status: NDArray[np.int8]
    value: NDArray[np.int32]
    """Observed, looked up or predicted, and else `UNKNOWN`."""
    prediction: Prediction
    """For the cells that are predicted or too uncertain."""
    note: NDArray[np.int32]
    """An index into `notes`, or `NO_NOTE`."""
    notes: Sequence[str]
    accuracy: Sequence[Mapping[str, Any]] = ()
    """Rows of figures: for all gaps, then by how many features a language has `Known`."""
    by_feature: Sequence[Mapping[str, Any]] = ()
    """Rows with the `FEATURE_COLUMNS`. `Better` is `None` where the tests were too few to tell."""
    overall: Mapping[str, Any] | None = None
    """The figures for the gaps of the whole table, whatever was selected."""
    tested_on: str = ""
    """The other database whose cells were hidden, where the source has too few for a test."""
    contradicted: Contradicted | None = None
    """After a review."""
    draws: NDArray[np.int32] | None = None
    """Draws by languages by features. Each is like `value`, with the predictions drawn afresh."""
    labelled: bool = False
    """Whether the draws are written with the names of their values."""
    questions: Sequence[Mapping[str, Any]] = ()
    """Rows with the `QUESTION_COLUMNS`: the features to find out next."""

    def having(self, *statuses: Status) -> Cells:
        return self.selected & np.isin(self.status, statuses)
