"""The fitted model: a Gaussian process for each feature, and the networks that correct them."""

from __future__ import annotations

import importlib
import json
from collections.abc import Collection, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from threadpoolctl import ThreadpoolController

from walsbench import Context, InputError, Model, Task
from walsbench_systems.stacked.associations import Associations, repetition
from walsbench_systems.stacked.episodes import Episode
from walsbench_systems.stacked.evidence import Evidence, gather
from walsbench_systems.stacked.explanations import Explainer
from walsbench_systems.stacked.network import HIDDEN, Examples, Network, correct, train
from walsbench_systems.stacked.observations import Floats, Indices, Mask, Observations
from walsbench_systems.stacked.parameters import Parameters
from walsbench_systems.stacked.process import Process
from walsbench_systems.stacked.regions import LARGEST_REGION, Queries, Region, locate, partition

FORMAT_VERSION = 1
_DESCRIPTION, _TENSORS = "model.json", "model.safetensors"


class StackedModel(Model):
    """A feature's process is fitted when it is first needed."""

    def __init__(self, observations: Observations, parameters: Parameters) -> None:
        self.observations, self.parameters = observations, parameters
        self.regions = [Region(observations, parameters, rows) for rows in partition(observations)]
        self.networks: list[Network] = []
        self.inputs: list[str] = []
        """The names of the networks' inputs."""
        self._processes: dict[tuple[int, int], Process] = {}
        self._saved: dict[str, Floats] = {}

    def learn(
        self, episodes: list[Episode], networks: int, rng: np.random.Generator, context: Context
    ) -> None:
        """Train the networks on the episodes, and fit the features that will be asked."""
        asked = self.observations.database.asked.any(axis=0)
        targets = np.flatnonzero(self.observations.targets & (asked if asked.any() else True))
        steps = sum(int(x.asked.any(axis=0).sum()) for x in episodes) + len(targets) * len(
            self.regions
        )
        with _workers(solving=True) as pool:
            solved = []
            for episode in episodes:
                for example in self.solve(episode, pool):
                    solved.append(example)
                    context.progress(len(solved), steps)
            context.notes["training cells"] = sum(len(values) for _, values in solved)
            if solved:
                self.inputs = list(solved[0][0].inputs)
                training = partial(train, Examples.of(solved))
                self.networks = list(pool.map(training, rng.spawn(networks)))
            for done, _ in enumerate(self._fit_all(targets, pool), len(solved) + 1):
                context.progress(done, steps)

    def solve(self, episode: Episode, pool: Executor) -> Iterator[tuple[Evidence, Indices]]:
        """The evidence about an episode's cells, feature by feature, with their right values."""
        encoding = self.observations.encoding
        languages = [self.observations.database.languages[at] for at in episode.rows]
        withheld = self._withheld(episode.rows, episode.asked)
        queries = Queries(self.regions[episode.region], languages, episode.columns)
        for evidence in self._gather(episode.region, queries, episode.asked, withheld, pool):
            right = encoding.column[episode.rows[evidence.rows], evidence.target]
            yield evidence, right - encoding.starts[evidence.target]

    def distributions(self, question: Task) -> Floats:
        observations, encoding = self.observations, self.observations.encoding
        asked = question.asked & observations.targets
        rows = np.array([self._rows.get(x.code, -1) for x in question.languages], np.intp)
        withheld, columns = self._withheld(rows, asked), observations.columns_of(question)
        shares = observations.shares[: observations.width]
        distributions = np.tile(shares, (len(rows), 1))  # which stand for a constant feature
        with _workers(solving=withheld.any() or not self._saved) as pool:
            for at, batch in self._batches(question, asked):
                languages = [question.languages[row] for row in batch]
                queries = Queries(self.regions[at], languages, columns[batch])
                for evidence in self._gather(at, queries, asked[batch], withheld, pool):
                    probabilities = correct(self.networks, evidence)
                    distributions[batch[evidence.rows], encoding.span(evidence.target)] = (
                        probabilities.T
                    )
        return distributions

    def explain(self, question: Task, language: int, feature: int, value: int) -> list[str]:
        return self._explainer.explain(question, language, feature, value)

    def save(self, folder: Path) -> None:
        tensors = {"repetition": self._repetition}
        with _workers(solving=True) as pool:
            list(self._fit_all(np.flatnonzero(self.observations.targets), pool))
        tensors |= {f"profiles.{at}": region.profiles for at, region in enumerate(self.regions)}
        for (region, target), process in self._processes.items():
            tensors[f"coefficients.{region}.{target}"] = process.coefficients
        for at, network in enumerate(self.networks):
            tensors |= {f"weights.{at}.{layer}": x for layer, x in enumerate(network.weights)}
            tensors |= {f"biases.{at}.{layer}": x for layer, x in enumerate(network.biases)}
        description = {
            "format_version": FORMAT_VERSION,
            "database": self.observations.fingerprint(),
            "parameters": asdict(self.parameters),
            "networks": len(self.networks),
            "inputs": self.inputs,
        }
        folder.mkdir(parents=True, exist_ok=True)
        save_file(tensors, folder / _TENSORS)
        (folder / _DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n", "utf-8")

    @classmethod
    def load(cls, folder: Path, database: Task, without: Collection[str]) -> StackedModel:
        observations = Observations(database, without)
        description = json.loads((folder / _DESCRIPTION).read_text("utf-8"))
        if description["format_version"] != FORMAT_VERSION:
            raise InputError("another version of walsbench saved this model", folder)
        if description["database"] != observations.fingerprint():
            raise InputError("this model was fitted to other data, or with other settings", folder)
        model = cls(observations, Parameters(**description["parameters"]))
        model._saved = tensors = load_file(folder / _TENSORS)
        model._repetition, model.inputs = tensors["repetition"], description["inputs"]
        for at, region in enumerate(model.regions):
            region.profiles = tensors[f"profiles.{at}"]
        layers = range(len(HIDDEN) + 1)
        for at in range(description["networks"]):
            weights = [tensors[f"weights.{at}.{layer}"] for layer in layers]
            model.networks.append(Network(weights, [tensors[f"biases.{at}.{x}"] for x in layers]))
        return model

    def _batches(self, question: Task, asked: Mask) -> Iterator[tuple[int, Indices]]:
        """The question's rows that ask anything, region by region, and not too many at once."""
        asking = np.flatnonzero(asked.any(axis=1))
        homes = locate(self.regions, [question.languages[row] for row in asking])
        for at in np.unique(homes).tolist():
            rows = asking[homes == at]
            yield from ((at, x) for x in np.array_split(rows, -(-len(rows) // LARGEST_REGION)))

    def _withheld(self, rows: Indices, asked: Mask) -> Mask:
        """Known cells that are asked, and so are no evidence. Row -1 is a new language."""
        withheld = np.zeros_like(self.observations.known)
        queries, features = np.nonzero(asked & (rows >= 0)[:, None])
        withheld[rows[queries], features] = True
        return withheld & self.observations.known

    def _gather(
        self, region: int, queries: Queries, asked: Mask, withheld: Mask, pool: Executor
    ) -> Iterator[Evidence]:
        """Where the asked cells are recorded ones, a first pass fills them for a second."""
        targets = np.flatnonzero(asked.any(axis=0)).tolist()
        rows = [np.flatnonzero(asked[:, target]) for target in targets]
        processes = list(pool.map(lambda x: self._process(region, x, withheld[:, x]), targets))
        if self.observations.hinted and "second-pass" not in self.observations.without:
            forecasts = list(pool.map(lambda x, at: x.forecast(queries, at), processes, rows))
            for process, at, forecast in zip(processes, rows, forecasts, strict=True):
                queries.ones[process.associations.span, at] = forecast.probabilities
            queries.profiles = queries.describe()
        return pool.map(lambda x, at: gather(x, queries, at), processes, rows)

    def _fit_all(self, targets: Indices, pool: Executor) -> Iterator[Process]:
        for at in range(len(self.regions)):
            yield from pool.map(partial(self._process, at), targets.tolist())

    def _process(self, region: int, target: int, withheld: Mask | None = None) -> Process:
        donors = self.observations.known[:, target]
        if withheld is not None and withheld.any():
            associations = Associations(
                self.observations, self.parameters, target, donors & ~withheld
            )
            return Process(self.regions[region], associations, self._repetition)
        if (region, target) not in self._processes:
            associations = Associations(self.observations, self.parameters, target, donors)
            saved = self._saved.get(f"coefficients.{region}.{target}")
            process = Process(self.regions[region], associations, self._repetition, saved)
            self._processes[region, target] = process
        return self._processes[region, target]

    @cached_property
    def _repetition(self) -> Floats:
        return repetition(self.observations, self.parameters)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {x.code: at for at, x in enumerate(self.observations.database.languages)}

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.observations)


@contextmanager
def _workers(solving: bool) -> Iterator[Executor]:
    """Threads share out the features. Each sum stays in one, so their number changes no answer."""
    if solving:
        importlib.import_module("scipy.linalg")  # slow to import, and its own BLAS needs the limit
    blas = ThreadpoolController().select(user_api="blas")
    threads = min((library["num_threads"] for library in blas.info()), default=1)
    with blas.limit(limits=1), ThreadPoolExecutor(threads) as pool:
        yield pool
