"""The class that every system extends, and the model that its `fit` returns."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, dataclass_transform

from walsbench.core.progress import Report
from walsbench.plugins.context import Context

if TYPE_CHECKING:
    import pandas as pd

    from walsbench.core.prediction import Prediction
    from walsbench.core.task import Task
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from walsbench.core.task import Task

TIME_LIMIT = 1800
_FITTING = 0.75  # of the progress bar, before the model is asked
MODEL_PROGRESS: ContextVar[Report] = ContextVar("progress", default=lambda done, total: None)
_DECLARATIONS = ("name", "presets", "secrets", "reads", "resources", "deterministic", "time_limit")


@dataclass_transform(frozen_default=True, kw_only_default=True)
@dataclass(frozen=True, kw_only=True)
class System:
    """A predictor. Its docstring describes it, and its annotated attributes are its settings.

    A subclass is a dataclass whose settings are frozen. `resources`, `deterministic` and
    `time_limit` may be plain attributes or, where they depend on the settings, properties.
    """

    name: ClassVar[str] = ""
    """By default, the name of its entry point or file."""
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    secrets: ClassVar[Sequence[str]] = ()
    """Settings to keep out of records and messages, besides those named like `api_key`."""
    reads: ClassVar[Sequence[str] | None] = None
    """The files and folders that it reads, besides its code and those that its settings name.

    Paths start from its own folder. Only a class that declares them itself, even as `()`, has its
    finished runs and its models reused.
    """

    def __init_subclass__(cls) -> None:
        annotations = inspect.get_annotations(cls)
        cls.__annotations__ = {k: v for k, v in annotations.items() if k not in _DECLARATIONS}
        dataclass(frozen=True, kw_only=True)(cls)
        cls.__setattr__ = _set_unless_setting  # type: ignore[assignment,method-assign]

    @property
    def resources(self) -> Sequence[str]:
        """What it uses besides the task's files. Anything here makes the run unconstrained."""
        return ()

    @property
    def deterministic(self) -> bool:
        """Whether the same seed gives the same answers."""
        return True

    @property
    def time_limit(self) -> float | None:
        """The seconds that a run may take unless the user says otherwise. `None` is no limit."""
        return TIME_LIMIT

    def skip_reason(self, task: Task) -> str | None:
        """Why the system does not apply to this task, if it does not."""
        return None

    def predict(self, task: Task, context: Context) -> Prediction | pd.DataFrame:
        """A value for each asked cell.

        A DataFrame has the columns `language`, `feature` and `value`. With a `probability` column
        too, it lists a cell's candidates, and the likeliest is the answer. A system with `fit`
        needs no `predict` of its own.
        """
        from walsbench.core.prediction import Prediction
        from walsbench.plugins.results import as_model, distributions_of

        def stage(start: float, end: float) -> Report:
            return lambda done, total: context.progress(
                start + (end - start) * done / (total or 1), 1
            )

        model = as_model(self.fit(task, replace(context, progress=stage(0, _FITTING))), "fit")
        prediction = Prediction.from_scores(task, distributions_of(model, task, stage(_FITTING, 1)))

        def explain(language: int, feature: int) -> list[str]:
            if not task.asked[language, feature]:
                return []
            value = int(prediction.values[language, feature])
            return model.explain(task, language, feature, value) or []

        return replace(prediction, explain=explain) if offers(model, "explain") else prediction

    def fit(self, database: Task, context: Context) -> Model:
        """Learn from the known cells, once for any number of questions."""
        raise NotImplementedError(f"{type(self).__name__} has neither a predict nor a fit method")

    def load(self, folder: Path, database: Task) -> Model:
        """The model that was fitted to `database` with these settings, and saved in `folder`."""
        raise NotImplementedError(f"{type(self).__name__} loads no models")


def _set_unless_setting(system: System, name: str, value: object) -> None:
    """`self.model = ...` is fine. A changed setting would make the run's record untrue."""
    if name in system.__dataclass_fields__:
        raise AttributeError(f"the setting {name!r} cannot be changed")
    object.__setattr__(system, name, value)


def resources_of(system: System) -> tuple[str, ...]:
    declared = system.resources
    return (declared,) if isinstance(declared, str) and declared else tuple(map(str, declared))


def track_of(resources: Sequence[str]) -> str:
    return "unconstrained" if resources else "constrained"


def description_of(system: System) -> str:
    """The first paragraph of the docstring, on one line."""
    text = inspect.cleandoc(type(system).__doc__ or "")
    generated = text.startswith(f"{type(system).__name__}(")  # by `dataclass`, if there is none
    return "" if generated else " ".join(text.split("\n\n")[0].split())


def offers(plugin: System | Model, method: str) -> bool:
    """Whether a system or a model has its own version of an optional method, such as `fit`."""
    base = System if isinstance(plugin, System) else Model
    return getattr(type(plugin), method) is not getattr(base, method)


class Model(ABC):
    """What a system has learnt from a database. It answers questions about any language.

    A question is a task with the database's features, such as `database.question(...)` makes. Its
    languages may be the database's, by code, or new ones. What the question shows of a language
    takes the place of that language's row in the database.
    """

    forgets: bool = False
    """Whether a question that hides one of the database's cells is answered as if that cell had
    never been seen. `impute` then tests this model on a large database, where it would fit another.
    """

    @abstractmethod
    def distributions(self, question: Task) -> NDArray[np.float32]:
        """A row per language of the question, with the columns of `question.encoding`.

        The columns of each asked cell sum to one. Those of other cells are not read.
        """

    def sample(self, question: Task, rng: np.random.Generator) -> NDArray[np.int32] | None:
        """Value numbers for all asked cells, drawn together. `None` leaves that to the harness."""
        return None

    def explain(self, question: Task, language: int, feature: int, value: int) -> list[str] | None:
        """The evidence for and against a value, the weightiest first. `None` if it has none."""
        return None

    def progress(self, done: float, total: float) -> None:
        """Call it from `distributions` to move the progress bar."""
        MODEL_PROGRESS.get()(done, total)

    def save(self, folder: Path) -> None:
        """Write safetensors and versioned JSON, which the system's `load` reads back."""
        raise NotImplementedError(f"{type(self).__name__} cannot be saved")


def name_of(system: System | type[System]) -> str:
    """The name of its entry point or file, or else that of its class."""
    return str(system.name) or (system if isinstance(system, type) else type(system)).__name__
