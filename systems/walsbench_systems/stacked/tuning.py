"""Fitting `Parameters` to held-out cells, by the log loss of the Gaussian process alone.

`python -m walsbench_systems.stacked.tuning` fits them all and prints them. It sees no gold.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, astuple, fields, replace
from functools import lru_cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

import walsbench
from walsbench import toolkit
from walsbench_systems.stacked.associations import Associations
from walsbench_systems.stacked.episodes import rehearse
from walsbench_systems.stacked.observations import Floats, Observations
from walsbench_systems.stacked.parameters import Parameters, SharedParameters
from walsbench_systems.stacked.process import Process
from walsbench_systems.stacked.processes import Processes, workers
from walsbench_systems.stacked.profiles import Queries

ADAPTED = ("strength_power", "thin_profile", "similar", "sharpness", "similar_kin", "gain")
"""The parameters that differ most between databases."""
COPIES, CELLS = 3, 12_000
"""Of the one episode that a database is tuned on."""
STEPS = 2
"""Of one run of the program."""
PENALTY = 8.0
"""On the squared logarithm of each parameter's change. It holds a small database to the start."""

_NUDGE, _LONGEST_STEP, _STEP_LENGTHS = 0.02, 1.0, (1.5, 0.6, 0.2)  # in logarithms of parameters
_LEAST_PROBABILITY = 1e-6

Losses = Callable[[Parameters], NDArray[np.float64]]
"""From parameters to the log loss of each held-out cell."""


def adapt(
    observations: Observations, steps: int, rng: np.random.Generator, pool: Executor
) -> Parameters:
    """The default parameters, moved towards those that suit this database."""
    return minimise(held_out_losses(observations, rng, pool), Parameters(), ADAPTED, steps)


def minimise(losses: Losses, start: Parameters, names: Sequence[str], steps: int) -> Parameters:
    """Newton's method on the named parameters' logarithms, with gradients by finite differences.

    The outer product of the cells' gradients stands for the Hessian (Berndt, Hall, Hall and
    Hausman 1974).
    """

    def moved(by: NDArray[np.float64]) -> Parameters:
        factors = zip(names, np.exp(by).tolist(), strict=True)
        return replace(start, **{name: getattr(start, name) * factor for name, factor in factors})

    change, axes = np.zeros(len(names)), np.eye(len(names))
    current = losses(start)
    for _ in range(steps):
        nudged = np.array([losses(moved(change + _NUDGE * axis)) for axis in axes])
        gradients = (nudged - current) / _NUDGE  # parameters by cells
        hessian = gradients @ gradients.T + PENALTY * axes
        step = -np.linalg.solve(hessian, gradients.sum(axis=1) + PENALTY * change)
        step /= max(1, np.abs(step).max() / _LONGEST_STEP)
        for length in _STEP_LENGTHS:
            tried = losses(moved(change + length * step))
            if tried.sum() < current.sum():
                change, current = change + length * step, tried
                break
    return moved(change)


def held_out_losses(observations: Observations, rng: np.random.Generator, pool: Executor) -> Losses:
    """On one episode of the database."""
    (episode,) = rehearse(observations, 1, COPIES, CELLS, rng)
    targets = episode.targets.tolist()

    @lru_cache(maxsize=1)
    def prepare(shared: SharedParameters) -> tuple[Queries, list[Associations], Floats]:
        processes = Processes(observations, Parameters(**asdict(shared)))
        associations = [
            Associations(observations, shared, x, episode.withheld[:, x]) for x in targets
        ]
        return episode.queries(processes.regions), associations, processes.repetition

    def losses(parameters: Parameters) -> NDArray[np.float64]:
        shared = SharedParameters(*astuple(parameters)[: len(fields(SharedParameters))])
        queries, all_associations, repetition = prepare(shared)

        def of_right_values(associations: Associations) -> Floats:
            rows = np.flatnonzero(episode.asked[:, associations.target])
            process = Process(queries.region, parameters, associations, repetition)
            right = episode.answers[rows, associations.target]
            probabilities = process.forecast(queries, rows).probabilities
            return np.asarray(probabilities[right, np.arange(len(rows))])

        probabilities = np.concatenate([[], *pool.map(of_right_values, all_associations)])
        return np.asarray(-np.log(probabilities + _LEAST_PROBABILITY))

    return losses


def _databases() -> list[Observations]:
    """The visible cells of two tasks, under the conditions in which `stacked` is used."""
    sigtyp, grambank = (walsbench.load_task(name).blind() for name in ("sigtyp2020", "grambank"))
    gaps = replace(sigtyp, asks_gaps=True)
    with_tree = walsbench.with_other_databases(grambank).languages
    grambank = replace(grambank, languages=with_tree, asks_gaps=True)
    return [
        Observations(sigtyp, ()),
        Observations(gaps, ()),
        Observations(walsbench.with_other_databases(gaps), ()),
        Observations(grambank, ()),
        Observations(grambank, ("genealogy", "geography")),
    ]


def main() -> None:
    """Fit all parameters to all those databases at once, starting from the present ones."""
    rng, calls = np.random.default_rng(0), count(1)
    names = [x.name for x in reversed(fields(Parameters)) if x.type is float]  # shared ones last
    with workers(solving=True) as pool, toolkit.progress_bar("Fitting") as report:
        trials = [held_out_losses(database, rng, pool) for database in _databases()]

        def losses(parameters: Parameters) -> NDArray[np.float64]:
            report(next(calls), STEPS * (len(names) + len(_STEP_LENGTHS)) + 1)
            return np.concatenate([trial(parameters) for trial in trials])

        fitted = minimise(losses, Parameters(), names, STEPS)
        before, after = losses(Parameters()).mean(), losses(fitted).mean()
    print(f"# The log loss fell from {before:.4f} to {after:.4f}.")
    for name in reversed(names):
        print(f"{name}: float = {float(f'{getattr(fitted, name):.2g}')}")


if __name__ == "__main__":
    main()
