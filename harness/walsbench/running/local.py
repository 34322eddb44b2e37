"""Running a grid on this machine."""

import logging
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from rich.progress import Progress

from walsbench.running.plan import Job
from walsbench.running.process import Outcome, available_cores, execute

log = logging.getLogger("walsbench")


def run_locally(
    jobs: Sequence[Job], processes: int, display: Progress
) -> Generator[tuple[Job, Outcome], None, None]:
    """Each job's outcome as it ends. The processes share the cores between them."""
    processes = max(1, min(processes, len(jobs)))
    threads = max(1, available_cores() // processes)
    stop = threading.Event()

    def supervise(job: Job) -> Outcome:
        bar = display.add_task(job.label, total=None)
        try:
            return execute(
                job.order,
                job.time_limit,
                threads,
                cancelled=stop.is_set,
                progress=lambda done, total: display.update(bar, completed=done, total=total),
                say=lambda message: log.info("%s: %s", job.label, message),
            )
        finally:
            display.remove_task(bar)

    pool = ThreadPoolExecutor(processes)
    try:
        futures = {pool.submit(supervise, job): job for job in jobs}
        for future in as_completed(futures):
            yield futures[future], future.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
