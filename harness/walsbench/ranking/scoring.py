"""`score` and `validate`: as plain rows for the command line, and as DataFrames."""

from __future__ import annotations

from typing import TYPE_CHECKING

from walsbench.core.task import Task
from walsbench.entries.entry import Entry, having, refuse_if_none_is_scored, warn
from walsbench.entries.finding import Submissions
from walsbench.entries.reading import manifest_of, read_entries
from walsbench.ranking.breakdowns import SCORES, Row, breakdown, overall
from walsbench.tasks.loading import TaskLike, with_areas

if TYPE_CHECKING:
    import pandas as pd

FAULT_COLUMNS = ("name", "file", "line", "kind", "detail")


def score(
    submissions: Submissions, task: TaskLike | None = None, by: str | None = None
) -> pd.DataFrame:
    """Score files, folders, DataFrames, predictions or runs: a row each, or `by` their parts.

    The task is by default the one that they name, and else `sigtyp2020`. One that cannot be scored
    has its cause in `error`. If none can, that cause is raised.
    """
    import pandas as pd

    entries, _ = read_submissions(submissions, task, by=by)
    refuse_if_none_is_scored(entries)
    warn(entries)
    rows = score_rows(entries, by)
    return pd.DataFrame(flattened(rows) if by else rows)


def validate(submissions: Submissions, task: TaskLike | None = None) -> pd.DataFrame:
    """A row per fault, found without gold. The `kind` of one that prevents scoring is `error`."""
    import pandas as pd

    rows = fault_rows(read_submissions(submissions, task)[0])
    return pd.DataFrame(rows, columns=FAULT_COLUMNS).astype({"line": "Int64"})


def read_submissions(
    submissions: Submissions, task: TaskLike | None, split: str | None = None, by: str | None = None
) -> tuple[list[Entry], Task]:
    """Each file read, and the task with what that breakdown needs."""
    entries, loaded = manifest_of(submissions, task, split)
    read_entries(entries, loaded := with_areas(loaded, by))
    if not having(entries, "failed"):
        refuse_if_none_is_scored(entries)
    return entries, loaded


def score_rows(entries: list[Entry], by: str | None) -> list[Row]:
    rows = []
    for entry in having(entries, "ranked"):
        row = {"name": entry.name, **overall(entry), "track": entry.track}
        row |= {"file": entry.location, "task": entry.caption, "error": None}
        rows.append(row | {"breakdown": breakdown(entry, by)} if by else row)
    blank = dict.fromkeys((*SCORES, "track"))
    return rows + [
        {"name": x.name, **blank, "file": x.location, "error": x.reason}
        for x in having(entries, "failed")
    ]


def flattened(rows: list[Row]) -> list[Row]:
    """A row per part of each file's breakdown, and one per file that failed."""
    return [
        {"name": row["name"], **part, "task": row.get("task")}
        for row in rows
        for part in row.get("breakdown", [{"error": row["error"]}])
    ]


def fault_rows(entries: list[Entry]) -> list[Row]:
    found = [(x, fault.line, fault.kind, fault.detail) for x in entries for fault in x.faults]
    found += [(x, None, "error", x.reason) for x in having(entries, "failed")]
    found += [(x, None, "passed over", x.reason) for x in having(entries, "passed over")]
    rows = ((entry.name, entry.location, *fault) for entry, *fault in found)
    return [dict(zip(FAULT_COLUMNS, row, strict=True)) for row in rows]
