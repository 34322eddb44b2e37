"""`run`: plan the grid, carry it out, and keep what comes back."""

from __future__ import annotations

import itertools
import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from walsbench.errors import UsageError, WalsbenchError, locate
from walsbench.formats.files import resolved
from walsbench.plugins.system import TIME_LIMIT
from walsbench.progress import progress_bar, progress_display
from walsbench.running.cluster import run_on_cluster
from walsbench.running.contenders import Choices, choose
from walsbench.running.layout import default_folder
from walsbench.running.local import Outcomes, run_in_this_process, run_locally
from walsbench.running.order import Failed, Outcome, Skipped
from walsbench.running.plan import Job, sittings_of
from walsbench.running.process import Worker, sayer
from walsbench.running.session import Host, this_process
from walsbench.running.store import Store
from walsbench.sources.loading import TaskLike, load_task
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
    task: Task | None = field(default=None, repr=False, compare=False)
    """The task as it was loaded, to score the submission against."""


def run(
    systems: Source | Iterable[Source] = (),
    task: TaskLike = "sigtyp2020",
    out: Source | None = None,
    *,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    grid: Mapping[str, Sequence[Any]] | None = None,
    seed: int = 0,
    split: str | None = None,
    folds: int | None = None,
    seeds: int = 1,
    limit: int | None = None,
    anonymise: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
    time_limit: float | None = None,
    resume: bool = False,
    debug: bool = False,
    force: bool = False,
) -> list[Run]:
    """Run systems (by default, all), each in a process of its own, and write their submissions.

    The arguments are those of `walsbench run`. A system that fails does not stop the others,
    except with `debug`, which runs it in this process and lets its exception through.
    """
    if folds and (split or folds > MOST_FOLDS):
        raise UsageError(f"Give at most {MOST_FOLDS} folds, and no split with them.")
    if debug and (jobs > 1 or scheduler or time_limit):
        raise UsageError("--debug runs in this process: no --jobs, --scheduler or --time-limit.")
    if limit is not None and limit < 1:
        raise UsageError("--limit needs at least one cell.")
    sources = [systems] if isinstance(systems, str | os.PathLike) else systems
    choices = Choices(preset, settings or {}, grid or {})
    open_host = partial(_host_for_loading, time_limit=time_limit, debug=debug)
    contenders, broken = choose([os.fspath(x) for x in sources], choices, open_host)
    runs = [_logged(source, Run(source, "failed", None, cause)) for source, cause in broken.items()]

    loaded = load_task(task, split)
    splits = Splits(loaded).folds(folds) if folds else [loaded]
    source = loaded.name if isinstance(task, Task) else os.fspath(task)
    sittings = sittings_of(source, splits, range(seed, seed + seeds), limit, anonymise)
    folder = Path(out).expanduser() if out else default_folder(splits[0], seeds, sittings[0].limit)
    folder = resolved(folder) if ".." in folder.parts else folder  # `absent/../x` opens no file
    waiting = []
    for sitting, contender in itertools.product(sittings, contenders):
        seconds = contender.declaration.time_limit if time_limit is None else time_limit
        job = Job(contender, sitting, folder, seconds)
        if settled := _settled(Store(job, force), resume):
            runs.append(_logged(job.label, settled))
        else:
            waiting.append(job)

    outcomes = (
        run_in_this_process(waiting) if debug else _apart(waiting, jobs, scheduler, loaded.caption)
    )
    with closing(outcomes):
        runs += [_stored(Store(job, force), outcome) for job, outcome in outcomes]
    return [replace(result, task=loaded) for result in runs]


@contextmanager
def _host_for_loading(source: str, time_limit: float | None, debug: bool) -> Iterator[Host]:
    """Where to learn a system's settings. Only `debug` imports a `.py` file into this process."""
    if debug or not source.endswith(".py"):
        with this_process(debug) as host:
            yield host
    else:
        seconds = TIME_LIMIT if time_limit is None else time_limit
        with progress_bar(f"Loading {source}"), Worker(sayer(source), seconds) as worker:
            yield worker


def _apart(jobs: Sequence[Job], processes: int, scheduler: str | None, caption: str) -> Outcomes:
    """Each job in a process of its own, here or on a cluster, under one progress display."""
    with progress_display() as display:
        bar = display.add_task(caption, total=len(jobs))
        outcomes = (
            run_on_cluster(jobs, scheduler) if scheduler else run_locally(jobs, processes, display)
        )
        with closing(outcomes):
            for job, outcome in outcomes:
                yield job, outcome
                display.advance(bar)


def _settled(store: Store, resume: bool) -> Run | None:
    """How a job ends without being run, if it does."""
    job = store.job
    try:
        store.claim()
        job.path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        return Run(job.name, "failed", job.path, locate(str(error.strerror), error.filename))
    except WalsbenchError as error:
        return Run(job.name, "failed", job.path, str(error))
    return Run(job.name, "kept", job.path) if resume and store.is_finished() else None


def _stored(store: Store, outcome: Outcome) -> Run:
    job = store.job
    if isinstance(outcome, Skipped):
        return _logged(job.label, Run(job.name, "skipped", job.path, outcome.reason))
    if isinstance(outcome, Failed):
        return _logged(job.label, Run(job.name, "failed", job.path, outcome.cause))
    try:
        store.save(job.mapped_back(outcome))
    except WalsbenchError as error:
        return _logged(job.label, Run(job.name, "failed", job.path, str(error)))
    return _logged(job.label, Run(job.name, "done", job.path), outcome.seconds)


def _logged(label: str, result: Run, seconds: float = 0) -> Run:
    message = {
        "done": f"wrote {result.path} in {seconds:.1f} s",
        "kept": f"kept {result.path}",
    }.get(result.status, f"{result.status}: {result.cause}")
    log.log(logging.ERROR if result.status == "failed" else logging.INFO, "%s %s", label, message)
    return result
