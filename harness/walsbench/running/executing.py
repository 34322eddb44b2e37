"""Carrying jobs out on this machine, each in a process of its own or in this one."""

import json
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from walsbench.core.errors import WalsbenchError
from walsbench.core.prediction import Prediction
from walsbench.core.task import Task
from walsbench.files.fingerprint import fingerprint
from walsbench.plugins.calling import calling, predict
from walsbench.plugins.context import say_on_stderr
from walsbench.plugins.registry import is_file
from walsbench.running.anonymising import anonymise
from walsbench.running.choices import Chosen
from walsbench.running.host import Host
from walsbench.running.job import Job
from walsbench.running.run import Run
from walsbench.running.saving import run_files
from walsbench.running.supervisor import Worker, available_cores, configure_on, sayer
from walsbench.splits.schemes import sample_asked

if TYPE_CHECKING:
    from rich.progress import Progress

Runs = Generator[tuple[Job, Run], None, None]
"""Each job with its run, as it ends."""

_TOLERANCE = 0.5  # below it, the scorer reports missing and unseen values as it does in any file


def run_apart(jobs: Sequence[Job], processes: int, display: "Progress") -> Runs:
    """The processes share the cores between them."""
    processes = max(1, min(processes, len(jobs)))
    threads = max(1, available_cores() // processes)
    stop, code = threading.Event(), {id(job.system): _code_now(job) for job in jobs}

    def supervise(job: Job) -> Run:
        if _code_now(job) != code[id(job.system)]:  # its record would be untrue
            return job.failed("its code was edited while this job waited its turn")
        bar = display.add_task(job.label, total=None)
        try:
            with Worker(sayer(job.label), job.time_limit, threads, stop.is_set) as worker:
                worker.progress = lambda done, total: display.update(
                    bar, completed=done, total=total
                )
                return carry_out(job, worker, job.system, job.checkpoints)
        finally:
            display.remove_task(bar)

    pool = ThreadPoolExecutor(processes)
    try:
        futures = {pool.submit(supervise, job): job for job in jobs}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def run_here(jobs: Sequence[Job], debug: bool) -> Runs:
    """For a debugger, and for systems that exist only in this process."""
    for job in jobs:
        yield job, carry_out(job, Host(debug), job.system, job.checkpoints)


def carry_out(job: Job, host: Host | Worker, system: Chosen, checkpoints: Path | None) -> Run:
    """The run, with the contents of its files. `system` is the job's, as the host can find it."""
    task = sample_asked(job.task, job.limit) if job.limit else job.task
    shown, rows = anonymise(task, job.seed) if job.anonymised else (task, None)
    shown = shown.blind()  # a copy, since the system may write into it
    try:
        host.call(Host.find, system.source, job.seed, shown)
        configure_on(host, system.declaration.preset, system.settings)
        prediction, facts = host.call(_predict, shown, job.seed, checkpoints)
    except WalsbenchError as error:
        return job.failed(error)
    if rows is not None:
        order, shares = np.argsort(rows), prediction.probabilities
        prediction = Prediction(prediction.values[order], None if shares is None else shares[order])
    facts["peak_memory_mb"] = round(host.peak_memory() / 2**20, 1)
    files = run_files(job, task, prediction, facts)
    return Run(job.name, "done", job.path, seconds=facts["seconds"], unsaved=files)


def _predict(
    host: Host, task: Task, seed: int, checkpoints: Path | None
) -> tuple[Prediction, dict[str, Any]]:
    """Where the system's code runs: its answers, and the record's fields on how it came by them."""
    aids: dict[str, Any] = {
        "progress": host.progress,
        "say": say_on_stderr,
        "checkpoints": checkpoints,
    }
    with calling(host.system, task, seed, **aids) as context:
        prediction = predict(host.system, task, context, _TOLERANCE)
    notes, calls = json.dumps(context.notes, default=_plain), context.calls
    return Prediction(prediction.values, prediction.probabilities), {
        "seconds": round(time.perf_counter() - host.start, 3),
        "notes": json.loads(notes, parse_constant=lambda _: None),
        "calls": len(calls) or None,
        "input_tokens": sum(call.input_tokens for call in calls) or None,
        "output_tokens": sum(call.output_tokens for call in calls) or None,
    }


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def _code_now(job: Job) -> str:
    source, _, declaration = job.system
    return fingerprint(
        [*declaration.code_files, *declaration.read_files] if is_file(source) else []
    )
