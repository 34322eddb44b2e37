"""The Gaussian processes of all features and regions, and the evidence that they give."""

import importlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from walsbench_systems.stacked.associations import Associations, repetition
from walsbench_systems.stacked.evidence import Evidence, gather
from walsbench_systems.stacked.observations import Floats, Indices, Mask, Observations
from walsbench_systems.stacked.parameters import Parameters
from walsbench_systems.stacked.process import Process
from walsbench_systems.stacked.profiles import Queries, Region

T = TypeVar("T")

_REGIONS_IN_MEMORY = 2  # of a larger database, only the one that is being worked on is kept whole


class Processes:
    """Each is solved when it is first needed, unless `saved` has what `tensors` gave."""

    def __init__(
        self,
        observations: Observations,
        parameters: Parameters,
        saved: dict[str, Floats] | None = None,
    ) -> None:
        self.observations, self.parameters, self.saved = observations, parameters, saved or {}
        self.regions = [
            Region(observations, parameters, rows, self.saved.get(f"profiles.{at}"))
            for at, rows in enumerate(observations.region_rows)
        ]
        self.repetition = saved["repetition"] if saved else repetition(observations, parameters)
        self._solved: dict[tuple[int, int], Process] = {}

    def turn_to(self, at: int, solving: bool) -> Region:
        """A region, with what the threads will share computed beforehand."""
        region = self.regions[at]
        for other in self.regions if len(self.regions) > _REGIONS_IN_MEMORY else ():
            if other is not region:
                other.release()
        _ = region.ones, region.profiles, region.covariance if solving else None
        return region

    def solve(self, targets: Indices, pool: Executor) -> Iterator[Process]:
        """For these features, region by region."""
        for at in range(len(self.regions)):
            if any((at, target) not in self._solved for target in targets.tolist()):
                self.turn_to(at, solving=not self.saved)
            yield from pool.map(partial(self._on_all_donors, at), targets.tolist())

    def tensors(self) -> dict[str, Floats]:
        """All that is slow to compute, for every feature."""
        with workers(solving=True) as pool:
            list(self.solve(np.flatnonzero(self.observations.targets), pool))
        tensors = {"repetition": self.repetition}
        tensors |= {f"profiles.{at}": region.profiles for at, region in enumerate(self.regions)}
        for (region, target), process in self._solved.items():
            tensors[f"coefficients.{region}.{target}"] = process.coefficients
        return tensors

    def evidence(
        self,
        queries: Queries,
        asked: Mask,
        withheld: Mask,
        pool: Executor,
        forgetting: bool = False,
    ) -> Iterator[Evidence]:
        """Feature by feature, without the `withheld` cells of the database."""

        def process_for(target: int) -> Process:
            if withheld[:, target].any():
                return self._on(queries.region, target, withheld[:, target], forgetting=forgetting)
            return self._on_all_donors(self.regions.index(queries.region), target)

        targets = np.flatnonzero(asked.any(axis=0)).tolist()
        rows = [np.flatnonzero(asked[:, target]) for target in targets]
        if self.observations.hinted and "second-pass" not in self.observations.without:
            processes = list(pool.map(process_for, targets))
            forecasts = list(pool.map(lambda x, at: x.forecast(queries, at), processes, rows))
            for process, at, forecast in zip(processes, rows, forecasts, strict=True):
                queries.ones[process.associations.span, at] = forecast.probabilities
            # The asked cells now hold the first pass.
            queries.profiles = queries.region.describe(queries.ones, queries.guesses)
            return pool.map(lambda x, at: gather(x, queries, at), processes, rows)
        return pool.map(lambda x, at: gather(process_for(x), queries, at), targets, rows)

    def _on_all_donors(self, at: int, target: int) -> Process:
        if (at, target) not in self._solved:
            nobody = np.zeros(len(self.observations.known), bool)
            coefficients = self.saved.get(f"coefficients.{at}.{target}")
            self._solved[at, target] = self._on(self.regions[at], target, nobody, coefficients)
        return self._solved[at, target]

    def _on(
        self,
        region: Region,
        target: int,
        withheld: Mask,
        coefficients: Floats | None = None,
        forgetting: bool = False,
    ) -> Process:
        associations = Associations(self.observations, self.parameters, target, withheld)
        return Process(
            region, self.parameters, associations, self.repetition, coefficients, forgetting
        )


@contextmanager
def workers(solving: bool) -> Iterator[Executor]:
    """Threads share out the features. Each sum stays in one, so their number changes no answer."""
    if solving:
        importlib.import_module("scipy.linalg")  # slow to import, and its own BLAS needs the limit
    blas = ThreadpoolController().select(user_api="blas")
    threads = min((library["num_threads"] for library in blas.info()), default=1)
    with blas.limit(limits=1), ThreadPoolExecutor(threads) if threads > 1 else _Inline() as pool:
        yield pool


class _Inline(Executor):
    """One thread is a tenth faster than a pool of one."""

    def map(self, fn: Callable[..., T], *iterables: Iterable[Any], **_: Any) -> Iterator[T]:
        return map(fn, *iterables)
