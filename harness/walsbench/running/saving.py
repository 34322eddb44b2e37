"""A run's submission, probabilities and record on disk. The record vouches for the other two."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from walsbench.core.errors import InputError
from walsbench.core.prediction import Prediction
from walsbench.core.task import UNKNOWN, Task
from walsbench.files.disk import file_sha256, read_bytes, resolved, sha256
from walsbench.files.outputs import Outputs
from walsbench.files.sigtyp_tasks import submission_text
from walsbench.plugins.system import track_of
from walsbench.running.job import Job
from walsbench.running.record import Record, is_unedited
from walsbench.submissions.probability_file import PROBABILITIES_SUFFIX, probabilities_file
from walsbench.tasks.folder import FILES


def run_files(
    job: Job, task: Task, prediction: Prediction, facts: Mapping[str, Any]
) -> dict[Path, bytes | None]:
    """The contents of a finished job's files. `None` removes an earlier run's probabilities."""
    submission = submission_text(task, np.maximum(prediction.values, UNKNOWN)).encode()
    probabilities = probabilities_file(task, prediction)
    declaration = job.system.declaration
    record = Record(
        **job.identity,
        **facts,
        name=job.name,
        description=declaration.description,
        track=track_of(declaration.resources),
        resources=declaration.resources,
        task=task.name,
        split=task.split,
        submission_sha256=sha256(submission),
        probabilities_sha256=sha256(probabilities) if probabilities else None,
        command=job.command,
    )
    return dict(zip(_paths(job), (submission, probabilities, record.to_json()), strict=True))


def claim(job: Job, force: bool) -> Outputs:
    """Raise unless the job's files may be written."""
    declaration, earlier = job.system.declaration, _earlier_record(job)
    if earlier and earlier.data_sha256 != job.task.checksum and not force:
        cause = f"it answers other data, the {earlier.split} split of {earlier.task!r}"
        raise InputError(f"{cause}. Choose another --out, or replace it with --force", job.path)

    def is_ours(target: Path) -> bool:
        if (record := _earlier_record(job)) is None:
            return False
        checksums = (record.submission_sha256, record.probabilities_sha256)
        return target == resolved(_paths(job)[-1]) or file_sha256(target) in checksums

    inputs = [
        *(Path(job.task_source, name) for name in FILES.values()),
        *declaration.code_files,
        *declaration.setting_files.values(),
        *declaration.read_files,
    ]
    outputs = Outputs(inputs, force)
    outputs.claim("run", *reversed(_paths(job)), ours=is_ours)
    return outputs


def is_finished(job: Job) -> bool:
    """Whether the files are those of this very run, whole, from inputs known to be unchanged."""
    record = _earlier_record(job)
    if record is None or record.files is None:
        return False
    checksums = (record.submission_sha256, record.probabilities_sha256)
    found = tuple(file_sha256(x) if x.is_file() else None for x in _paths(job)[:2])
    return found == checksums and all(getattr(record, x) == y for x, y in job.identity.items())


def default_folder(task: Task, seeds: int = 1, limit: int | None = None) -> Path:
    """Each kind of grid has its own, so that a folder is always one leaderboard.

    Where another task of the same name has taken the folder, this one's has its checksum too.
    """
    kind = {"test": [], "dev": ["dev"]}.get(task.split, ["folds"]) + ["seeds"] * (seeds > 1)
    kind += [f"limit-{limit}"] if limit else []
    usual = Path("submissions", "-".join([task.name, *kind]))
    own = usual.with_name("-".join([task.name, task.checksum[:6], *kind]))
    records = filter(None, map(_unedited_record, usual.rglob("*.json")))
    first = next((x for x in records if x.split == task.split), None)
    return own if own.is_dir() or (first and first.data_sha256 != task.checksum) else usual


def _paths(job: Job) -> tuple[Path, Path, Path]:
    return job.path, job.path.with_suffix(PROBABILITIES_SUFFIX), job.path.with_suffix(".json")


def _earlier_record(job: Job) -> Record | None:
    return _unedited_record(_paths(job)[-1])


def _unedited_record(path: Path) -> Record | None:
    with suppress(InputError):
        if (record := Record.parse(data := read_bytes(path), path)) and is_unedited(data):
            return record
    return None
