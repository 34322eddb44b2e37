"""What every system must do."""

import math
import pickle
from dataclasses import replace

import numpy as np

from walsbench.core.task import UNKNOWN
from walsbench.plugins.contract.fixture import ContractError, Fixture, require_sums_of_one


def legal_answers(fixture: Fixture) -> None:
    """Answers every asked cell with a legal value."""
    _ = fixture.first  # `predict` refuses anything else


def same_seed(fixture: Fixture) -> None:
    """Gives the same answers for the same seed, unless it declares otherwise."""
    if fixture.system.deterministic:
        differ = (fixture.first.values != fixture.run(fixture.task).values)[
            fixture.task.asked
        ].sum()
        if differ:
            advice = "use context.seed, or declare deterministic = False"
            raise ContractError(f"{differ} answers differ between two runs: {advice}")


def input_unchanged(fixture: Fixture) -> None:
    """Leaves its input unchanged."""
    _ = fixture.first
    for name in ("known", "asked", "part", "languages", "features", "coordinates"):
        if pickle.dumps(getattr(fixture.given, name)) != pickle.dumps(getattr(fixture.task, name)):
            raise ContractError(f"it changed task.{name}: work on a copy")


def probabilities(fixture: Fixture) -> None:
    """Gives probabilities, if any, that sum to one in each cell."""
    if fixture.first.probabilities is not None:
        require_sums_of_one(fixture.first.probabilities, fixture.task)


def unseen_genus(fixture: Fixture) -> None:
    """Copes with a genus, a family and a country that no other language has."""
    row = np.flatnonzero(fixture.task.asked.any(axis=1))[:1]
    fixture.run_with(row, genus="New genus", family="New family", countries=("New",))


def missing_coordinates(fixture: Fixture) -> None:
    """Copes with languages that have no coordinates."""
    fixture.run_with(
        range(0, len(fixture.task.languages), 2), latitude=math.nan, longitude=math.nan
    )


def nothing_known(fixture: Fixture) -> None:
    """Copes with a language that has no known cell."""
    known, asked = fixture.task.known.copy(), fixture.task.asked.copy()
    row = asked.any(axis=1).argmax()
    known[row], asked[row] = UNKNOWN, True
    fixture.run(replace(fixture.task, known=known, asked=asked))


def thin_features(fixture: Fixture) -> None:
    """Copes with a feature that has one value, and with one that is asked but never seen."""
    known = fixture.task.known.copy()
    single, unseen = fixture.task.asked.sum(axis=0).argsort()[-2:]
    known[:, single], known[:, unseen] = known[:, single].clip(max=1), UNKNOWN
    fixture.run(replace(fixture.task, known=known))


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
