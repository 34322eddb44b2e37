"""A `System` whose methods, and whose models' methods, are carried out in a worker."""

from __future__ import annotations

import itertools
import weakref
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from walsbench.plugins.context import Context
from walsbench.plugins.declaration import Declaration
from walsbench.plugins.model import Model
from walsbench.plugins.prediction import Prediction, as_model, distributions_of, predict
from walsbench.plugins.system import System, offers
from walsbench.running.process import Worker
from walsbench.running.session import Session
from walsbench.tasks.model import Task

C = TypeVar("C", bound=type)
_OPTIONAL = {System: ("fit", "load"), Model: ("sample", "explain", "save")}


def stand_in_for(worker: Worker, declaration: Declaration) -> StandIn:
    """For the system that a worker has loaded."""
    members = {"name": declaration.name, "link": _Link(worker, declaration)}
    return _lacking(StandIn, System, worker.call(_lacks), members)()


# The caller's side.


class _Link:
    """The worker, and the numbers under which it keeps objects for their stand-ins."""

    def __init__(self, worker: Worker, declaration: Declaration) -> None:
        self.worker, self.declaration = worker, declaration
        self.numbers, self.unused = itertools.count(), list[int]()
        self.question: Task | None = None

    def new_number(self) -> int:
        """Also lets the worker free what has no stand-in any more."""
        while self.unused:
            self.worker.call(_forget, self.unused.pop())
        return next(self.numbers)

    def tie(self, stand_in: object, number: int) -> None:
        weakref.finalize(stand_in, self.unused.append, number)

    def pose(self, question: Task) -> None:
        self.worker.call(_keep_question, question)
        self.question = question


class StandIn(System):
    link: ClassVar[_Link]

    @property
    def resources(self) -> list[str]:
        return self.link.declaration.resources

    @property
    def deterministic(self) -> bool:
        return self.link.declaration.deterministic

    def skip_reason(self, task: Task) -> str | None:
        return self.link.worker.call(_skip_reason, task)

    def predict(self, task: Task, context: Context) -> Prediction:
        worker, number = self.link.worker, self.link.new_number()
        worker.progress = context.progress
        prediction, explains = worker.call(_predict, number, task, context.seed)
        if not explains:
            return prediction

        def explain(language: int, feature: int) -> list[str]:
            return worker.call(_explain_prediction, number, language, feature)

        self.link.tie(explain, number)
        return replace(prediction, explain=explain)

    def fit(self, database: Task, context: Context) -> Model:
        worker, number = self.link.worker, self.link.new_number()
        worker.progress = context.progress
        return self._model(number, worker.call(_fit, number, database, context.seed))

    def load(self, folder: Path, database: Task) -> Model:
        number = self.link.new_number()
        return self._model(number, self.link.worker.call(_load, number, folder, database))

    def _model(self, number: int, lacks: list[str]) -> Model:
        model = _lacking(_ModelStandIn, Model, lacks, {})(self.link, number)
        self.link.tie(model, number)
        return model


@dataclass(eq=False)
class _ModelStandIn(Model):
    link: _Link
    number: int

    def distributions(self, question: Task) -> NDArray[np.float32]:
        self.link.pose(question)
        return self.link.worker.call(_distributions, self.number)

    def sample(self, question: Task, rng: np.random.Generator) -> NDArray[np.int32] | None:
        self.link.pose(question)
        values, advanced = self.link.worker.call(_sample, self.number, rng)
        rng.bit_generator.state = advanced.bit_generator.state
        return values

    def explain(self, question: Task, language: int, feature: int, value: int) -> list[str] | None:
        if question is not self.link.question:  # it is sent once for all of its cells
            self.link.pose(question)
        return self.link.worker.call(_explain, self.number, language, feature, value)

    def save(self, folder: Path) -> None:
        self.link.worker.call(_save, self.number, folder)


def _lacking(stand_in: C, base: type, lacks: list[str], members: dict[str, Any]) -> C:
    """The stand-in's class, without the optional methods that the real one lacks."""
    members |= {method: getattr(base, method) for method in lacks}
    return type(stand_in.__name__, (stand_in,), members)  # type: ignore[return-value]


# The worker's side. Each function returns plain data, whatever the system gave it.


def _lacks(session: Session, model: Model | None = None) -> list[str]:
    methods = _OPTIONAL[System if model is None else Model]
    return [x for x in methods if not offers(session.system if model is None else model, x)]


def _forget(session: Session, number: int) -> None:
    del session.kept[number]


def _keep_question(session: Session, question: Task) -> None:
    session.kept["question"] = question


def _skip_reason(session: Session, task: Task) -> str | None:
    reason = session.system.skip_reason(task)
    return str(reason) if reason else None


def _predict(session: Session, number: int, task: Task, seed: int) -> tuple[Prediction, bool]:
    with session.context(seed) as context:
        prediction = predict(session.system, task, context, tolerance=1)  # the caller judges it
    if prediction.explain:
        session.kept[number] = prediction.explain
    return replace(prediction, explain=None), prediction.explain is not None


def _explain_prediction(session: Session, number: int, language: int, feature: int) -> list[str]:
    return list(map(str, session.kept[number](language, feature)))


def _fit(session: Session, number: int, database: Task, seed: int) -> list[str]:
    with session.context(seed) as context:
        session.kept[number] = model = as_model(session.system.fit(database, context), "fit")
    return _lacks(session, model)


def _load(session: Session, number: int, folder: Path, database: Task) -> list[str]:
    session.kept[number] = model = as_model(session.system.load(folder, database), "load")
    return _lacks(session, model)


def _distributions(session: Session, number: int) -> NDArray[np.float32]:
    return distributions_of(session.kept[number], session.kept["question"])


def _sample(
    session: Session, number: int, rng: np.random.Generator
) -> tuple[NDArray[np.int32] | None, np.random.Generator]:
    values = session.kept[number].sample(session.kept["question"], rng)
    return None if values is None else np.asarray(values), rng


def _explain(session: Session, number: int, *cell_and_value: int) -> list[str] | None:
    lines = session.kept[number].explain(session.kept["question"], *cell_and_value)
    return None if lines is None else list(map(str, lines))


def _save(session: Session, number: int, folder: Path) -> None:
    session.kept[number].save(folder)
