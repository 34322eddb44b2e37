"""A job's submission and record on disk."""

import shutil

import numpy as np

from walsbench.errors import InputError
from walsbench.formats.files import read_bytes, sha256, write_together
from walsbench.plugins.system import description_of, resources_of, track_of
from walsbench.running.plan import Job
from walsbench.running.process import Outcome
from walsbench.running.record import Record, is_unedited
from walsbench.tasks.model import UNKNOWN
from walsbench.tasks.writing import submission_text
from walsbench.version import __version__


def earlier_record(job: Job) -> Record | None:
    """The record of the run that the job would replace. Raises if its files are not ours to."""
    beside, record = job.path.with_suffix(".json"), None
    advice = "so it stays as it is. Move it, or choose another --out"
    if beside.exists():
        data = read_bytes(beside)
        if not ((record := Record.parse(data, beside)) and is_unedited(data, beside)):
            raise InputError(f"`run` did not write this, or it was edited since, {advice}", beside)
    if not job.path.exists():
        return None
    if not record:
        raise InputError(f"no record shows that `run` wrote this, {advice}", job.path)
    if record.submission_sha256 != sha256(read_bytes(job.path)):
        raise InputError(f"it was edited since `run` wrote it, {advice}", job.path)
    return record


def is_same_run(record: Record, job: Job) -> bool:
    same = all(getattr(record, name) == value for name, value in job.identity.items())
    return same and record.walsbench_version == __version__


def save(job: Job, outcome: Outcome) -> None:
    """Write both files in full before either replaces an earlier one."""
    values, system = np.full(job.task.known.shape, UNKNOWN, np.int32), job.contender.system
    values[job.task.asked] = np.maximum(outcome.answers, UNKNOWN)
    submission = submission_text(job.task, values).encode()
    record = Record(
        **job.identity,
        name=job.contender.name,
        description=description_of(system),
        track=track_of(system),
        resources=list(resources_of(system)),
        task=job.task.name,
        split=job.task.split,
        submission_sha256=sha256(submission),
        walsbench_version=__version__,
        seconds=round(outcome.seconds, 3),
        peak_memory_mb=round(outcome.peak_memory_mb, 1),
        command=job.command,
        notes=outcome.notes,
    )
    earlier_record(job)  # the files may have changed while the system ran
    write_together({job.path: submission, job.path.with_suffix(".json"): record.to_json().encode()})
    shutil.rmtree(job.checkpoints, ignore_errors=True)
