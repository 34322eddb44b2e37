"""A leaderboard's breakdown as tables for people: a row per part and a column per system."""

from dataclasses import replace
from typing import Any

from walsbench.ranking.leaderboard import THIN, Leaderboard, Part
from walsbench.reports.latex import HEADING_WIDTH
from walsbench.reports.table import Column, Figure, Table
from walsbench.reports.wording import measure, part_name, percent

BEST = "* is the best alone, and = ties for best."
_ACROSS_A_TERMINAL = 7  # systems; more go into further tables
_ROOM = {"table": 34, "latex": 44}  # characters for the systems' headings
_WIDEST_FIGURE = len("100*")

Headings = dict[str, str]
"""By the system's name."""


def part_tables(board: Leaderboard, by: str, format: str) -> list[Table]:
    """Thin parts get tables of their own, after the others."""
    names = {system.name: system.display_name for system in board.systems}
    tables = []
    for headings in _blocks(names, format):
        columns = [Column("part", part_name(by)), Column("cells")]
        columns += [Column(f"system {name}", heading) for name, heading in headings.items()]
        columns += [Column("best")] * (format == "markdown")
        for thin, remark in enumerate(("", f": thin evidence, under {THIN} cells")):
            rows = [_row(x, names, headings) for x in board.breakdowns[by] if x.thin == thin]
            title = f"{measure(by)} by {part_name(by)}, in percent{remark}"
            tables += [Table(title, columns, rows)] * bool(rows)
        legend = "; ".join(
            f"{x} is {names[name]}" for name, x in headings.items() if x != names[name]
        )
        tables[-1] = replace(tables[-1], notes=[BEST, *[f"{legend}."] * bool(legend)])
    return tables


def _row(part: Part, names: Headings, shown: Headings) -> dict[str, Any]:
    tied = len(part.best) > 1
    row: dict[str, Any] = {"part": part.label, "cells": part.cells}
    row["best"] = f"tie of {len(part.best)}" if tied else names[part.best[0]]
    for name in shown:
        best = name in part.best
        mark = ("=" if tied else "*") * best
        row[f"system {name}"] = Figure(str(percent(part.accuracy[name])), best, mark)
    return row


def _blocks(names: Headings, format: str) -> list[Headings]:
    """The systems of each table. Markdown has room for all, and LaTeX wraps a long name."""
    blocks: list[Headings] = []
    for name, heading in names.items():
        if not blocks or not _fits([*blocks[-1].values(), heading], format):
            blocks.append({})
        blocks[-1][name] = heading
    return [_numbered(block, list(names)) for block in blocks] if format == "table" else blocks


def _fits(headings: list[str], format: str) -> bool:
    if format == "latex":
        return _width([x[:HEADING_WIDTH] for x in headings]) <= _ROOM[format]
    return format == "markdown" or len(headings) <= _ACROSS_A_TERMINAL


def _numbered(block: Headings, ranking: list[str]) -> Headings:
    """With the longest names replaced by their places on the leaderboard, until all fit."""
    headings = dict(block)
    for name in sorted(block, key=lambda name: -len(block[name])):
        if _width(list(headings.values())) > _ROOM["table"]:
            headings[name] = f"({ranking.index(name) + 1})"
    return headings


def _width(headings: list[str]) -> int:
    return sum(max(len(heading), _WIDEST_FIGURE) for heading in headings)
