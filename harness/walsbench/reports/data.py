"""A leaderboard for programs: one flat table, or the whole of it as JSON."""

import json
from dataclasses import asdict, fields
from typing import Any

from walsbench.files.spreadsheet import csv_text
from walsbench.metrics.measures import ACCURACIES, PROBABILITY_METRICS
from walsbench.ranking.breakdowns import Row
from walsbench.ranking.leaderboard import Claims, Entrant, Leaderboard, Part, Ranked, Unranked

FORMAT, VERSION = "walsbench-leaderboard", 2
_NESTED = ("settings", "resources", "calibration")
_ENDS = ("", "_low", "_high")
_FIRST = ("rank", "name", "track", *(metric + end for metric in ACCURACIES for end in _ENDS))
_LAST = ("status", "reason", "error", "task", "signature")
_TESTS = ("difference", "p", "p_corrected")
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def flat_rows(board: Leaderboard) -> list[Row]:
    """A row per system or, with a breakdown, per part and system. Then one per other file."""
    rows = [_ranked(x) | {"status": "ranked"} for x in board.systems]
    by_name = {row["name"]: row for row in rows}
    for test in board.comparisons if board.baselines else ():
        against = f":{test.b}" if len(board.baselines) > 1 else ""
        by_name[test.a] |= {f"{test.metric}_{x}{against}": getattr(test, x) for x in _TESTS}
    rows += map(_unranked, board.unranked)
    if board.breakdowns:
        ((by, parts),) = board.breakdowns.items()
        rows = [_part_row(part, by, system) for part in parts for system in board.systems]
        rows += [{"name": x.name, "status": x.status, "reason": x.reason} for x in board.unranked]
    rows += [{"name": x.name, "status": "failed", "error": x.reason} for x in board.failed]
    rows += [
        {"name": x.name, "status": "passed over", "reason": x.reason} for x in board.passed_over
    ]

    return _squared(rows, {"task": board.task, "signature": board.signature})


def _squared(rows: list[Row], shared: Row) -> list[Row]:
    """Give every row every column, with one per setting in place of what is nested."""
    columns = dict.fromkeys(key for row in rows for key in row if key not in (*_NESTED, *_LAST))
    settings: list[Row] = [row.get("settings") or {} for row in rows]
    taken = {*columns, *_NESTED, *_LAST}
    headings = {key: _setting_heading(key, taken) for own in settings for key in own}
    blank = dict.fromkeys([*columns, *headings.values(), *_LAST])
    return [
        blank
        | {key: value for key, value in row.items() if key not in _NESTED}
        | {headings[key]: _encode(x) if isinstance(x, list) else x for key, x in own.items()}
        | shared
        for row, own in zip(rows, settings, strict=True)
    ]


def as_csv(board: Leaderboard) -> str:
    rows = flat_rows(board)
    return csv_text([rows[0] if rows else (*_FIRST, *_LAST), *(row.values() for row in rows)])


def as_json(board: Leaderboard) -> str:
    """A line for each system, comparison and part, which keeps a large board quick to write."""
    document = {"format": FORMAT, "format_version": VERSION, **vars(board)} | {
        "date": board.date and board.date.isoformat(),
        "systems": [_ranked(x) for x in board.systems],
        "leads": [vars(x) for x in board.leads],
        "comparisons": (x._asdict() for x in board.comparisons),
        "breakdowns": {by: [_part(x, by) for x in xs] for by, xs in board.breakdowns.items()},
        "published": [vars(x) for x in board.published],
        "unranked": [_unranked(x) for x in board.unranked],
        "failed": [{"name": x.name, "file": x.file, "error": x.reason} for x in board.failed],
        "passed_over": [vars(x) for x in board.passed_over],
    }
    return _spelt(document, "\n") + "\n"


def _spelt(value: Any, margin: str) -> str:
    inner = margin + "  "
    if isinstance(value, str | int | float | None):
        return _encode(value)
    if isinstance(value, dict):
        lines, ends = [f"{_encode(k)}: {_spelt(x, inner)}" for k, x in value.items()], "{}"
    else:
        lines, ends = list(map(_encode, value)), "[]"
    return f"{ends[0]}{inner}{(',' + inner).join(lines)}{margin}{ends[1]}" if lines else ends


def _setting_heading(key: str, taken: set[str]) -> str:
    return f"setting:{key}" if key in taken or key.startswith("setting:") else key


def _entrant(entrant: Entrant) -> Row:
    row = {x.name: getattr(entrant, x.name) for x in fields(Entrant) if x.name != "claims"}
    row["time"] = entrant.time.isoformat() if entrant.time else None
    return row | {x.name: getattr(entrant.claims, x.name, None) for x in fields(Claims)}


def _ranked(system: Ranked) -> Row:
    row = dict.fromkeys(_FIRST) | _entrant(system)
    row |= {"correct": system.correct, "macro_f1": system.macro_f1}
    for metric in (*ACCURACIES, *PROBABILITY_METRICS):
        score = system.scores.get(metric)
        row[metric] = score.value if score else None
        row |= {f"{metric}_{key}": getattr(score, key, None) for key in ("low", "high", "sd")}
    for metric in ACCURACIES:
        rank = system.ranks[metric]
        key = "rank" if metric == "macro" else f"{metric}_rank"
        row |= {key: rank.place, f"{key}_best": rank.best, f"{key}_worst": rank.worst}
        row[f"{metric}_significant"] = rank.significant
    for metric, drop in system.drop.items():
        row[f"{metric}_drop"] = drop.value
        row |= {f"{metric}_drop_{key}": getattr(drop, key) for key in ("low", "high", "p")}
    row["calibration"] = [asdict(x) for x in system.calibration]
    return row | (system.outcomes._asdict() if system.outcomes else {})


def _unranked(entry: Unranked) -> Row:
    own = {key: getattr(entry, key) for key in (*ACCURACIES, "status", "reason")}
    return _entrant(entry) | own


def _part(part: Part, by: str) -> Row:
    row = {by: part.label, "cells": part.cells, "languages": part.languages, "thin": part.thin}
    return row | {"accuracy": part.accuracy, "best": part.best, **part.details}


def _part_row(part: Part, by: str, system: Ranked) -> Row:
    name, best = system.name, system.name in part.best
    row: Row = {by: part.label, "name": name, "track": system.track}
    row |= {"cells": part.cells, "languages": part.languages, "thin": part.thin}
    row |= {"accuracy": part.accuracy[name]} | {key: x[name] for key, x in part.details.items()}
    row |= {"best": best, "tied": best and len(part.best) > 1}
    return row | {"missing": system.missing, "status": "ranked"}
