"""What `score` and `validate` print."""

from walsbench.core.errors import locate, printable
from walsbench.core.task import Task
from walsbench.entries.entry import Entry, first_of_each_kind, having
from walsbench.metrics.measures import PROBABILITY_METRICS
from walsbench.ranking.breakdowns import Row, macro_method
from walsbench.ranking.scoring import flattened
from walsbench.reports.table import Column, Figure, Table

FAULTS_OF_A_KIND = 5
"""How many are listed for people."""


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
        "macro_f1",
        "correct",
        "cells",
        "missing",
    ]
    notes = [macro_method(task), *(f"Failed: {row['error']}" for row in rows if row["error"])]
    title = captions.pop() if len(captions) == 1 else task.caption
    return [
        Table(title, [Column(key, digits=4) for key in keys], scored, notes),
        *_probability_tables(scored),
        *(
            Table(f"{row['name']} by {by}", _columns(row["breakdown"]), row["breakdown"])
            for row in scored
            if by
        ),
    ]


def _probability_tables(scored: list[Row]) -> list[Table]:
    rows = [dict(row) for row in scored if row["log_loss"] is not None]
    columns = [Column("name")]
    for metric in PROBABILITY_METRICS:
        columns += [Column(metric), Column(f"{metric}_interval", "95% interval")]
        for row in rows:
            low, high = row[f"{metric}_low"], row[f"{metric}_high"]
            row[f"{metric}_interval"] = Figure(f"{low:.3f}–{high:.3f}")
    return [Table("Probabilities: lower is better", columns, rows)] if rows else []


def fault_lines(entries: list[Entry]) -> str:
    """A `path:line: fault` line for the first faults of each kind, and a verdict per file."""
    lines = []
    for entry in having(entries, "ranked"):
        path, asked = entry.location, len(entry.answers)
        firsts = first_of_each_kind(entry.faults, FAULTS_OF_A_KIND, "--format csv lists all")
        lines += [locate(f"{x.kind}: {x.detail}", path, x.line) for x in firsts]
        answered = f"{asked - entry.missing:,} of the {asked:,} asked cells"
        faults = f"{len(entry.faults):,} fault(s)" if entry.faults else "no faults"
        lines.append(f"{path}: answers {answered} of {entry.caption}, with {faults}")
    lines += [f"{x.reason} (passed over)" for x in having(entries, "passed over")]
    lines += [f"{x.reason} (cannot be scored)" for x in having(entries, "failed")]
    return "".join(f"{printable(line)}\n" for line in lines)


def _columns(rows: list[Row]) -> list[Column]:
    return [Column(key) for key in dict.fromkeys(key for row in rows for key in row)]
