"""`run`: plan the grid, carry it out, and keep what comes back."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from walsbench.errors import UsageError, WalsbenchError, locate
from walsbench.plugins.registry import describe_crash
from walsbench.progress import progress_display
from walsbench.running import store
from walsbench.running.cluster import run_on_cluster
from walsbench.running.layout import default_folder
from walsbench.running.local import run_locally
from walsbench.running.plan import Job, choose, grid
from walsbench.running.process import Outcome
from walsbench.tasks.loading import TaskLike, load_task
from walsbench.tasks.model import Task
from walsbench.tasks.splits import MOST_FOLDS, Splits

log = logging.getLogger("walsbench")
Source = str | os.PathLike[str]


@dataclass(frozen=True)
class Run:
    """How one system fared on one split with one seed."""

    name: str
    status: Literal["done", "kept", "skipped", "failed"]
    """`kept` is a finished run that `resume` did not repeat."""
    path: Path | None
    """Where its submission belongs. If it failed or was skipped, any file there is an older one."""
    cause: str | None = None


def run(
    systems: Source | Iterable[Source] = (),
    task: TaskLike = "sigtyp2020",
    out: Source | None = None,
    *,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    split: str | None = None,
    folds: int | None = None,
    seeds: int = 1,
    jobs: int = 1,
    scheduler: str | None = None,
    time_limit: float | None = None,
    resume: bool = False,
) -> list[Run]:
    """Run systems (by default, all), each in a process of its own, and write their submissions.

    The arguments are those of `walsbench run`. A system that fails does not stop the others.
    """
    if folds and (split or folds > MOST_FOLDS):
        raise UsageError(f"Give at most {MOST_FOLDS} folds, and no split with them.")
    sources = [systems] if isinstance(systems, str | os.PathLike) else systems
    contenders, broken = choose([os.fspath(x) for x in sources], preset, settings or {})
    runs = [_logged(source, Run(source, "failed", None, cause)) for source, cause in broken.items()]

    loaded = load_task(task, split)
    tasks = Splits(loaded).folds(folds) if folds else [loaded]
    folder = Path(out) if out else default_folder(tasks[0], seeds)
    source = loaded.name if isinstance(task, Task) else os.fspath(task)
    waiting = []
    for job in grid(contenders, tasks, source, range(seed, seed + seeds), folder, time_limit):
        if settled := _settled(job, resume):
            runs.append(_logged(job.label, settled))
        else:
            waiting.append(job)

    with progress_display() as display:
        bar = display.add_task(loaded.caption, total=len(waiting))
        outcomes = (
            run_on_cluster(waiting, scheduler) if scheduler else run_locally(waiting, jobs, display)
        )
        with closing(outcomes):
            for job, outcome in outcomes:
                runs.append(_logged(job.label, _stored(job, outcome), outcome.seconds))
                display.advance(bar)
    return runs


def _settled(job: Job, resume: bool) -> Run | None:
    """How a job ends without being run, if it does."""
    name = job.contender.name
    try:
        if reason := job.contender.system.skip_reason(job.task):
            return Run(name, "skipped", job.path, reason)
        record, _ = store.earlier_record(job), job.identity  # the code as it is before the run
        job.folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        return Run(name, "failed", job.path, locate(str(error.strerror), error.filename))
    except Exception as error:
        return Run(name, "failed", job.path, describe_crash(error))
    same = resume and record and store.is_same_run(record, job)
    return Run(name, "kept", job.path) if same else None


def _stored(job: Job, outcome: Outcome) -> Run:
    cause = outcome.error
    if cause is None:
        try:
            store.save(job, outcome)
        except WalsbenchError as error:
            cause = str(error)
    return Run(job.contender.name, "done" if cause is None else "failed", job.path, cause)


def _logged(label: str, result: Run, seconds: float = 0) -> Run:
    message = {
        "done": f"wrote {result.path} in {seconds:.1f} s",
        "kept": f"kept {result.path}",
    }.get(result.status, f"{result.status}: {result.cause}")
    log.log(logging.ERROR if result.status == "failed" else logging.INFO, "%s %s", label, message)
    return result
