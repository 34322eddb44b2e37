"""Asking a system for cells of a database."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.errors import WalsbenchError, unknown
from walsbench.plugins.prediction import Prediction, predict
from walsbench.plugins.registry import describe_crash
from walsbench.plugins.system import Context, System
from walsbench.progress import progress_bar
from walsbench.tasks.model import UNKNOWN, Task

log = logging.getLogger("walsbench")

Cells = NDArray[np.bool_]
"""A choice of cells, as a matrix of languages by features."""

DIGITS = 4
"""Of a probability, so that what is written is what was held to a threshold."""

_BLANKS: dict[str, dict[str, Any]] = {
    "genealogy": {"genus": "", "family": ""},
    "geography": {"latitude": np.nan, "longitude": np.nan, "countries": (), "macroarea": ""},
}


@dataclass(frozen=True, eq=False)
class Answers:
    """Matrices of languages by features: `UNKNOWN` or NaN where the system said nothing."""

    value: NDArray[np.int32]
    probability: NDArray[np.float32]
    runner_up: NDArray[np.int32]
    runner_up_probability: NDArray[np.float32]
    explain: Callable[[int, int], list[str]] | None = None

    @classmethod
    def none(cls, shape: tuple[int, ...]) -> "Answers":
        values, shares = np.full(shape, UNKNOWN, np.int32), np.full(shape, np.nan, np.float32)
        return cls(values, shares, values.copy(), shares.copy())


@dataclass(frozen=True)
class Predictor:
    """A system, and the database as that system may see it."""

    system: System
    database: Task
    seed: int

    def ask(self, cells: Cells, doing: str, hidden: Cells | None = None) -> Answers:
        """The answers for `cells`, given without them and without the `hidden` ones."""
        known = np.where(cells if hidden is None else cells | hidden, UNKNOWN, self.database.known)
        asked = cells & (known != UNKNOWN).any(axis=0)
        if not asked.any():
            return Answers.none(asked.shape)
        task = replace(self.database, known=known, asked=asked, asks_gaps=True).blind()
        try:
            if reason := self.system.skip_reason(task):
                raise WalsbenchError(reason)
            with progress_bar(doing) as report:
                context = Context(self.seed, report, lambda message: log.info("%s", message))
                return _answers(predict(self.system, task, context), task, self.database)
        except Exception as error:
            raise WalsbenchError(f"{self.system.name} failed: {describe_crash(error)}") from error


def without(task: Task, kinds: Iterable[str]) -> Task:
    """The task with all that it says of `genealogy` or `geography` left blank."""
    blanks: dict[str, Any] = {}
    for kind in kinds:
        if kind not in _BLANKS:
            raise unknown("kind of evidence", kind, _BLANKS)
        blanks |= _BLANKS[kind]
    return replace(task, languages=tuple(replace(x, **blanks) for x in task.languages))


def _answers(prediction: Prediction, task: Task, database: Task) -> Answers:
    answers, encoding = Answers.none(task.known.shape), task.encoding
    given = np.asarray(prediction.values)
    spelt = task.asked & (database.encoding.columns_of(given) >= 0)  # else the source has no word
    answers.value[spelt] = given[spelt]
    if prediction.probabilities is not None:
        columns = encoding.columns_of(answers.value)
        for feature in np.flatnonzero(spelt.any(axis=0)):
            rows, span = np.flatnonzero(columns[:, feature] >= 0), encoding.span(feature)
            shares = prediction.probabilities[rows, span].round(DIGITS)
            if encoding.sizes[feature] == 1:  # the only choice is no certainty: Laplace's rule
                seen = (task.known[:, feature] != UNKNOWN).sum()
                shares[:] = round((seen + 1) / (seen + 2), DIGITS)
            chosen = np.arange(len(rows)), columns[rows, feature] - span.start
            answers.probability[rows, feature], shares[chosen] = shares[chosen], -1
            if encoding.sizes[feature] > 1:
                answers.runner_up[rows, feature] = encoding.number[span][shares.argmax(axis=1)]
                answers.runner_up_probability[rows, feature] = shares.max(axis=1)
    return replace(answers, explain=prediction.explain)
