"""A leaderboard as tables for people: in the terminal, in Markdown and in LaTeX."""

from dataclasses import replace

from walsbench.reports.parts import part_tables
from walsbench.reports.table import Column, Figure, Table
from walsbench.reports.wording import (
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


def board_tables(board: Leaderboard, format: str) -> list[Table]:
    """The ranking and what goes with it. After a breakdown, the ranking comes again in short."""
    tables = [_track(board, track, rows) for track, rows in board.tracks.items()]
    tables[-1] = replace(tables[-1], notes=[*tables[-1].notes, *method(board)])
    if board.baseline and board.comparisons:
        tables.append(_against_baseline(board))
    if board.published:
        tables.append(_published(board))
    for by in board.breakdowns:
        tables += [*part_tables(board, by, format), _summary(board, by)]
    failed = (f"Failed, and not ranked: {row['error']}" for row in board.failed)
    tables[-1] = replace(tables[-1], notes=[*tables[-1].notes, *failed, board.signature])
    return tables


def _track(board: Leaderboard, track: str, systems: list[Row]) -> Table:
    columns = [Column("rank", "#"), Column("name", "system")]
    for metric in METRICS:
        columns += [Column(metric), *[Column(f"{metric}_sd", "sd")] * board.repeated]
        columns.append(Column(f"{metric}_interval", "95% interval"))
    columns += [Column("ranks")] * (not board.baseline)
    rows = []
    for system in systems:
        row = system | {"ranks": Figure(rank_range(system, "macro"))}
        for metric in METRICS:
            best = system[metric] == max(x[metric] for x in systems)
            mark = "†" * system[f"{metric}_significant"]
            row[metric] = Figure(f"{system[metric]:.3f}", best, mark)
            row[f"{metric}_interval"] = Figure(interval(system, metric))
        rows.append(row)
    remarks = {
        "Track not declared": [x["name"] for x in systems if not x["track_declared"]],
        "Edited since the run": [x["name"] for x in systems if x["edited"]],
        "Unanswered cells": [f"{x['name']} ({x['missing']:,})" for x in systems if x["missing"]],
    }
    notes = [f"{remark}: {', '.join(names)}." for remark, names in remarks.items() if names]
    return Table(f"{board.task}: {track} track", columns, rows, notes)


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


def _summary(board: Leaderboard, by: str) -> Table:
    columns = [Column("track"), Column("rank", "#"), Column("name", "system")]
    columns += map(Column, (*METRICS, *OUTCOMES))
    rows = [
        row | {"track": None} if at else row
        for x in board.tracks.values()
        for at, row in enumerate(x)
    ]
    note = "A win is the best accuracy of all systems alone, and a tie is a share in it."
    return Table(f"{board.task}: ranking, with wins by {by}", columns, rows, [note])
