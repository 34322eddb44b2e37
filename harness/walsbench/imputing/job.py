"""One call of `impute`: a source joined with other databases, and the system that fills it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from walsbench.core.progress import progress_bar
from walsbench.core.task import UNKNOWN, Task
from walsbench.files.fingerprint import derived_cache
from walsbench.imputing.constraints.combinations import find_unattested
from walsbench.imputing.constraints.learning import (
    Regularities,
    find_regularities,
    without_evidence,
)
from walsbench.imputing.filled import NO_NOTE, Cells, Notes
from walsbench.imputing.predictor import Predictor, content
from walsbench.joining.join import Joined

T = TypeVar("T")

_FEWEST_TO_FORGET = 20_000  # observed cells. With fewer, fitting again is quick and surer.


@dataclass(frozen=True, eq=False)
class ImputationJob:
    """Nothing here depends on which languages and features were selected.

    The source's features are some of the database's. A matrix is in the source's columns unless
    it belongs to a question.
    """

    joined: Joined
    predictor: Predictor
    everywhere: bool

    @cached_property
    def own(self) -> int:
        """How many of the source's first languages hold all its cells. The rest may be added."""
        return int(np.flatnonzero((self.joined.source.task.known != UNKNOWN).any(axis=1))[-1]) + 1

    @cached_property
    def observed(self) -> Cells:
        """The known cells of those languages."""
        return np.asarray(self.joined.source.task.known[: self.own] != UNKNOWN)

    @cached_property
    def question(self) -> Task:
        """The question about those languages."""
        whole = self.joined.question
        return whole.select(
            np.arange(len(whole.languages)) < self.own, np.ones(len(whole.features), bool)
        )

    @cached_property
    def applicable_gaps(self) -> Cells:
        """Their gaps, but for those that known facts rule out."""
        applies = self.regularities.exclusions(self.question, Notes()) == NO_NOTE
        return np.asarray((self.question.asked & applies)[:, self.joined.columns])

    @cached_property
    def source_features(self) -> NDArray[np.intp]:
        """Per feature of the database, its place in the source, or -1."""
        places = np.full(len(self.joined.database.features), -1)
        places[self.joined.columns] = np.arange(len(self.joined.columns))
        return places

    @cached_property
    def regularities(self) -> Regularities:
        database = self.joined.database
        key = ["rules", self._database_key, self._own_in_database]
        found = derived_cache().remember(
            key, lambda: find_regularities(database, self._own_in_database)
        )
        return Regularities.of(database, found, self.everywhere)

    def regularities_of(self, database: Task) -> Regularities:
        """The regularities, with the constraints of a database in which some cells are hidden."""
        if database is self.joined.database:
            return self.regularities
        with progress_bar("Finding constraints"):
            constraints, tendencies = find_unattested(without_evidence(database))
        return replace(self.regularities, constraints=constraints, tendencies=tendencies)

    def spread(self, cells: Cells) -> Cells:
        """From the source's columns to the database's."""
        wide = np.zeros((len(cells), len(self.source_features)), bool)
        wide[:, self.joined.columns] = cells
        return wide

    def without(self, hidden: Cells) -> tuple[Task, Predictor, Task]:
        """The database, the predictor and the question, with these observed cells unseen.

        With a borrowed database, `hidden` may hold several rounds, one below the other.
        """
        database, predictor, cells = self.joined.database, self.predictor, self.spread(hidden)
        shown = np.where(cells, UNKNOWN, np.resize(self.question.known, cells.shape))
        question = database.question(self.question.languages * (len(cells) // self.own), shown)
        if self.joined.borrowed:
            return database, predictor, question
        known = database.known.copy()
        known[: self.own][cells] = UNKNOWN
        database = replace(database, known=known)
        large = self.observed.sum() >= _FEWEST_TO_FORGET
        if not (large and predictor.model and predictor.model.forgets):
            predictor = replace(predictor, database=database, keep=False)
        return database, predictor, question

    def of_borrowed_database(self) -> ImputationJob:
        """The job of filling the borrowed database itself."""
        database = self.joined.database
        joined = replace(
            self.joined,
            source=replace(self.joined.source, task=without_evidence(database)),
            question=database.question(database.languages),
            columns=np.arange(len(database.features)),
            borrowed=False,
        )
        return replace(self, joined=joined)

    def remember(self, what: list[object], compute: Callable[[], T]) -> T:
        """A JSON value that follows from the model and the source. It is cached as models are."""
        if (model := self.predictor.key) is None:
            return compute()
        return derived_cache().remember([what, model, self._source_key], compute)

    @property
    def _own_in_database(self) -> int:
        return len(self.joined.database.languages) if self.joined.borrowed else self.own

    @cached_property
    def _database_key(self) -> list[object]:
        return content(self.joined.database)

    @cached_property
    def _source_key(self) -> list[Any]:
        shown = content(self.question)
        return [self._database_key, shown, self.observed, self.joined.columns, self.everywhere]
