"""What every system must do, as named checks on a small simulated task."""

import math
import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from walsbench.errors import WalsbenchError, unknown
from walsbench.plugins.prediction import Prediction, predict
from walsbench.plugins.registry import describe_crash, load_system
from walsbench.plugins.system import Context, System
from walsbench.tasks.demo import demo_task
from walsbench.tasks.model import UNKNOWN, Task


class ContractError(WalsbenchError):
    """A system broke the contract."""


class _Trial:
    """One system on the small task. Several checks share its first run."""

    def __init__(self, system: System, seed: int) -> None:
        self.system, self.seed, self.task = system, seed, demo_task(60).blind()
        self.given = self.task.blind()

    @cached_property
    def first(self) -> Prediction:
        return predict(self.system, self.given, Context(self.seed))

    def run(self, task: Task) -> Prediction:
        return predict(self.system, task.blind(), Context(self.seed))

    def run_with(self, rows: Iterable[int], **changes: Any) -> None:
        """Run with these languages' attributes changed."""
        languages = list(self.task.languages)
        for row in rows:
            languages[row] = replace(languages[row], **changes)
        self.run(replace(self.task, languages=tuple(languages)))


def _legal_answers(trial: _Trial) -> None:
    """Answers every asked cell with a legal value."""
    _ = trial.first  # `predict` refuses anything else


def _same_seed(trial: _Trial) -> None:
    """Gives the same answers for the same seed, unless it declares otherwise."""
    if trial.system.deterministic:
        differ = (trial.first.values != trial.run(trial.task).values)[trial.task.asked].sum()
        if differ:
            advice = "use context.seed, or declare deterministic = False"
            raise ContractError(f"{differ} answers differ between two runs: {advice}")


def _input_unchanged(trial: _Trial) -> None:
    """Leaves its input unchanged."""
    _ = trial.first
    for name in ("known", "asked", "part", "languages", "features", "coordinates"):
        if pickle.dumps(getattr(trial.given, name)) != pickle.dumps(getattr(trial.task, name)):
            raise ContractError(f"it changed task.{name}: work on a copy")


def _probabilities(trial: _Trial) -> None:
    """Gives probabilities, if any, that sum to one in each cell."""
    if trial.first.probabilities is not None:
        encoding = trial.task.encoding
        sums = encoding.totals(trial.first.probabilities)[trial.task.asked[:, encoding.feature]]
        if not np.allclose(sums, 1, atol=1e-3):
            raise ContractError(f"those of one cell sum to {sums[abs(sums - 1).argmax()]:.3f}")


def _unseen_genus(trial: _Trial) -> None:
    """Copes with a genus, a family and a country that no other language has."""
    row = np.flatnonzero(trial.task.asked.any(axis=1))[:1]
    trial.run_with(row, genus="New genus", family="New family", countries=("New",))


def _missing_coordinates(trial: _Trial) -> None:
    """Copes with languages that have no coordinates."""
    trial.run_with(range(0, len(trial.task.languages), 2), latitude=math.nan, longitude=math.nan)


def _nothing_known(trial: _Trial) -> None:
    """Copes with a language that has no known cell."""
    known, asked = trial.task.known.copy(), trial.task.asked.copy()
    row = asked.any(axis=1).argmax()
    known[row], asked[row] = UNKNOWN, True
    trial.run(replace(trial.task, known=known, asked=asked))


def _thin_features(trial: _Trial) -> None:
    """Copes with a feature that has one value, and with one that is asked but never seen."""
    known = trial.task.known.copy()
    single, unseen = trial.task.asked.sum(axis=0).argsort()[-2:]
    known[:, single], known[:, unseen] = known[:, single].clip(max=1), UNKNOWN
    trial.run(replace(trial.task, known=known))


_CHECKS: dict[str, Callable[[_Trial], None]] = {
    function.__name__[1:]: function
    for function in (
        _legal_answers,
        _same_seed,
        _input_unchanged,
        _probabilities,
        _unseen_genus,
        _missing_coordinates,
        _nothing_known,
        _thin_features,
    )
}
CHECKS = {name: function.__doc__ or "" for name, function in _CHECKS.items()}
"""What each check demands, by its name."""


def check(system: System | type[System] | str | os.PathLike[str], *names: str) -> None:
    """Hold a system to the named checks, or to all. The error lists those that it fails."""
    if not isinstance(system, System):
        system = system() if isinstance(system, type) else load_system(system)
    if failed := [f"{name}: {fault}" for name, fault in run_checks(system, names) if fault]:
        raise ContractError("\n".join(failed))


def run_checks(
    system: System, names: Iterable[str] = (), seed: int = 0
) -> Iterator[tuple[str, str | None]]:
    """Each check's name, with its fault or `None`."""
    trial = _Trial(system, seed)
    if reason := system.skip_reason(trial.task):
        raise ContractError(f"it cannot be checked, since it skips the demo task: {reason}")
    for name in names or _CHECKS:
        if name not in _CHECKS:
            raise unknown("check", name, _CHECKS)
        try:
            _CHECKS[name](trial)
        except (Exception, SystemExit) as error:
            yield name, describe_crash(error)
        else:
            yield name, None
