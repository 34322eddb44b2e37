"""The one way in which the harness calls a system: seeded, kept to its track, leaving no trace."""

import os
import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

import numpy as np

from walsbench.core.errors import WalsbenchError
from walsbench.core.prediction import Prediction
from walsbench.core.task import Task
from walsbench.datasets.access import in_run
from walsbench.plugins.context import Context, cache_of
from walsbench.plugins.results import as_prediction
from walsbench.plugins.system import System, name_of, resources_of


class SkipError(WalsbenchError):
    """The system does not apply to the task."""


@contextmanager
def calling(
    system: System, task: Task, seed: int, competing: bool = True, **context: Any
) -> Iterator[Context]:
    """The context in which to call a system about a task. `context` has its optional fields.

    A system is `competing` unless it fills a user's database, and then keeps to its track.
    """
    restricted = in_run(task, not resources_of(system)) if competing else nullcontext()
    with seeded(seed, system.deterministic), restricted:
        if reason := system.skip_reason(task):
            raise SkipError(reason)
        yield Context(seed, cache=cache_of(name_of(system)), **context)


def predict(system: System, task: Task, context: Context, tolerance: float = 0) -> Prediction:
    """A system's answers. `tolerance` is the share of the asked cells that may lack a legal one."""
    return as_prediction(system.predict(task, context), task, tolerance)


@contextmanager
def generators_restored() -> Iterator[None]:
    """Leave the global generators of Python, NumPy and torch as they were found.

    Libraries draw from them too, even as they are imported.
    """
    with ExitStack() as restoring:
        restoring.callback(random.setstate, random.getstate())
        restoring.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        if torch := sys.modules.get("torch"):
            in_use = torch.cuda.device_count() if torch.cuda.is_initialized() else 0
            restoring.enter_context(torch.random.fork_rng(range(in_use)))
        yield


@contextmanager
def seeded(seed: int, deterministic: bool = False) -> Iterator[None]:
    """Seed the global generators for a while. torch is slow to import, so only if it has been."""
    with generators_restored():
        random.seed(seed)
        np.random.seed(seed % 2**32)  # noqa: NPY002 (it is the global generator that is meant)
        if "torch" in sys.modules:
            seed_torch(seed, deterministic)
        yield


def seed_torch(seed: int, deterministic: bool = True) -> None:
    """Import torch and seed it. On a GPU, do what its notes on reproducibility ask for."""
    import torch

    torch.manual_seed(seed % 2**64)
    if deterministic and torch.cuda.device_count():
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.backends.cudnn.benchmark = False
        torch.use_deterministic_algorithms(True, warn_only=True)
