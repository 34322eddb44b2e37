"""From a database to a model: episodes, then the networks, then each feature's process."""

from functools import partial

import numpy as np

from walsbench import Context, Task
from walsbench_systems.stacked.episodes import rehearse
from walsbench_systems.stacked.model import StackedModel
from walsbench_systems.stacked.network import Examples, train
from walsbench_systems.stacked.observations import Observations
from walsbench_systems.stacked.parameters import Parameters
from walsbench_systems.stacked.processes import Processes, workers
from walsbench_systems.stacked.settings import StackedSettings
from walsbench_systems.stacked.tuning import adapt


def fit(settings: StackedSettings, database: Task, context: Context) -> StackedModel:
    """If the database asks for some features, the processes of the others wait until needed."""
    observations = Observations(database, settings.without)
    rng = np.random.default_rng(context.seed)
    count = 0 if "network" in settings.without else settings.episodes
    episodes = rehearse(observations, count, settings.copies, settings.cells, rng)
    asked = database.asked.any(axis=0)
    targets = np.flatnonzero(observations.targets & (asked if asked.any() else True))

    with workers(solving=True) as pool:
        parameters = Parameters()
        if settings.tuning:
            parameters = adapt(observations, settings.tuning, rng, pool)
        processes = Processes(observations, parameters)
        steps = sum(len(x.targets) for x in episodes) + len(targets) * len(processes.regions)
        solved = []
        for episode in episodes:
            processes.turn_to(episode.region, solving=True)
            queries = episode.queries(processes.regions)
            for evidence in processes.evidence(queries, episode.asked, episode.withheld, pool):
                solved.append((evidence, episode.answers[evidence.rows, evidence.target]))
                context.progress(len(solved), steps)

        networks, inputs = [], []
        if solved:
            training = partial(train, Examples.of(solved))
            networks = list(pool.map(training, rng.spawn(settings.networks)))
            inputs = list(solved[0][0].inputs)
        for done, _ in enumerate(processes.solve(targets, pool), len(solved) + 1):
            context.progress(done, steps)
    context.notes["training cells"] = sum(len(answers) for _, answers in solved)
    return StackedModel(processes, networks, inputs)
