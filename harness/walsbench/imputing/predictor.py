"""Asking a system about languages, through its model if it has one."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.core.encoding import Encoding
from walsbench.core.errors import WalsbenchError, unknown
from walsbench.core.prediction import Prediction
from walsbench.core.progress import Report, progress_bar
from walsbench.core.task import UNKNOWN, Task
from walsbench.files.fingerprint import derived_cache
from walsbench.metrics.intervals import blocks
from walsbench.plugins.calling import calling, predict
from walsbench.plugins.context import Context
from walsbench.plugins.crashes import describe_crash
from walsbench.plugins.declaration import system_key
from walsbench.plugins.results import as_model, distributions_of
from walsbench.plugins.system import Model, System, name_of, offers

log = logging.getLogger("walsbench")


_BLANKS: dict[str, dict[str, Any]] = {
    "genealogy": {"genus": "", "family": "", "lineage": (), "lineage_names": (), "kind": ""},
    "geography": {"latitude": np.nan, "longitude": np.nan, "countries": (), "macroarea": ""},
}


@dataclass(frozen=True, eq=False)
class Predictor:
    """A system, and the database that it learns from."""

    system: System
    database: Task
    seed: int = 0
    withheld: tuple[str, ...] = ()
    """`genealogy` or `geography`, which the system sees neither here nor in a question."""
    keep: bool = True
    """Whether the model goes into the user's cache."""

    @property
    def name(self) -> str:
        return name_of(self.system)

    @cached_property
    def key(self) -> list[object] | None:
        """All that the model depends on, or `None` where nothing can be cached."""
        code = system_key(self.system) if self.keep and offers(self.system, "fit") else None
        return None if code is None else [code, content(self._seen), self.seed]

    @cached_property
    def model(self) -> Model | None:
        """From the cache, or else fitted. `None` for a system that only predicts."""
        if not offers(self.system, "fit"):
            return None
        cache, key = derived_cache(), self.key if offers(self.system, "load") else None
        try:
            if key and (kept := cache.get_folder(key, self._load)):
                return kept
        except Exception as error:
            cause = describe_crash(error)
            log.warning("%s is fitted again, since it could not be loaded: %s", self.name, cause)
        with progress_bar(f"Fitting {self.name}") as report, self._calling(report) as context:
            model = as_model(self.system.fit(self._seen, context), "fit")
            if key and offers(model, "save"):
                cache.set_folder(key, model.save)
        return model

    def ask(self, question: Task, doing: str = "Predicting") -> Prediction:
        """Answer a question that has the database's features. What is not asked stays empty."""
        seen, blind = self._seen, self._blind(question)
        if not (asked := blind.asked).any():
            return Prediction(np.full(asked.shape, UNKNOWN, np.int32), task=question)
        model = self.model
        with progress_bar(doing) as report, self._calling(report) as context:
            if model is None:
                prediction = self._predict(blind, context)
            else:
                given = distributions_of(model, blind, report)
                prediction = Prediction(blind.encoding.best(given), given)
        listed = asked & (question.encoding.columns_of(prediction.values) >= 0)
        if (shares := prediction.probabilities) is not None:
            shares = _for_all_values(shares, asked, seen, question.encoding)
        values = np.where(listed, prediction.values, UNKNOWN)
        return Prediction(values, shares, prediction.explain, question)

    def explainer(
        self, prediction: Prediction, values: NDArray[np.int32]
    ) -> Callable[[int, int], list[str]] | None:
        """What gives the evidence for the values that were chosen in place of a prediction's own.

        A model explains any value, and a system without one only the value that it gave.
        """
        if prediction.task is None or not (values != UNKNOWN).any():
            return None
        model, own, question = self.model, prediction.explain, self._blind(prediction.task)

        def explain(language: int, feature: int) -> list[str]:
            value = int(values[language, feature])
            with self._calling():
                if model:
                    return model.explain(question, language, feature, value) or []
                is_own = value == prediction.values[language, feature]
                return own(language, feature) if own and is_own else []

        explains = offers(model, "explain") if model else own is not None
        return explain if explains else None

    def sample(self, question: Task, rng: np.random.Generator) -> NDArray[np.int32] | None:
        """The model's own joint draw of the asked cells, if it makes any."""
        if self.model is None or not offers(self.model, "sample"):
            return None
        blind = self._blind(question)
        with self._calling():
            values = self.model.sample(blind, rng)
            if values is not None and (blind.encoding.columns_of(values) < 0)[blind.asked].any():
                raise WalsbenchError("it drew a value that its feature does not have")
        return None if values is None else np.where(blind.asked, values, UNKNOWN)

    def distributions(self, question: Task) -> NDArray[np.float32]:
        """The probabilities alone, for a caller that cannot do without them."""
        if (found := self.ask(question).probabilities) is not None:
            return found
        if question.asked.any():
            raise WalsbenchError(f"{self.name} gives no probabilities.")
        return np.zeros((len(question.languages), question.encoding.width), np.float32)

    @cached_property
    def _seen(self) -> Task:
        return replace(without(self.database, self.withheld), asks_gaps=True).blind()

    def _blind(self, question: Task) -> Task:
        """The question with the inventories that the system knows, and without what is withheld."""
        asked = question.asked & (self._seen.encoding.sizes > 0)
        return replace(without(question, self.withheld), features=self._seen.features, asked=asked)

    def _load(self, folder: Path) -> Model:
        return as_model(self.system.load(folder, self._seen), "load")

    def _predict(self, question: Task, context: Context) -> Prediction:
        """A system without a model is given the question's languages inside the database."""
        task, rows = _merged(self._seen, question)
        whole = predict(self.system, task, context)
        shares, explain = whole.probabilities, whole.explain
        return Prediction(
            whole.values[rows],
            None if shares is None else shares[rows],
            explain and (lambda language, feature: explain(int(rows[language]), feature)),
        )

    @contextmanager
    def _calling(self, report: Report = lambda done, total: None) -> Iterator[Context]:
        say = partial(log.info, "%s")
        try:
            with (
                redirect_stdout(sys.stderr),
                calling(
                    self.system, self._seen, self.seed, competing=False, progress=report, say=say
                ) as context,
            ):
                yield context
        except (Exception, SystemExit) as error:
            raise WalsbenchError(f"{self.name} failed: {describe_crash(error)}") from error


def content(task: Task) -> list[object]:
    """A task as part of a cache key. Unlike its checksum, this covers every field and the order."""
    return [task.name, repr(task.languages).encode(), repr(task.features).encode(), task.known]


def columns_in(encoding: Encoding, features: NDArray[Any], numbers: NDArray[Any]) -> list[int]:
    """The column of each of these values."""
    columns = encoding.columns_by_value()
    return [columns[value] for value in zip(features.tolist(), numbers.tolist(), strict=True)]


def without(task: Task, kinds: Iterable[str]) -> Task:
    """The task with all that it says of `genealogy` or `geography` left blank."""
    blanks: dict[str, Any] = {}
    for kind in kinds:
        if kind not in _BLANKS:
            raise unknown("kind of evidence", kind, _BLANKS)
        blanks |= _BLANKS[kind]
    if not blanks:
        return task
    return replace(task, languages=tuple(replace(x, **blanks) for x in task.languages))


def _merged(database: Task, question: Task) -> tuple[Task, NDArray[np.intp]]:
    """The database with the question's rows in place of its own or after them, and those rows."""
    languages = {x.code: x for x in (*database.languages, *question.languages)}
    places = {code: at for at, code in enumerate(languages)}
    rows = np.array([places[x.code] for x in question.languages], np.intp)
    known = np.full((len(languages), len(database.features)), UNKNOWN, np.int32)
    known[: len(database.languages)], known[rows] = database.known, question.known
    task = Task.database(database.name, tuple(languages.values()), database.features, known)
    task.asked[rows] = question.asked
    return replace(task, simulated=database.simulated, texts=database.texts, asks_gaps=True), rows


def _normalised(shares: NDArray[np.float32], encoding: Encoding) -> NDArray[np.float32]:
    """What a cell's probabilities leave over goes to the values that got none."""
    unnamed = (shares == 0).astype(np.float32)
    each = (1 - encoding.by_feature(shares)).clip(min=0) / encoding.by_feature(unnamed).clip(min=1)
    shares = shares + unnamed * np.repeat(each, encoding.sizes, axis=1)
    return np.asarray(shares / encoding.totals(shares))


def _for_all_values(
    shares: NDArray[np.float32], asked: NDArray[np.bool_], seen: Task, whole: Encoding
) -> NDArray[np.float32]:
    """From the columns of the values that the system saw to those of all values."""
    encoding = seen.encoding
    wide = np.zeros((len(shares), whole.width), np.float32)
    columns = columns_in(whole, encoding.feature, encoding.number)
    for rows in blocks(*shares.shape):
        own = np.where(asked[rows][:, encoding.feature], shares[rows], np.float32(0))
        wide[rows, columns] = _normalised(own, encoding)
    for feature in np.flatnonzero(encoding.sizes == 1):  # the only choice is no certainty
        records = np.count_nonzero(seen.known[:, feature] != UNKNOWN)
        wide[:, whole.span(feature)] *= (records + 1) / (records + 2)  # Laplace's rule
    return wide
