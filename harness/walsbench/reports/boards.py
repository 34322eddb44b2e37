"""A leaderboard as tables for people: in the terminal, in Markdown and in LaTeX."""

import re
from dataclasses import replace
from typing import Any

from walsbench.core.errors import UsageError
from walsbench.metrics.measures import ACCURACIES
from walsbench.ranking.leaderboard import Leaderboard, Outcomes, Ranked
from walsbench.reports import wording
from walsbench.reports.appendices import SYSTEM, further_measures, not_ranked, team_column
from walsbench.reports.parts import part_tables
from walsbench.reports.table import Column, Figure, Table

_RANK = Column("rank", "#")


def board_tables(
    board: Leaderboard, format: str, caption: str | None = None, label: str | None = None
) -> list[Table]:
    """The ranking and what goes with it. After a breakdown, the ranking comes again in short.

    `caption` and `label` are for the table that was asked for: the breakdown, or else the ranking.
    """
    tables, main = _rankings(board, every_noted=format == "latex"), 0
    differences = (_against(board, baseline) for baseline in board.baselines)
    tables += [table for table in differences if table.rows]
    tables += [*further_measures(board), *not_ranked(board)]
    if board.published:
        tables.append(_published(board))
    for by in board.breakdowns:
        main = len(tables)
        tables += [*part_tables(board, by, format), *(_wins(board, x, by) for x in board.tracks)]
        tables[-1] = _noted(tables[-1], wording.OUTCOME)
    tables[-1] = _noted(tables[-1], *wording.closing_notes(board))
    if caption:
        tables[main] = replace(tables[main], title=caption)
    return labelled(tables, main, label) if label else tables


def brief_tables(board: Leaderboard) -> list[Table]:
    """What `run` prints: the features on which the systems differ most, and last the ranking."""
    tables = [
        replace(table, title=f"Where the systems differ most. {table.title}")
        for by, parts in board.breakdowns.items()
        if parts
        for table in part_tables(board, by, "table")
    ]
    measures = further_measures(board)
    return [*tables, *measures, *not_ranked(board), *_rankings(board, every_noted=False)]


def _noted(table: Table, *notes: str) -> Table:
    return replace(table, notes=[*table.notes, *notes])


def labelled(tables: list[Table], main: int, label: str) -> list[Table]:
    if not re.fullmatch(r"[A-Za-z0-9:._-]+", label):
        raise UsageError(f"A label has only letters, digits and : . _ -, unlike {label!r}.")
    return [
        replace(table, label=label if at == main else f"{label}-{at + 1}")
        for at, table in enumerate(tables)
    ]


def _rankings(board: Leaderboard, every_noted: bool) -> list[Table]:
    """One per track. A paper may take one without the others, so there each has the method."""
    if not board.systems:
        return [Table(board.task, [_RANK, SYSTEM], [], [wording.NOTHING_RANKED])]
    *others, last = (_ranking(board, track) for track in board.tracks)
    method = wording.method(board)
    return [*(_noted(x, *method) if every_noted else x for x in others), _noted(last, *method)]


def _ranking(board: Leaderboard, track: str) -> Table:
    systems, columns = board.tracks[track], [_RANK, SYSTEM]
    columns += team_column(systems)
    for metric in ACCURACIES:
        columns += [Column(metric), *[Column(f"{metric} sd", "sd")] * board.repeated]
        columns.append(Column(f"{metric} interval", "95% interval"))
    columns += [Column("ranks")] * (not board.baselines)
    remarks = {
        "Track undeclared": [x.display_name for x in systems if not x.track_declared],
        "Edited since the run": [x.display_name for x in systems if x.edited],
    }
    notes = [f"{remark}: {', '.join(names)}." for remark, names in remarks.items() if names]
    title = f"{board.task}: {track} track"
    return Table(title, columns, _rows(systems), notes + _unanswered(systems))


def _wins(board: Leaderboard, track: str, by: str) -> Table:
    columns = [_RANK, SYSTEM, Column("macro"), Column("macro interval", "95% interval")]
    columns += map(Column, ("micro", *Outcomes._fields))
    title = f"{board.task}: {track} track, with wins by {wording.part_name(by)}"
    return Table(title, columns, _rows(board.tracks[track]), _unanswered(board.tracks[track]))


def _unanswered(systems: list[Ranked]) -> list[str]:
    counts = ", ".join(f"{x.display_name} ({x.missing:,})" for x in systems if x.missing)
    return [f"‡ Unanswered cells: {counts}."] if counts else []


def marked_score(system: Ranked, metric: str) -> Figure:
    """In bold if it is the best of its track, and with what the tests say of it."""
    rank = system.ranks[metric]
    return Figure(f"{system.scores[metric].value:.3f}", rank.place == 1, wording.marks(rank))


def _rows(systems: list[Ranked]) -> list[dict[str, Any]]:
    rows = []
    for system in systems:
        row: dict[str, Any] = system.outcomes._asdict() if system.outcomes else {}
        row |= {"rank": system.ranks["macro"].place, "system": wording.marked_name(system)}
        row["team"] = system.team
        row["ranks"] = Figure(wording.rank_range(system.ranks["macro"]))
        for metric in ACCURACIES:
            score = system.scores[metric]
            row[metric] = marked_score(system, metric)
            row[f"{metric} sd"] = score.sd
            row[f"{metric} interval"] = Figure(wording.interval(score))
        rows.append(row)
    return rows


def _against(board: Leaderboard, baseline: str) -> Table:
    names = board.display_names
    rows: dict[str, dict[str, Any]] = {}
    for test in (x for x in board.comparisons if x.b == baseline):
        row = rows.setdefault(test.a, {"system": names[test.a]})
        row[test.metric] = Figure(f"{test.difference:+.3f}")
        row[f"{test.metric} interval"] = Figure(wording.signed_interval(test.low, test.high))
        row[f"{test.metric} p"] = Figure(wording.p_value(test.p_corrected))
    columns = [SYSTEM, Column("macro"), Column("macro interval", "95% interval")]
    columns += [Column("macro p", "p"), Column("micro"), Column("micro p", "p")]
    title = f"Differences from {names[baseline]}, with p after Holm's correction"
    return Table(title, columns, list(rows.values()))


def _published(board: Leaderboard) -> Table:
    rows = [vars(x) | {"micro": Figure(wording.published_micro(x))} for x in board.published]
    columns = [Column("name", "system"), Column("track"), Column("macro", digits=2)]
    title = "Published in 2020, not rescored"
    return Table(title, [*columns, Column("micro")], rows, wording.published_notes(board))
