"""`run`: plan the grid, carry it out, and keep what comes back."""

from __future__ import annotations

import itertools
import logging
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from walsbench.core.errors import UsageError, WalsbenchError, locate
from walsbench.core.progress import progress_bar, progress_display
from walsbench.core.task import Task
from walsbench.files.disk import resolved
from walsbench.files.outputs import PathLike
from walsbench.plugins.calling import generators_restored
from walsbench.plugins.registry import SystemLike, registered
from walsbench.plugins.system import TIME_LIMIT
from walsbench.running.choices import Choices, choose
from walsbench.running.cluster import run_on_cluster
from walsbench.running.executing import Runs, run_apart, run_here
from walsbench.running.host import Host
from walsbench.running.job import Job
from walsbench.running.run import Run
from walsbench.running.saving import claim, default_folder, is_finished
from walsbench.running.supervisor import Worker, sayer
from walsbench.splits.folds import MOST_FOLDS, Splits
from walsbench.tasks.loading import DEFAULT_TASK, TaskLike, load_task

log = logging.getLogger("walsbench")


@generators_restored()
def run(
    systems: SystemLike | Iterable[SystemLike] = (),
    task: TaskLike = DEFAULT_TASK,
    out: PathLike | None = None,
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
    """Run systems (by default, all), and write their submissions.

    The arguments are those of `walsbench run`. A name or a file runs in a process of its own, and a
    class or an instance in this one. A system that fails does not stop the others, except with
    `debug`, which runs every system in this process and lets its exception through.

        score(run(["knn", MySystem], "demo", split="dev"))
    """
    if folds and (split or folds > MOST_FOLDS):
        raise UsageError(f"Give at most {MOST_FOLDS} folds, and no split with them.")
    if debug and (jobs > 1 or scheduler or time_limit):
        raise UsageError("--debug runs in this process: no --jobs, --scheduler or --time-limit.")
    if limit is not None and limit < 1:
        raise UsageError("--limit needs at least one cell.")
    sources = _sources(systems)
    if (scheduler or time_limit) and not all(isinstance(x, str) for x in sources):
        raise UsageError("A class or an instance runs in this process: no scheduler or time_limit.")
    open_host = partial(_host_for_loading, time_limit=time_limit, debug=debug)
    chosen, broken = choose(sources, Choices(preset, settings or {}, grid or {}), open_host)
    runs = [_logged(source, Run(source, "failed", None, cause)) for source, cause in broken.items()]

    loaded = load_task(task, split)
    splits = [x.blind() for x in (Splits(loaded).folds(folds) if folds else [loaded])]
    limits = [limit if limit and limit < x.asked.sum() else None for x in splits]
    folder = Path(out).expanduser() if out else default_folder(splits[0], seeds, limits[0])
    folder = resolved(folder) if ".." in folder.parts else folder  # `absent/../x` opens no file
    grid_of_jobs = itertools.product(zip(splits, limits, strict=True), range(seeds), chosen)
    waiting = []
    for (blind, its_limit), offset, system in grid_of_jobs:
        subfolders = [blind.split] * blind.split.startswith("fold")
        subfolders += [f"seed-{seed + offset}"] * (seeds > 1)
        job = Job(
            system=system,
            task=blind,
            task_source=loaded.name if isinstance(task, Task) else os.fspath(task),
            limit=its_limit,
            anonymised=anonymise,
            seed=seed + offset,
            folder=folder,
            subfolders=subfolders,
            time_limit=system.declaration.time_limit if time_limit is None else time_limit,
        )
        if settled := _settled(job, resume, force):
            runs.append(_logged(job.label, settled))
        else:
            waiting.append(job)
    for name in {
        x.declaration.name for x in chosen if resume and x.declaration.read_sha256 is None
    }:
        log.info("%s is not resumed, since it does not declare its `reads`.", name)

    with closing(_carried_out(waiting, jobs, scheduler, debug, loaded.caption)) as ended:
        runs += [_logged(job.label, _saved(job, result, force)) for job, result in ended]
    return [replace(result, task=loaded) for result in runs]


def _sources(systems: SystemLike | Iterable[SystemLike]) -> list[SystemLike]:
    """Each once, with paths as text. None at all means every registered one."""
    given = systems if isinstance(systems, Iterable) and not isinstance(systems, str) else [systems]
    spelt = (os.fspath(x) if isinstance(x, os.PathLike) else x for x in given)
    once = {x if isinstance(x, str) else id(x): x for x in spelt}
    return list(once.values() or registered())


@contextmanager
def _host_for_loading(
    source: SystemLike, time_limit: float | None, debug: bool
) -> Iterator[Host | Worker]:
    """Where to learn a system's settings. Only `debug` imports a `.py` file into this process."""
    if debug or not (isinstance(source, str) and source.endswith(".py")):
        yield Host(debug)
    else:
        seconds = TIME_LIMIT if time_limit is None else time_limit
        with progress_bar(f"Loading {source}"), Worker(sayer(source), seconds) as worker:
            yield worker


def _carried_out(
    jobs: Sequence[Job], processes: int, scheduler: str | None, debug: bool, caption: str
) -> Runs:
    here = [job for job in jobs if debug or not isinstance(job.system.source, str)]
    yield from run_here(here, debug)
    if not (apart := [job for job in jobs if job not in here]):
        return
    with progress_display() as display:
        bar = display.add_task(caption, total=len(apart))
        ended = (
            run_on_cluster(apart, scheduler) if scheduler else run_apart(apart, processes, display)
        )
        with closing(ended):
            for job, result in ended:
                yield job, result
                display.advance(bar)


def _settled(job: Job, resume: bool, force: bool) -> Run | None:
    """How a job ends without being run, if it does."""
    try:
        claim(job, force)
        job.path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        return job.failed(locate(str(error.strerror), error.filename))
    except WalsbenchError as error:
        return job.failed(error)
    return Run(job.name, "kept", job.path) if resume and is_finished(job) else None


def _saved(job: Job, result: Run, force: bool) -> Run:
    """Write all of a run's files in full before any replaces an earlier one."""
    if result.status == "done":
        try:
            claim(job, force).write(result.unsaved)
        except WalsbenchError as error:
            return job.failed(error)
        shutil.rmtree(job.checkpoints, ignore_errors=True)
    return replace(result, unsaved={})


def _logged(label: str, result: Run) -> Run:
    message = {
        "done": f"wrote {result.path} in {result.seconds:.1f} s",
        "kept": f"kept {result.path}",
    }.get(result.status, f"{result.status}: {result.cause}")
    log.log(logging.ERROR if result.status == "failed" else logging.INFO, "%s %s", label, message)
    return result
