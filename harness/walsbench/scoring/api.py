"""`score` and `validate`: as plain rows for the command line, and as DataFrames."""

from __future__ import annotations

from typing import TYPE_CHECKING

from walsbench.errors import InputError
from walsbench.scoring.breakdowns import Row, breakdown, overall
from walsbench.scoring.entries import Entry, Failure, read_entries, warn_of_faults
from walsbench.scoring.uploads import Submissions
from walsbench.tasks.loading import TaskLike, load_task, with_areas

if TYPE_CHECKING:
    import pandas as pd

FAULT_COLUMNS = ("name", "file", "line", "kind", "detail")
_SCORES = ("macro", "micro", "correct", "cells", "missing")


def score(
    submissions: Submissions, task: TaskLike = "sigtyp2020", by: str | None = None
) -> pd.DataFrame:
    """Score files, folders or DataFrames: a row for each, or with `by` for each of its parts.

    One that cannot be scored has its cause in `error`. If none can, that cause is raised.
    """
    import pandas as pd

    entries, failures = read_entries(submissions, with_areas(load_task(task), by))
    if failures and not entries:
        raise InputError("\n".join(failure.cause for failure in failures))
    warn_of_faults(entries, failures)
    rows = score_rows(entries, failures, by)
    return pd.DataFrame(flattened(rows) if by else rows)


def validate(submissions: Submissions, task: TaskLike = "sigtyp2020") -> pd.DataFrame:
    """A row per fault, found without gold. The `kind` of one that prevents scoring is `error`."""
    import pandas as pd

    rows = fault_rows(*read_entries(submissions, load_task(task)))
    return pd.DataFrame(rows, columns=FAULT_COLUMNS).astype({"line": "Int64"})


def score_rows(entries: list[Entry], failures: list[Failure], by: str | None) -> list[Row]:
    rows = []
    for entry in entries:
        row = {"name": entry.name, **overall(entry), "track": entry.track, "file": entry.path}
        row |= {"task": entry.task.caption, "error": None}
        rows.append(row | {"breakdown": breakdown(entry, by)} if by else row)
    blank = dict.fromkeys((*_SCORES, "track"))
    return rows + [{"name": x.name, **blank, "file": x.path, "error": x.cause} for x in failures]


def flattened(rows: list[Row]) -> list[Row]:
    """A row per part of each file's breakdown, and one per file that failed."""
    return [
        {"name": row["name"], **part, "task": row.get("task")}
        for row in rows
        for part in row.get("breakdown", [{"error": row["error"]}])
    ]


def fault_rows(entries: list[Entry], failures: list[Failure]) -> list[Row]:
    rows = [(x.name, x.path, f.line, f.kind, f.detail) for x in entries for f in x.faults]
    rows += [(x.name, x.path, None, "error", x.cause) for x in failures]
    return [dict(zip(FAULT_COLUMNS, row, strict=True)) for row in rows]
