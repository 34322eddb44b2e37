"""Training the network on a task's training languages, and answering for its test languages."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from walsbench import UNKNOWN, Context, Prediction, Task
from walsbench.toolkit import seed_torch
from walsbench_systems.neural.device import autocast, choose_device
from walsbench_systems.neural.training import Plan, one_cycle, random_for, step_cap, train
from walsbench_systems.nuig.inputs import attributes
from walsbench_systems.nuig.network import Network
from walsbench_systems.nuig.settings import NuigSettings


def fit_and_predict(settings: NuigSettings, task: Task, context: Context) -> Prediction:
    encoding, device = task.encoding, choose_device(settings.device)
    onehot, known = encoding.onehot(), task.known != UNKNOWN
    asked = task.asked & (encoding.sizes > 0)
    usable = known.any(axis=1) & (task.part != "test")
    held = (
        usable
        & (task.part == "dev")
        & (settings.schedule == "plateau" or not settings.train_on_dev)
    )
    training = np.flatnonzero(usable & ~held)
    validation = np.flatnonzero(held) if held.any() else training
    counts = onehot[training].sum(axis=0) + np.float32(0.1)
    if not len(training) or not asked.any():
        return Prediction.from_scores(task, counts)

    seed_torch(context.seed)
    prior = torch.tensor(counts / encoding.totals(counts))
    network = Network(settings, len(task.features), torch.tensor(encoding.feature), prior)
    network.to(device)
    x = attributes(task, settings.standardise)

    def log_probabilities(rows: NDArray[np.intp], cells: NDArray[np.bool_]) -> Tensor:
        with autocast(device, settings.precision):
            found: Tensor = network(*(torch.tensor(a[rows], device=device) for a in (x, cells)))
        return found

    def loss(rows: NDArray[np.intp]) -> Tensor:  # (7), summed over the languages
        return -(log_probabilities(rows, known) * torch.tensor(onehot[rows], device=device)).sum()

    def batches(rows: NDArray[np.intp]) -> list[NDArray[np.intp]]:
        return np.split(rows, range(settings.batch_size, len(rows), settings.batch_size))

    def batch_loss(step: int) -> Tensor:
        return loss(random_for(context.seed, step, 1).choice(training, size, replace=False)) / size

    size, rate = min(settings.batch_size, len(training)), settings.learning_rate
    steps = settings.epochs * settings.steps_per_epoch
    steps = step_cap(steps, settings.passes, len(training), size)
    if settings.schedule == "cycle":
        plan = Plan(steps, batch_loss, settings.optimiser, one_cycle(rate, steps), settings.clip)
    else:
        plan = Plan(
            steps,
            batch_loss,
            settings.optimiser,
            lambda step: rate,
            settings.clip,
            validate=lambda: sum(float(loss(rows)) for rows in batches(validation)),
            validate_every=settings.steps_per_epoch,
            plateau_factor=settings.plateau_factor,
        )
    train(network, plan, context)

    scores = np.zeros_like(onehot)
    with torch.no_grad():
        for rows in batches(np.flatnonzero(asked.any(axis=1))):
            scores[rows] = log_probabilities(rows, asked).exp().cpu().numpy()
    return Prediction.from_scores(task, scores)
