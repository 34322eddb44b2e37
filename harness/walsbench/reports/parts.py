"""A leaderboard's breakdown as tables for people: a row per part and a column per system."""

from dataclasses import replace

from walsbench.reports.table import Column, Figure, Table
from walsbench.reports.wording import PARTS, percent
from walsbench.scoring.breakdowns import Row
from walsbench.scoring.leaderboard import Leaderboard
from walsbench.scoring.standings import THIN

_SYSTEMS_ACROSS = 7  # on paper and in a terminal; more go into further tables
_ROOM = 34  # characters for their headings


def part_tables(board: Leaderboard, by: str, format: str) -> list[Table]:
    """Thin parts get tables of their own, after the others."""
    names = [row["name"] for row in board.systems]
    wide = format == "markdown"
    across = len(names) if wide else _SYSTEMS_ACROSS
    measure = "Mean accuracy of the languages" if by == "group" else "Accuracy"
    tables = []
    for start in range(0, len(names), across):
        shown = names[start : start + across]
        headings = {x: x for x in shown} if wide else _headings(shown, start)
        columns = [Column("part", PARTS.get(by, by)), Column("cells")]
        columns += [Column(f"system {name}", headings[name]) for name in shown]
        columns += [Column("best")] * wide
        legend = "; ".join(f"{headings[x]} is {x}" for x in shown if headings[x] != x)
        notes = ["* is the best alone, and = ties for best.", *[f"{legend}."] * bool(legend)]
        for thin, remark in enumerate(("", f": thin evidence, under {THIN} cells")):
            rows = [_row(x, by, shown) for x in board.breakdowns[by] if x["thin"] == thin]
            title = f"{measure} by {PARTS.get(by, by)}, in percent{remark}"
            tables += [Table(title, columns, rows)] * bool(rows)
        tables[-1] = replace(tables[-1], notes=notes)
    return tables


def _row(part: Row, by: str, names: list[str]) -> Row:
    best = part["best"]
    row = {"part": part[by], "cells": part["cells"]}
    row["best"] = f"tie of {len(best)}" if best[1:] else best[0]
    for name in names:
        mark = ("=" if best[1:] else "*") * (name in best)
        row[f"system {name}"] = Figure(str(percent(part["accuracy"][name])), name in best, mark)
    return row


def _headings(names: list[str], start: int) -> dict[str, str]:
    """The names, with the longest replaced by their places on the leaderboard until all fit."""
    headings = {name: name for name in names}
    for name in sorted(names, key=len, reverse=True):
        if sum(max(len(x), len("100*")) for x in headings.values()) > _ROOM:
            headings[name] = f"({start + names.index(name) + 1})"
    return headings
