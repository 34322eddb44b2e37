"""Running a grid on a Dask cluster. A job carries its task and files, so no disk is shared."""

import logging
import os
import tempfile
from collections.abc import Generator, Sequence
from dataclasses import replace
from pathlib import Path

from walsbench.errors import WalsbenchError
from walsbench.formats.files import read_bytes
from walsbench.plugins.code import code_files, setting_files
from walsbench.plugins.registry import is_file
from walsbench.running.plan import Job
from walsbench.running.process import Outcome, execute
from walsbench.running.worker import Order

log = logging.getLogger("walsbench")
PATIENCE = 10  # seconds to wait for the scheduler
Files = dict[str, tuple[bytes, int]]
"""Each file's bytes and mode, by its path in the folder that the worker makes for it."""


def run_on_cluster(jobs: Sequence[Job], address: str) -> Generator[tuple[Job, Outcome], None, None]:
    """Each job's outcome as it ends. Dask runs again what a lost worker had in hand."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise WalsbenchError("--scheduler needs Dask: install the `cluster` extra.") from None
    try:
        client = Client(address, timeout=PATIENCE)
    except (OSError, ValueError) as error:
        raise WalsbenchError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            log.info("Waiting for a worker to join %s", address)
        futures = {
            client.submit(_work, *_pack(job), job.time_limit, pure=False): job for job in jobs
        }
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome, said = future.result()
            except Exception as error:
                outcome, said = Outcome(error=f"the cluster could not run it: {error}"), []
            for message in said:
                log.info("%s: %s", futures[future].label, message)
            yield futures[future], outcome


def _pack(job: Job) -> tuple[Order, Files]:
    order, system, paths = job.order, job.contender.system, {}
    if is_file(order.source):
        code = code_files(system)
        root = os.path.commonpath([file.resolve().parent for file in code])
        paths = {Path("code", x.resolve().relative_to(root)).as_posix(): x for x in code}
        order = replace(order, source=next(iter(paths)))
    named = setting_files(system).items()
    paths |= {f"settings/{name}/{path.name}": path for name, path in named if path.is_file()}
    files = {name: (read_bytes(path), path.stat().st_mode) for name, path in paths.items()}
    return replace(order, checkpoints=None), files


def _work(order: Order, files: Files, time_limit: float | None) -> tuple[Outcome, list[str]]:
    """What a Dask thread does. It counts as one core, so the system gets one thread."""
    from distributed import get_worker

    worker, said = get_worker(), list[str]()
    state = worker.state.tasks[worker.get_current_task()]
    with tempfile.TemporaryDirectory(prefix="walsbench-") as folder:
        for name, (data, mode) in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            path.chmod(mode)
            if name == order.source:
                order = replace(order, source=str(path))
            elif name.startswith("settings/"):
                order = replace(order, settings=order.settings | {path.parent.name: str(path)})
        outcome = execute(
            order,
            time_limit,
            threads=1,
            cancelled=lambda: state.state == "cancelled",
            progress=lambda done, total: None,
            say=said.append,
        )
    return outcome, said
