"""Running jobs on this machine."""

import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from copy import deepcopy

from rich.progress import Progress

from walsbench.running.order import Outcome, outcome_of
from walsbench.running.plan import Job
from walsbench.running.process import Worker, available_cores, sayer
from walsbench.running.session import this_process

Outcomes = Generator[tuple[Job, Outcome], None, None]
"""Each job's outcome, as it ends."""


def run_locally(jobs: Sequence[Job], processes: int, display: Progress) -> Outcomes:
    """The processes share the cores between them."""
    processes = max(1, min(processes, len(jobs)))
    threads = max(1, available_cores() // processes)
    stop = threading.Event()

    def supervise(job: Job) -> Outcome:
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
        with this_process(debug=True) as host:
            outcome = outcome_of(host, deepcopy(job.order))  # the system may write into its task
        yield job, outcome
