"""Uploads read against a task, each with its answers, probabilities and faults."""

import logging
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from walsbench.errors import InputError, WalsbenchError, locate
from walsbench.formats.distributions import Distributions
from walsbench.formats.files import sha256
from walsbench.formats.rows import gunzipped
from walsbench.plugins.secrets import hide_in_name
from walsbench.progress import Report, progress_bar
from walsbench.running.record import Record
from walsbench.scoring.files import File
from walsbench.scoring.marks import Marks
from walsbench.scoring.stored import ProbabilityReader
from walsbench.scoring.tracks import TRACKS, named_track
from walsbench.scoring.upload import Upload
from walsbench.scoring.uploads import Submissions, find_uploads
from walsbench.tasks.model import UNKNOWN, Task
from walsbench.tasks.splits import Splits
from walsbench.tasks.submission import Fault, SubmissionReader

log = logging.getLogger("walsbench")
_Readers = tuple[SubmissionReader, ProbabilityReader]
_FEW_FILES = 10  # are read in less time than a progress bar takes to start


@dataclass(frozen=True, eq=False)
class Entry:
    """One file that can be scored."""

    upload: Upload
    task: Task
    """The split that the file answers, or the sample of it if the run had a limit."""
    answers: NDArray[np.int32]
    """For every asked cell, scored or not."""
    faults: list[Fault]
    with_probabilities: Marks | None = None
    """Its marks, if it has distributions. Those themselves are too large to keep for a board."""

    @property
    def name(self) -> str:
        return self.upload.name

    @property
    def limit(self) -> int | None:
        """The size of the sample that it answers, if that is not the whole split."""
        record = self.upload.record
        return record.limit if record and record.limit == len(self.answers) else None

    @property
    def caption(self) -> str:
        return caption(self.task, self.limit)

    @property
    def missing(self) -> int:
        return int((self.answers == UNKNOWN).sum())

    @property
    def declared_track(self) -> str | None:
        """The organiser's word. Failing that, any sign of outside resources counts."""
        upload, record = self.upload, self.upload.record
        signs = [named_track(x) for x in upload.file.parts]
        if record:
            signs.append("unconstrained" if record.resources else record.track)
        return upload.listing.track or max(filter(None, signs), key=TRACKS.index, default=None)

    @property
    def track(self) -> str:
        return self.declared_track or "constrained"

    @cached_property
    def marks(self) -> Marks:
        if self.with_probabilities is not None:
            return self.with_probabilities
        return mark(self.task, self.answers)


@dataclass(frozen=True)
class Failure:
    """A file that is not scored. The cause starts with its location."""

    upload: Upload
    cause: str

    @classmethod
    def of(cls, upload: Upload, cause: str) -> "Failure":
        return cls(upload, locate(cause, upload.location))


@dataclass
class Intake:
    """What became of each upload."""

    entries: list[Entry] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    passed_over: list[Failure] = field(default_factory=list)

    def refuse_if_empty(self) -> None:
        if not self.entries:
            causes = [x.cause for x in self.failures or self.passed_over]
            raise InputError("\n".join(causes) or "There is no submission there.")

    def warn(self) -> None:
        """Log the first fault of each kind in each file, and each file that is not scored."""
        for entry in self.entries:
            for fault in first_of_each_kind(entry.faults):
                message = f"{fault.kind}: {fault.detail}"
                log.warning("%s", locate(message, entry.upload.location, fault.line))
        for failure in self.passed_over:
            log.info("Passed over %s", failure.cause)
        for failure in self.failures:
            log.error("%s", failure.cause)


class EntryReader:
    """Reads uploads against a task, or against the split or sample of it that a record names."""

    def __init__(self, task: Task) -> None:
        self.task, self._splits = task, Splits(task)
        self._tasks: dict[str, Task] = {}
        self._readers: dict[tuple[str, int | None], _Readers] = {}

    def claimed_split(self, upload: Upload) -> str:
        return upload.record.split if upload.record else self.task.split

    def read_into(
        self,
        intake: Intake,
        uploads: list[Upload],
        report: Report,
        all_faults: bool = True,
    ) -> None:
        for done, upload in enumerate(uploads):
            report(done, len(uploads))
            if upload.file.obstacle:
                intake.passed_over.append(Failure.of(upload, upload.file.obstacle))
                continue
            try:
                entry = self._read(upload)
            except Exception as error:  # whatever a stranger's file does, the others are read
                if upload.doubt:
                    intake.passed_over.append(Failure.of(upload, upload.doubt))
                else:
                    intake.failures.append(Failure(upload, _cause(error, upload)))
            else:
                faults = entry.faults if all_faults else first_of_each_kind(entry.faults)
                intake.entries.append(replace(entry, faults=faults))

    def _read(self, upload: Upload) -> Entry:
        if upload.error:
            raise InputError(upload.error)
        (reader, of_probabilities), record = self._readers_for(upload), upload.record
        data = gunzipped(upload.file.read(), upload.location, "bytes in a submission")
        answers, faults, distributions = reader.parse(data, upload.location)
        is_edited = bool(record and record.submission_sha256 != sha256(data))
        if is_edited:
            faults.append(Fault("edited", None, "the file differs from the one that `run` wrote"))
        if upload.probabilities and not distributions:
            try:
                distributions = _read_beside(
                    upload.probabilities, record, of_probabilities, is_edited
                )
            except InputError as error:
                faults.append(Fault("unused probabilities", None, hide_in_name(str(error))))
        task = reader.task
        is_marked = distributions and task.gold is not None
        marks = mark(task, answers, distributions) if is_marked else None
        return Entry(upload, task, answers, faults, marks)

    def _readers_for(self, upload: Upload) -> _Readers:
        record, task = upload.record, self.task
        split = self.claimed_split(upload) if task.split == "test" else task.split
        if split not in self._tasks:
            self._tasks[split] = self._splits.named(split)
        task = self._tasks[split]
        if record and record.data_sha256 != task.checksum:
            theirs = f"the {record.split} split of {record.task!r}"
            cause = f"its record names other data: {theirs} differs from this {task.name!r}"
            raise InputError(f"{cause}. Check --task and --split", upload.location)
        limit = record.limit if record else None
        if (split, limit) not in self._readers:
            if limit is not None:
                from walsbench.tasks.schemes import sample_asked

                task = sample_asked(task, limit)
            reader = SubmissionReader(task)
            self._readers[split, limit] = reader, ProbabilityReader(reader)
        return self._readers[split, limit]


def read_entries(submissions: Submissions, task: Task) -> Intake:
    intake, uploads = Intake(), find_uploads(submissions)
    is_quick = len(uploads) < _FEW_FILES
    with nullcontext(lambda *_: None) if is_quick else progress_bar("Reading") as report:
        EntryReader(task).read_into(intake, uploads, report)
    if not (intake.entries or intake.failures):
        intake.refuse_if_empty()
    return intake


def require_gold(task: Task) -> NDArray[np.int32]:
    if task.gold is None:
        raise WalsbenchError(
            f"{task.name} has no test_gold.csv, so nothing can be scored on its test set. "
            "`validate` needs no gold, and nor does `run --split dev`."
        )
    return task.gold


def mark(
    task: Task, answers: NDArray[np.int32], distributions: Distributions | None = None
) -> Marks:
    """The marks of the scored cells. An `item` is the index of its language in `task`."""
    item, feature = np.divmod(np.flatnonzero(task.asked), len(task.features))
    marks = Marks(item, feature, answers, require_gold(task)[item, feature])
    if distributions:
        cell, value, probability = distributions
        bare = np.flatnonzero((np.bincount(cell, minlength=len(marks)) == 0) & (answers != UNKNOWN))
        marks = marks.with_probabilities(  # an answer without a distribution is taken as certain
            np.concatenate([cell, bare]),
            np.concatenate([value, answers[bare]]),
            np.concatenate([probability, np.ones(len(bare))]),
        )
    return marks[task.scored[item, feature]] if task.live else marks


def caption(task: Task, limit: int | None) -> str:
    return task.caption + (f", a sample of {limit:,} cells" if limit else "")


def first_of_each_kind(faults: Iterable[Fault]) -> list[Fault]:
    kinds: dict[str, list[Fault]] = {}
    for fault in faults:
        kinds.setdefault(fault.kind, []).append(fault)
    more = "{} (and {:,} more: see `walsbench validate`)"
    return [
        replace(first, detail=more.format(first.detail, len(rest))) if rest else first
        for first, *rest in kinds.values()
    ]


def _cause(error: Exception, upload: Upload) -> str:
    if isinstance(error, InputError):
        return hide_in_name(str(error))
    cause = str(error) if isinstance(error, WalsbenchError) else f"it cannot be read ({error!r})"
    return locate(cause, upload.location)


def _read_beside(
    file: File, record: Record | None, reader: ProbabilityReader, is_edited: bool
) -> Distributions:
    data = file.read()
    if record and (is_edited or record.probabilities_sha256 != sha256(data)):
        raise InputError("it is not the file that `run` wrote with these answers", file.name)
    return reader.parse(data, file.name)
