"""Running a grid on a Dask cluster. A job carries its task and files, so no disk is shared."""

import logging
import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from walsbench.errors import WalsbenchError
from walsbench.formats.files import read_bytes
from walsbench.plugins.registry import is_file
from walsbench.plugins.secrets import hide
from walsbench.running.contenders import Contender
from walsbench.running.local import Outcomes
from walsbench.running.order import Failed, Order, Outcome, outcome_of
from walsbench.running.plan import Job
from walsbench.running.process import Worker

log = logging.getLogger("walsbench")
PATIENCE = 10  # seconds to wait for the scheduler
Files = dict[str, tuple[bytes, int]]
"""Each file's bytes and mode, by its path in the folder that the worker makes for it."""


def run_on_cluster(jobs: Sequence[Job], address: str) -> Outcomes:
    """Dask runs again what a lost worker had in hand."""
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
        futures, pack = {}, cache(_pack)
        for job in jobs:
            try:
                source, files = pack(job.contender)
            except WalsbenchError as error:
                yield job, Failed(str(error))
                continue
            order = replace(job.order, source=source, checkpoints=None)
            futures[client.submit(_work, order, files, job.time_limit, pure=False)] = job
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome, said = future.result()
            except Exception as error:
                outcome, said = Failed(hide(f"the cluster could not run it: {error}")), []
            for message in said:
                log.info("%s: %s", futures[future].label, hide(message))
            yield futures[future], outcome


def _pack(contender: Contender) -> tuple[str, Files]:
    """What a worker is to call the system, and the files that it needs."""
    source, declaration, paths = contender.source, contender.declaration, {}
    if is_file(source):
        own = [*declaration.code_files, *filter(Path.is_file, contender.files)]
        root = os.path.commonpath([file.parent for file in own])
        paths = {Path("code", file.relative_to(root)).as_posix(): file for file in own}
        source = next(iter(paths))
    named = declaration.setting_files.items()
    paths |= {f"settings/{name}/{path.name}": path for name, path in named if path.is_file()}
    return source, {name: (read_bytes(path), path.stat().st_mode) for name, path in paths.items()}


def _work(order: Order, files: Files, time_limit: float | None) -> tuple[Outcome, list[str]]:
    """What a Dask thread does. It counts as one core, so the system gets one thread."""
    from distributed import get_worker

    dask_worker, said = get_worker(), list[str]()
    state = dask_worker.state.tasks[dask_worker.get_current_task()]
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
        with Worker(said.append, time_limit, 1, lambda: state.state == "cancelled") as worker:
            outcome = outcome_of(worker, order)
    return outcome, said
