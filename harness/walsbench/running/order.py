"""One run of one system: what its process is sent, and what comes back."""

import json
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from walsbench.errors import WalsbenchError
from walsbench.plugins.context import Call
from walsbench.plugins.prediction import predict
from walsbench.plugins.secrets import hide_within
from walsbench.running.session import Host, Session
from walsbench.tasks.model import Task

_TOLERANCE = 0.5  # below it, the scorer reports missing and unseen values as it does in any file


@dataclass(frozen=True)
class Order:
    source: str
    preset: str | None
    settings: dict[str, Any] = field(repr=False)  # they may hold a secret
    task: Task
    """Without gold."""
    seed: int
    checkpoints: Path | None


@dataclass(frozen=True, eq=False)
class FinishedRun:
    """A finished run. The arrays have a row for each language that is asked anything."""

    values: NDArray[np.int32]
    probabilities: NDArray[np.float32] | None
    seconds: float
    notes: dict[str, Any]
    calls: list[Call]
    files: dict[str, str]
    """The fingerprint of each file that the system used, by its path from the system's folder."""
    peak_memory: int = 0


@dataclass(frozen=True)
class Skipped:
    reason: str


@dataclass(frozen=True)
class Failed:
    cause: str


Outcome = FinishedRun | Skipped | Failed


def outcome_of(host: Host, order: Order) -> Outcome:
    try:
        outcome = host.call(_carry_out, order)
    except WalsbenchError as error:
        return Failed(str(error))
    if isinstance(outcome, FinishedRun):
        return replace(outcome, peak_memory=host.peak_memory())
    return outcome


def _carry_out(session: Session, order: Order) -> FinishedRun | Skipped:
    start, rows = time.perf_counter(), order.task.asked.any(axis=1)
    session.find(order.source, order.seed)
    folder = session.configure(order.preset, order.settings).folder
    if reason := session.system.skip_reason(order.task):
        return Skipped(hide_within(str(reason)))
    with session.context(order.seed, order.checkpoints) as context:
        prediction = predict(session.system, order.task, context, _TOLERANCE)
    seconds = time.perf_counter() - start
    notes = json.loads(json.dumps(context.notes, default=_plain), parse_constant=lambda _: None)
    return FinishedRun(
        values=prediction.values[rows],
        probabilities=None if prediction.probabilities is None else prediction.probabilities[rows],
        seconds=seconds,
        notes=hide_within(notes),
        calls=context.calls,
        files=session.watch.digests(session.used_files(), folder),
    )


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
