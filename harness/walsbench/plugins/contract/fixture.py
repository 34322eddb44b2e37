"""One system on the small simulated task that the checks share."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import WalsbenchError
from walsbench.core.prediction import Prediction
from walsbench.core.task import Task
from walsbench.plugins.calling import calling, predict
from walsbench.plugins.results import as_model
from walsbench.plugins.system import Model, System, offers
from walsbench.tasks.demo import demo_task

_LANGUAGES = 60


class ContractError(WalsbenchError):
    """A system broke the contract."""


class NotApplicableError(Exception):
    """The check is of an optional method, which the system does not have."""


class Fixture:
    """Several checks share its first run, and its one fitted model."""

    def __init__(self, system: System, seed: int = 0) -> None:
        self.system, self.seed, self.task = system, seed, demo_task(_LANGUAGES).blind()
        self.given = self.task.blind()
        if reason := system.skip_reason(self.task):
            raise ContractError(f"it cannot be checked, since it skips the demo task: {reason}")

    @cached_property
    def first(self) -> Prediction:
        with calling(self.system, self.task, self.seed) as context:
            return predict(self.system, self.given, context)

    @cached_property
    def database(self) -> Task:
        task = self.task.blind()
        return Task.database(task.name, task.languages, task.features, task.known)

    @cached_property
    def model(self) -> Model:
        require(self.system, "fit")
        with calling(self.system, self.task, self.seed) as context:
            return as_model(self.system.fit(self.database.blind(), context), "fit")

    def run(self, task: Task) -> Prediction:
        with calling(self.system, self.task, self.seed) as context:
            return predict(self.system, task.blind(), context)

    def run_with(self, rows: Iterable[int], **changes: Any) -> None:
        """Run with these languages' attributes changed."""
        languages = list(self.task.languages)
        for row in rows:
            languages[row] = replace(languages[row], **changes)
        self.run(replace(self.task, languages=tuple(languages)))


def require(plugin: System | Model, method: str) -> None:
    if not offers(plugin, method):
        raise NotApplicableError


def require_sums_of_one(probabilities: NDArray[np.float32], task: Task) -> None:
    sums = task.encoding.totals(probabilities)[task.asked[:, task.encoding.feature]]
    if not np.allclose(sums, 1, atol=1e-3):
        raise ContractError(f"those of one cell sum to {sums[abs(sums - 1).argmax()]:.3f}")
