"""Gather evidence in episodes, train the networks on it, and answer the asked cells."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial

import numpy as np
from threadpoolctl import ThreadpoolController

from walsbench import Context, Prediction, Task
from walsbench_systems.stacked import Stacked
from walsbench_systems.stacked.associations import Associations
from walsbench_systems.stacked.episodes import rehearse
from walsbench_systems.stacked.evidence import Evidence
from walsbench_systems.stacked.explanations import Explainer
from walsbench_systems.stacked.kinship import Kinship, regions
from walsbench_systems.stacked.network import Examples, Network
from walsbench_systems.stacked.table import Mask, Queries, Table
from walsbench_systems.stacked.witnesses import Witnesses


def predict(settings: Stacked, task: Task, context: Context) -> Prediction:
    """Threads share out the features. Each sum stays in one, so their number changes no answer."""
    blas = ThreadpoolController().select(user_api="blas")
    threads = min((library["num_threads"] for library in blas.info()), default=1)
    with blas.limit(limits=1), ThreadPoolExecutor(threads) as pool:
        return _Run(settings, task, context, pool).predict()


class _Run:
    def __init__(
        self, settings: Stacked, task: Task, context: Context, pool: ThreadPoolExecutor
    ) -> None:
        self.settings, self.task, self.context, self.pool = settings, task, context, pool
        self.table = Table.of(task, settings.without)
        self.regions = parts = regions(task)
        self.kinship = lru_cache(1)(lambda at: Kinship(task, parts[at], settings.without))
        self.rng = np.random.default_rng(context.seed)
        trained = "network" not in settings.without
        self.episodes = rehearse(settings, task, self.table, self.rng) if trained else []
        self.done = 0.0

    def predict(self) -> Prediction:
        task, networks = self.task, self.train()
        languages = np.flatnonzero(task.asked.any(axis=1))
        queries = Queries(languages, self.table.seen[languages], task.asked[languages])
        scores = np.zeros((len(task.languages), task.encoding.width), np.float32)
        for evidence in self.gather(np.ones(len(scores), bool), queries):
            opinions = [network.probabilities(evidence) for network in networks]
            span = task.encoding.span(evidence.feature)
            scores[evidence.languages, span] = np.mean(opinions or [evidence.first], axis=0).T
        answers = Prediction.from_scores(task, scores)
        explain = Explainer(task, answers.values, self.settings.without)
        return Prediction(answers.values, answers.probabilities, explain)

    def train(self) -> list[Network]:
        column, starts = self.table.encoding.column, self.table.encoding.starts
        solved = [
            (evidence, column[evidence.languages, evidence.feature] - starts[evidence.feature])
            for episode in self.episodes
            for evidence in self.gather(*episode)
        ]
        self.context.notes["training cells"] = sum(len(truth) for _, truth in solved)
        if not solved:
            return []
        streams = self.rng.spawn(self.settings.networks)
        return list(self.pool.map(partial(Network, Examples(solved)), streams))

    def gather(self, shown: Mask, queries: Queries) -> Iterator[Evidence]:
        """The evidence of the `shown` languages, by region and feature, wherever it has a say."""
        table, without = self.table, self.settings.without
        links = Associations(table, shown, "typology" not in without)
        for at, region in enumerate(self.regions):
            local = queries[np.isin(queries.language, region)]
            features = np.flatnonzero(local.asked.any(axis=0) & (self.task.encoding.sizes > 1))
            if not len(features):
                continue
            witnesses = Witnesses(self.settings, table, links, self.kinship(at), shown, local)
            for evidence in witnesses.hear(features.tolist(), self.pool):
                yield evidence
                self.done += 1 / len(features) / len(self.regions)
                self.context.progress(self.done, len(self.episodes) + 1)
