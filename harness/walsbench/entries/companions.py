"""The other files among submissions: their records and probabilities, documents and code."""

import re

from walsbench.core.errors import InputError
from walsbench.entries.files import File, stem
from walsbench.running.record import FORMAT, Record
from walsbench.submissions.probability_file import PROBABILITIES_SUFFIX
from walsbench.tasks.folder import FILES

SUFFIXES = (".tsv", ".tab", ".csv", ".txt", ".xlsx", ".jsonl", ".ndjson", ".gz", ".zip", "")
"""Those of a submission. Of two files with one stem, the earlier here goes by the stem."""
_DOCUMENT = re.compile(
    r"readme|licen[cs]e|notes|requirements|makefile|dockerfile|leaderboard|board|ranking|report",
    re.IGNORECASE,
)
_EXAMPLE = "example_submission.tsv"
_IN_THE_PACKAGE = (FILES["test"], "dev_blinded.csv", _EXAMPLE)
"""A team may fill these in, so they are the task's own only where they lie beside its data."""
_MOST_BYTES, _MOST_LEVELS = 2**22, 20  # of a record, which is a stranger's JSON


def looks_like(file: File) -> str | None:
    """What its name says that it is, if not a submission."""
    if _DOCUMENT.fullmatch(stem(file.name)):
        return "it is a document, not a submission"
    if file.name in _IN_THE_PACKAGE:
        return "it is one of the task's own files" if file.beside(FILES["train"]) else None
    if file.name in FILES.values():
        return "it is one of the task's own files"
    if file.suffix not in SUFFIXES:
        return f"it is a {file.suffix} file that does not read as a submission"
    return None


def must_stay_closed(file: File, in_team_folder: bool) -> bool:
    """Whether it is the gold or the example, which would be ranked if they were opened.

    A team may still give its own answers the gold's name.
    """
    if file.name == FILES["gold"]:
        return not in_team_folder or bool(file.beside(FILES["train"]))
    return file.name == _EXAMPLE


def companions(file: File) -> list[File]:
    """A zip has none, since its own lie inside it."""
    if file.obstacle or file.suffix == ".zip" or file.suffix not in SUFFIXES:
        return []
    return [x for x in (_record_file(file), probabilities_of(file)) if x]


def probabilities_of(file: File) -> File | None:
    return file.beside(stem(file.name) + PROBABILITIES_SUFFIX)


def record_of(file: File) -> Record | None:
    if file.suffix == ".json" and _is_record(file):
        raise InputError("a run record is no submission: name the .tsv beside it", file.location)
    if not (beside := _record_file(file)):
        return None
    data = beside.read()
    try:
        if len(data) <= _MOST_BYTES:
            record = Record.parse(data, beside.location)
            if not (record and _is_too_deep([record.settings, record.resources])):
                return record
    except RecursionError:
        pass
    raise InputError("it is too large or too deeply nested for a run record", beside.location)


def _record_file(file: File) -> File | None:
    beside = None if file.suffix in (".json", ".zip") else file.beside(f"{stem(file.name)}.json")
    return beside if beside and _is_record(beside) else None


def _is_record(file: File) -> bool:
    """Whether it means to be one. A damaged record fails its file, and other JSON does not."""
    try:
        return FORMAT.encode() in file.read().replace(b"\0", b"")
    except InputError:
        return False


def _is_too_deep(level: list[object]) -> bool:
    for _ in range(_MOST_LEVELS):
        nests = (
            x.values() if isinstance(x, dict) else x for x in level if isinstance(x, dict | list)
        )
        level = [item for nest in nests for item in nest]
    return bool(level)
