"""Asking a system for cells of a database."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from walsbench.errors import WalsbenchError, unknown
from walsbench.imputing.filling import DIGITS, Answers, Cells
from walsbench.plugins.prediction import Prediction, predict
from walsbench.plugins.registry import describe_crash
from walsbench.plugins.system import Context, System
from walsbench.progress import progress_bar
from walsbench.tasks.model import UNKNOWN, Task

__all__ = ["DIGITS", "Cells", "Predictor", "without"]

log = logging.getLogger("walsbench")


_BLANKS: dict[str, dict[str, Any]] = {
    "genealogy": {"genus": "", "family": ""},
    "geography": {"latitude": np.nan, "longitude": np.nan, "countries": (), "macroarea": ""},
}


@dataclass(frozen=True)
class Predictor:
    """A system, and the database as that system may see it."""

    system: System
    database: Task
    seed: int

    def ask(self, cells: Cells, doing: str, hidden: Cells | None = None) -> Any:
        """The answers for `cells`, given without them and without the `hidden` ones."""
        known = np.where(cells if hidden is None else cells | hidden, UNKNOWN, self.database.known)
        asked = cells & (known != UNKNOWN).any(axis=0)
        if not asked.any():
            return Answers.none(asked.shape), None, None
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


def _answers(prediction: Prediction, task: Task, database: Task) -> Any:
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
    same = encoding.width == database.encoding.width
    return answers, prediction.probabilities if same else None, prediction.explain
