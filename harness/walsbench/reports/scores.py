"""What `score` and `validate` print."""

from walsbench.errors import locate, printable
from walsbench.reports.table import Column, Table
from walsbench.scoring.api import flattened
from walsbench.scoring.breakdowns import Row, macro_method
from walsbench.scoring.entries import Entry, Failure
from walsbench.tasks.model import UNKNOWN, Task


def score_tables(rows: list[Row], task: Task, by: str | None, format: str) -> list[Table]:
    """For programs, one table with every field. For people, the scores and then each breakdown."""
    if format in ("csv", "json"):
        rows = flattened(rows) if by and format == "csv" else rows
        return [Table(task.caption, _columns(rows), rows)]
    scored = [row for row in rows if not row["error"]]
    if not scored:
        return []
    captions = {row["task"] for row in scored}
    keys = [
        "name",
        *["task"] * (len(captions) > 1),
        "macro",
        "micro",
        "correct",
        "cells",
        "missing",
    ]
    notes = [macro_method(task), *(f"Failed: {row['error']}" for row in rows if row["error"])]
    title = captions.pop() if len(captions) == 1 else task.caption
    return [
        Table(title, [Column(key, digits=4) for key in keys], scored, notes),
        *(
            Table(f"{row['name']} by {by}", _columns(row["breakdown"]), row["breakdown"])
            for row in scored
            if by
        ),
    ]


def fault_lines(entries: list[Entry], failures: list[Failure]) -> str:
    """A `path:line: fault` line per fault, and a verdict per file."""
    lines = []
    for entry in entries:
        lines += [locate(f"{x.kind}: {x.detail}", entry.path, x.line) for x in entry.faults]
        answered = f"{(entry.answers != UNKNOWN).sum():,} of the {len(entry.answers):,} asked cells"
        faults = f"{len(entry.faults):,} fault(s)" if entry.faults else "no faults"
        lines.append(f"{entry.path}: answers {answered} of {entry.task.caption}, with {faults}")
    lines += [f"{failure.cause} (cannot be scored)" for failure in failures]
    return "".join(f"{printable(line)}\n" for line in lines)


def _columns(rows: list[Row]) -> list[Column]:
    return [Column(key) for key in dict.fromkeys(key for row in rows for key in row)]
