"""Running a grid on a Dask cluster. A job carries its task and files, so no disk is shared."""

import logging
import os
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from walsbench.core.errors import WalsbenchError
from walsbench.files.disk import read_bytes, resolved
from walsbench.plugins.crashes import describe_crash
from walsbench.plugins.registry import is_file
from walsbench.running.choices import Chosen
from walsbench.running.executing import Runs, carry_out
from walsbench.running.job import Job
from walsbench.running.run import Run
from walsbench.running.supervisor import Worker, sayer

log = logging.getLogger("walsbench")
PATIENCE = 10  # seconds to wait for the scheduler
Files = dict[str, tuple[bytes, int]]
"""Each file's bytes and mode, by its path in the folder that the worker makes for it."""


def run_on_cluster(jobs: Sequence[Job], address: str) -> Runs:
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
        futures, packs = {}, dict[int, tuple[Chosen, Files]]()
        for job in jobs:
            try:
                if id(job.system) not in packs:
                    packs[id(job.system)] = _pack(job.system)
            except WalsbenchError as error:
                yield job, job.failed(error)
                continue
            futures[client.submit(partial(_work, job, *packs[id(job.system)]), pure=False)] = job
        for future in as_completed(futures, loop=client.loop):
            job = futures[future]
            try:
                run, said = future.result()
            except Exception as error:
                run, said = job.failed(f"the cluster could not run it: {describe_crash(error)}"), []
            for line in said:
                sayer(job.label)(line)
            yield job, run


def _pack(system: Chosen) -> tuple[Chosen, Files]:
    """The system as a worker is to find it, and the files that it needs."""
    declaration, paths = system.declaration, {}
    if is_file(system.source):
        own = [*declaration.code_files, *filter(Path.is_file, declaration.read_files)]
        own = list(map(resolved, own))
        root = os.path.commonpath([file.parent for file in own])
        paths = {Path("code", file.relative_to(root)).as_posix(): file for file in own}
        system = system._replace(source=next(iter(paths)))
    named = declaration.setting_files.items()
    paths |= {f"settings/{name}/{path.name}": path for name, path in named if path.is_file()}
    return system, {name: (read_bytes(path), path.stat().st_mode) for name, path in paths.items()}


def _work(job: Job, system: Chosen, files: Files) -> tuple[Run, list[str]]:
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
            if name == system.source:
                system = system._replace(source=str(path))
            elif name.startswith("settings/"):
                system = system._replace(settings=system.settings | {path.parent.name: str(path)})
        with Worker(said.append, job.time_limit, 1, lambda: state.state == "cancelled") as worker:
            run = carry_out(job, worker, system, checkpoints=None)
    return run, said
