"""What every system must do."""

import math
import pickle
from dataclasses import replace

import numpy as np

from walsbench.plugins.contract.trial import ContractError, Trial, require_sums_of_one
from walsbench.tasks.model import UNKNOWN


def legal_answers(trial: Trial) -> None:
    """Answers every asked cell with a legal value."""
    _ = trial.first  # `predict` refuses anything else


def same_seed(trial: Trial) -> None:
    """Gives the same answers for the same seed, unless it declares otherwise."""
    if trial.system.deterministic:
        differ = (trial.first.values != trial.run(trial.task).values)[trial.task.asked].sum()
        if differ:
            advice = "use context.seed, or declare deterministic = False"
            raise ContractError(f"{differ} answers differ between two runs: {advice}")


def input_unchanged(trial: Trial) -> None:
    """Leaves its input unchanged."""
    _ = trial.first
    for name in ("known", "asked", "part", "languages", "features", "coordinates"):
        if pickle.dumps(getattr(trial.given, name)) != pickle.dumps(getattr(trial.task, name)):
            raise ContractError(f"it changed task.{name}: work on a copy")


def probabilities(trial: Trial) -> None:
    """Gives probabilities, if any, that sum to one in each cell."""
    if trial.first.probabilities is not None:
        require_sums_of_one(trial.first.probabilities, trial.task)


def unseen_genus(trial: Trial) -> None:
    """Copes with a genus, a family and a country that no other language has."""
    row = np.flatnonzero(trial.task.asked.any(axis=1))[:1]
    trial.run_with(row, genus="New genus", family="New family", countries=("New",))


def missing_coordinates(trial: Trial) -> None:
    """Copes with languages that have no coordinates."""
    trial.run_with(range(0, len(trial.task.languages), 2), latitude=math.nan, longitude=math.nan)


def nothing_known(trial: Trial) -> None:
    """Copes with a language that has no known cell."""
    known, asked = trial.task.known.copy(), trial.task.asked.copy()
    row = asked.any(axis=1).argmax()
    known[row], asked[row] = UNKNOWN, True
    trial.run(replace(trial.task, known=known, asked=asked))


def thin_features(trial: Trial) -> None:
    """Copes with a feature that has one value, and with one that is asked but never seen."""
    known = trial.task.known.copy()
    single, unseen = trial.task.asked.sum(axis=0).argsort()[-2:]
    known[:, single], known[:, unseen] = known[:, single].clip(max=1), UNKNOWN
    trial.run(replace(trial.task, known=known))


CHECKS = (
    legal_answers,
    same_seed,
    input_unchanged,
    probabilities,
    unseen_genus,
    missing_coordinates,
    nothing_known,
    thin_features,
)
