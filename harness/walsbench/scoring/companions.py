"""The files that belong to a submission beside them: its run record and its probabilities."""

from walsbench.errors import InputError
from walsbench.running.layout import PROBABILITIES_SUFFIX
from walsbench.running.record import FORMAT, Record
from walsbench.scoring.bystanders import SUFFIXES
from walsbench.scoring.files import File, stem

_MOST_BYTES, _MOST_LEVELS = 2**22, 20  # of a record, which is a stranger's JSON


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
