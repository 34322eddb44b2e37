"""A leaderboard for programs: one flat table, or the whole of it as JSON."""

import json

from walsbench.reports.render import render
from walsbench.reports.table import Column, Table
from walsbench.scoring.breakdowns import Row
from walsbench.scoring.leaderboard import Leaderboard
from walsbench.scoring.standings import DETAILS

FORMAT, VERSION = "walsbench-leaderboard", 1
_NESTED = ("settings", "resources")


def flat_rows(board: Leaderboard) -> list[Row]:
    """A row per system or, with a breakdown, per part and system. Then one per failed file."""
    rows = [{k: v for k, v in row.items() if k not in _NESTED} for row in board.systems]
    by_name = {row["name"]: row for row in rows}
    for test in board.comparisons if board.baseline else ():
        keys = ("difference", "p", "p_corrected")
        by_name[test["a"]] |= {f"{test['metric']}_{key}": test[key] for key in keys}
    for by, parts in board.breakdowns.items():
        rows = [_part_row(part, by, system) for part in parts for system in board.systems]
    rows += [{"name": row["name"], "error": row["error"]} for row in board.failed]
    blank = dict.fromkeys([*(key for row in rows for key in row), "error"])
    return [blank | row | {"task": board.task, "signature": board.signature} for row in rows]


def _part_row(part: Row, by: str, system: Row) -> Row:
    name = system["name"]
    row = {by: part[by], "name": name, "track": system["track"]}
    row |= {key: part[key] for key in ("cells", "languages", "thin")}
    row |= {key: part[key][name] for key in ("accuracy", *DETAILS) if key in part}
    best = name in part["best"]
    return row | {"best": best, "tied": best and len(part["best"]) > 1}


def as_csv(board: Leaderboard) -> str:
    rows = flat_rows(board)
    return render(Table(board.task, list(map(Column, rows[0])), rows), "csv")


def as_json(board: Leaderboard) -> str:
    document = {"format": FORMAT, "format_version": VERSION, **vars(board)}
    return json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
