"""Submissions read against a task, each with its name, track, answers and faults."""

import logging
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import PurePath

import numpy as np
from numpy.typing import NDArray

from walsbench.errors import InputError, WalsbenchError, locate
from walsbench.formats.files import decode, sha256
from walsbench.running.record import Record
from walsbench.scoring.marks import Marks
from walsbench.scoring.uploads import Submissions, find_uploads
from walsbench.tasks.model import Task
from walsbench.tasks.splits import Splits
from walsbench.tasks.submission import Fault, SubmissionReader

log = logging.getLogger("walsbench")
_TRACK = re.compile(r"(?<![a-z])(?:un)?constrained(?![a-z])")


@dataclass(frozen=True, eq=False)
class Entry:
    """One file. Files share a name only if they are the folds and seeds of one run."""

    name: str
    path: str
    task: Task
    """The split that the file answers."""
    answers: NDArray[np.int32]
    faults: list[Fault]
    record: Record | None
    declared_track: str | None

    @property
    def track(self) -> str:
        return self.declared_track or "constrained"

    @cached_property
    def marks(self) -> Marks:
        """A mark's `item` is the index of its language in `task`."""
        gold = require_gold(self.task)
        item, feature = np.divmod(np.flatnonzero(self.task.asked), gold.shape[1])
        return Marks(item, feature, self.answers, gold[item, feature])


@dataclass(frozen=True)
class Failure:
    """A file that cannot be scored. The cause starts with its path."""

    name: str
    path: str
    cause: str


def require_gold(task: Task) -> NDArray[np.int32]:
    if task.gold is None:
        raise WalsbenchError(
            f"{task.name} has no test_gold.csv, so nothing can be scored on its test set. "
            "`validate` needs no gold, and nor does `run --split dev`."
        )
    return task.gold


def read_entries(submissions: Submissions, task: Task) -> tuple[list[Entry], list[Failure]]:
    """Read every file. One whose record names a split of `task` is read against that split."""
    splits = Splits(task)

    @cache
    def reader(split: str) -> SubmissionReader:
        return SubmissionReader(splits.named(split))

    entries, failures = [], []
    for upload in find_uploads(submissions):
        try:
            path, data, record = upload.open()
            split = record.split if record and task.split == "test" else task.split
            if record and record.data_sha256 != reader(split).task.checksum:
                theirs = f"the {record.split} split of {record.task!r}"
                cause = f"its record names other data: {theirs} differs from this {task.name!r}"
                raise InputError(f"{cause}. Check --task and --split", path)
            answers, faults = reader(split).read(decode(data, path), path)
        except WalsbenchError as error:
            cause = (
                str(error) if isinstance(error, InputError) else locate(str(error), upload.label)
            )
            failures.append(Failure(upload.name, upload.label, cause))
            continue
        if record and record.submission_sha256 != sha256(data):
            faults.append(Fault("edited", None, "the file differs from the one that `run` wrote"))
        named = _TRACK.findall(f"{PurePath(path).name} {PurePath(upload.label).name}".lower())
        track = record.track if record else max(named, default=None)
        entries.append(Entry(upload.name, path, reader(split).task, answers, faults, record, track))
    return entries, failures


def warn_of_faults(entries: list[Entry], failures: list[Failure]) -> None:
    """Log each failure, and the first fault of each kind in each file."""
    for entry in entries:
        for kind in dict.fromkeys(fault.kind for fault in entry.faults):
            first, *rest = (fault for fault in entry.faults if fault.kind == kind)
            more = f" (and {len(rest):,} more: see `walsbench validate`)" if rest else ""
            log.warning("%s", locate(f"{kind}: {first.detail}{more}", entry.path, first.line))
    for failure in failures:
        log.error("%s", failure.cause)
