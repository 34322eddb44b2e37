"""The files that lie among submissions without being any: documents, code and the task's own."""

import re

from walsbench.scoring.files import File, stem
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


def doubt_of(file: File) -> str | None:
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
    """Of a doubtful file: the gold and the example would be ranked if they were opened.

    A team may still give its own answers the gold's name.
    """
    if file.name == FILES["gold"]:
        return not in_team_folder or bool(file.beside(FILES["train"]))
    return file.name == _EXAMPLE
