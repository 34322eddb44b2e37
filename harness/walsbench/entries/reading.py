"""Reading each entry against its task, or against the split or sample that its record names."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import cache

from walsbench.core.errors import InputError, UsageError
from walsbench.core.prediction import Prediction
from walsbench.core.progress import progress_bar
from walsbench.core.task import Task
from walsbench.entries.entry import Entry, first_of_each_kind, having
from walsbench.entries.finding import Submissions, as_list, find_entries
from walsbench.files.disk import sha256
from walsbench.files.rows import gunzipped
from walsbench.metrics.marking import mark
from walsbench.migrations.runs import without_secret
from walsbench.running.run import Run
from walsbench.splits.folds import Splits
from walsbench.splits.schemes import sample_asked
from walsbench.submissions.probability_file import read_probabilities
from walsbench.submissions.reading import Fault, SubmissionReader
from walsbench.tasks.loading import DEFAULT_TASK, TaskLike, load_task, named_task

_FEW_FILES = 10  # are read in less time than a progress bar takes to start


def manifest_of(
    submissions: Submissions, task: TaskLike | None, split: str | None = None
) -> tuple[list[Entry], Task]:
    """The entries, not yet read, and their task. By default, that is the one that they all name."""
    given = submissions if isinstance(submissions, Mapping) else as_list(submissions)
    loaded = _task_of_objects(as_list(given)) if task is None else load_task(task)
    entries = find_entries(given, loaded)
    if loaded is None:
        names = {x.record and x.record.task for x in entries if not x.looks_like}
        loaded = named_task(names.pop() or "") if len(names) == 1 else None
    return entries, load_task(loaded or DEFAULT_TASK, split)


def read_entries(entries: Sequence[Entry], task: Task, all_faults: bool = True) -> None:
    """Fill in the answers and the faults. Whatever one file does, the others are read."""
    splits = Splits(task)
    split_named = cache(splits.named)

    @cache
    def reader_for(split: str, limit: int | None) -> SubmissionReader:
        whole = split_named(split)
        return SubmissionReader(whole if limit is None else sample_asked(whole, limit))

    is_quick = len(entries) < _FEW_FILES
    with nullcontext(lambda *_: None) if is_quick else progress_bar("Reading") as report:
        for done, entry in enumerate(having(entries, "ranked")):
            report(done, len(entries))
            record = entry.record
            split = record.split if record and task.split == "test" else task.split
            try:
                _refuse_other_data(entry, split_named(split))
                _read(entry, reader_for(split, record.limit if record else None))
            except Exception as error:
                entry.refuse(error)
            entry.faults = entry.faults if all_faults else first_of_each_kind(entry.faults)


def _task_of_objects(items: Sequence[object]) -> Task | None:
    """The task of the first run or prediction. A blind one is loaded again by its name."""
    for item in items:
        if isinstance(item, Run | Prediction) and (task := item.task):
            if isinstance(item, Run) or task.gold is not None:
                return task
            named = named_task(task.name)
            if named is None or (named := load_task(named, task.split)).checksum != task.checksum:
                raise UsageError("This prediction's task has no gold. Give the one that has.")
            return named
    return None


def _refuse_other_data(entry: Entry, task: Task) -> None:
    if (record := entry.record) and record.data_sha256 != task.checksum:
        theirs = f"the {record.split} split of {record.task!r}"
        cause = f"its record names other data: {theirs} differs from this {task.name!r}"
        raise InputError(f"{cause}. Check --task and --split", entry.location)


def _read(entry: Entry, reader: SubmissionReader) -> None:
    record, data = (
        entry.record,
        gunzipped(entry.file.read(), entry.location, "bytes in a submission"),
    )
    answers, faults, probabilities = reader.parse(data, entry.location)
    if is_edited := bool(record and record.submission_sha256 != sha256(data)):
        faults.append(Fault("edited", None, "the file differs from the one that `run` wrote"))
    if (beside := entry.probabilities) and not probabilities:
        try:
            data, name = beside.read(), without_secret(beside.name)
            if record and (is_edited or record.probabilities_sha256 != sha256(data)):
                raise InputError("it is not the file that `run` wrote with these answers", name)
            probabilities = read_probabilities(data, name, reader)
        except InputError as error:
            faults.append(Fault("unused probabilities", None, str(error)))
    entry.task, entry.answers, entry.faults = reader.task, answers, faults
    if probabilities and reader.task.gold is not None:
        entry.marks = mark(reader.task, answers, probabilities)
