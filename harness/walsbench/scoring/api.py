"""`score` and `validate`: as plain rows for the command line, and as DataFrames."""

from __future__ import annotations

from typing import TYPE_CHECKING

from walsbench.scoring.breakdowns import SCORES, Row, breakdown, overall
from walsbench.scoring.entries import Intake, read_entries
from walsbench.scoring.uploads import Submissions
from walsbench.sources.loading import TaskLike, load_task, with_areas

if TYPE_CHECKING:
    import pandas as pd

FAULT_COLUMNS = ("name", "file", "line", "kind", "detail")


def score(
    submissions: Submissions, task: TaskLike = "sigtyp2020", by: str | None = None
) -> pd.DataFrame:
    """Score files, folders or DataFrames: a row for each, or with `by` for each of its parts.

    One that cannot be scored has its cause in `error`. If none can, that cause is raised.
    """
    import pandas as pd

    intake = read_entries(submissions, with_areas(load_task(task), by))
    intake.refuse_if_empty()
    intake.warn()
    rows = score_rows(intake, by)
    return pd.DataFrame(flattened(rows) if by else rows)


def validate(submissions: Submissions, task: TaskLike = "sigtyp2020") -> pd.DataFrame:
    """A row per fault, found without gold. The `kind` of one that prevents scoring is `error`."""
    import pandas as pd

    rows = fault_rows(read_entries(submissions, load_task(task)))
    return pd.DataFrame(rows, columns=FAULT_COLUMNS).astype({"line": "Int64"})


def score_rows(intake: Intake, by: str | None) -> list[Row]:
    rows = []
    for entry in intake.entries:
        row = {"name": entry.name, **overall(entry), "track": entry.track}
        row |= {"file": entry.upload.location, "task": entry.caption, "error": None}
        rows.append(row | {"breakdown": breakdown(entry, by)} if by else row)
    blank = dict.fromkeys((*SCORES, "track"))
    return rows + [
        {"name": x.upload.name, **blank, "file": x.upload.location, "error": x.cause}
        for x in intake.failures
    ]


def flattened(rows: list[Row]) -> list[Row]:
    """A row per part of each file's breakdown, and one per file that failed."""
    return [
        {"name": row["name"], **part, "task": row.get("task")}
        for row in rows
        for part in row.get("breakdown", [{"error": row["error"]}])
    ]


def fault_rows(intake: Intake) -> list[Row]:
    found = [(x.upload, f.line, f.kind, f.detail) for x in intake.entries for f in x.faults]
    found += [(x.upload, None, "error", x.cause) for x in intake.failures]
    found += [(x.upload, None, "passed over", x.cause) for x in intake.passed_over]
    rows = ((upload.name, upload.location, *fault) for upload, *fault in found)
    return [dict(zip(FAULT_COLUMNS, row, strict=True)) for row in rows]
