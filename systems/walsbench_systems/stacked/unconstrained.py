"""A model that takes other databases as evidence about the languages of each question."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

import walsbench
from walsbench import Model, Task
from walsbench_systems.stacked.observations import Floats


class UnconstrainedModel(Model):
    def __init__(self, database: Task, make: Callable[[Task], Model]) -> None:
        """`make` fits or loads the model of the database with the other features appended."""
        widened = walsbench.with_other_databases(database)
        self.model = make(widened)
        widen = lru_cache(maxsize=1)(partial(walsbench.with_other_databases, like=widened))
        self._widen: Callable[[Task], Task] = lambda x: widened if x is database else widen(x)

    def distributions(self, question: Task) -> Floats:
        return self.model.distributions(self._widen(question))[:, : question.encoding.width]

    def explain(self, question: Task, language: int, feature: int, value: int) -> list[str] | None:
        return self.model.explain(self._widen(question), language, feature, value)

    def save(self, folder: Path) -> None:
        self.model.save(folder)
