"""A leaderboard as tables for people: in the terminal, in Markdown and in LaTeX."""

from dataclasses import replace

from walsbench.reports.parts import part_tables
from walsbench.reports.table import Column, Figure, Table
from walsbench.reports.wording import (
    OUTCOME,
    PARTS,
    PUBLISHED,
    interval,
    method,
    p_value,
    published_micro,
    rank_range,
)
from walsbench.scoring.breakdowns import Row
from walsbench.scoring.leaderboard import Leaderboard
from walsbench.scoring.pool import METRICS
from walsbench.scoring.standings import OUTCOMES

_WHO = (Column("rank", "#"), Column("name", "system"))


def board_tables(board: Leaderboard, format: str) -> list[Table]:
    """The ranking and what goes with it. After a breakdown, the ranking comes again in short."""
    tables = [_ranking(board, track) for track in board.tracks]
    if format == "latex":  # a paper may take one of the tables without the others
        tables[:-1] = (_noted(table, *method(board)) for table in tables[:-1])
    tables[-1] = _noted(tables[-1], *method(board))
    if board.baseline and board.comparisons:
        tables.append(_against_baseline(board))
    if board.published:
        tables.append(_published(board))
    for by in board.breakdowns:
        tables += [*part_tables(board, by, format), *(_wins(board, x, by) for x in board.tracks)]
        tables[-1] = _noted(tables[-1], OUTCOME)
    failed = (f"Failed, and not ranked: {row['error']}" for row in board.failed)
    return [*tables[:-1], _noted(tables[-1], *failed, board.signature)]


def _noted(table: Table, *notes: str) -> Table:
    return replace(table, notes=[*table.notes, *notes])


def _ranking(board: Leaderboard, track: str) -> Table:
    systems, columns = board.tracks[track], [*_WHO]
    for metric in METRICS:
        columns += [Column(metric), *[Column(f"{metric}_sd", "sd")] * board.repeated]
        columns.append(Column(f"{metric}_interval", "95% interval"))
    columns += [Column("ranks")] * (not board.baseline)
    remarks = {
        "Track undeclared": [x["name"] for x in systems if not x["track_declared"]],
        "Edited since the run": [x["name"] for x in systems if x["edited"]],
        "Unanswered cells": [f"{x['name']} ({x['missing']:,})" for x in systems if x["missing"]],
    }
    notes = [f"{remark}: {', '.join(names)}." for remark, names in remarks.items() if names]
    return Table(f"{board.task}: {track} track", columns, _spelt(systems), notes)


def _wins(board: Leaderboard, track: str, by: str) -> Table:
    columns = [*_WHO, Column("macro"), Column("macro_interval", "95% interval")]
    columns += map(Column, ("micro", *OUTCOMES))
    title = f"{board.task}: {track} track, with wins by {PARTS.get(by, by)}"
    return Table(title, columns, _spelt(board.tracks[track]))


def _spelt(systems: list[Row]) -> list[Row]:
    rows: list[Row] = [
        system | {"ranks": Figure(rank_range(system, "macro"))} for system in systems
    ]
    for metric in METRICS:
        best = max(system[metric] for system in systems)
        for row in rows:
            mark = "†" * row[f"{metric}_significant"]
            row[metric] = Figure(f"{row[metric]:.3f}", row[metric] == best, mark)
            row[f"{metric}_interval"] = Figure(interval(row, metric))
    return rows


def _against_baseline(board: Leaderboard) -> Table:
    rows: dict[str, Row] = {}
    for test in board.comparisons:
        metric = test["metric"]
        rows.setdefault(test["a"], {"system": test["a"]}).update(
            {
                metric: Figure(f"{test['difference']:+.3f}"),
                f"{metric}_interval": Figure(f"{test['low']:+.3f} to {test['high']:+.3f}"),
                f"{metric}_p": Figure(p_value(test["p_corrected"])),
            }
        )
    columns = [Column("system"), Column("macro"), Column("macro_interval", "95% interval")]
    columns += [Column("macro_p", "p"), Column("micro"), Column("micro_p", "p")]
    title = f"Differences from {board.baseline}, with p after Holm's correction"
    return Table(title, columns, list(rows.values()))


def _published(board: Leaderboard) -> Table:
    rows = [row | {"micro": Figure(published_micro(row))} for row in board.published]
    columns = [Column("name", "system"), Column("track"), Column("macro", digits=2)]
    return Table("Published in 2020, not rescored", [*columns, Column("micro")], rows, [PUBLISHED])
