"""Running jobs on this machine."""

import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from copy import deepcopy
from pathlib import Path

from rich.progress import Progress

from walsbench.plugins.files import forget_modules
from walsbench.plugins.registry import is_file
from walsbench.running.contenders import Contender
from walsbench.running.order import Failed, Outcome, outcome_of
from walsbench.running.plan import Job
from walsbench.running.process import Worker, available_cores, sayer
from walsbench.running.session import this_process
from walsbench.running.watching import fingerprint

Outcomes = Generator[tuple[Job, Outcome], None, None]
"""Each job's outcome, as it ends."""


def run_locally(jobs: Sequence[Job], processes: int, display: Progress) -> Outcomes:
    """The processes share the cores between them."""
    processes = max(1, min(processes, len(jobs)))
    threads = max(1, available_cores() // processes)
    stop = threading.Event()

    code = {contender: _code_now(contender) for contender in {job.contender for job in jobs}}

    def supervise(job: Job) -> Outcome:
        if _code_now(job.contender) != code[job.contender]:  # its record would be untrue
            return Failed("its code was edited while this job waited its turn")
        bar = display.add_task(job.label, total=None)
        try:
            with Worker(sayer(job.label), job.time_limit, threads, stop.is_set) as worker:
                worker.progress = lambda done, total: display.update(
                    bar, completed=done, total=total
                )
                return outcome_of(worker, job.order)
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


def run_in_this_process(jobs: Sequence[Job]) -> Outcomes:
    """For a debugger. A system's exception is raised as it is."""
    for job in jobs:
        forget_modules(_own_code(job.contender))
        with this_process(debug=True) as host:
            outcome = outcome_of(host, deepcopy(job.order))  # the system may write into its task
        yield job, outcome


def _own_code(contender: Contender) -> list[Path]:
    return contender.declaration.code_files if is_file(contender.source) else []


def _code_now(contender: Contender) -> list[str]:
    return list(map(fingerprint, _own_code(contender)))
