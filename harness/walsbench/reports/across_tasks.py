"""The leaderboards of several tasks as one table, with a row per system and a column per task."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from walsbench.core.spelling import distinct
from walsbench.ranking.leaderboard import Leaderboard, Ranked
from walsbench.reports import wording
from walsbench.reports.appendices import SYSTEM
from walsbench.reports.boards import labelled, marked_score
from walsbench.reports.table import Column, Figure, Table

Results = dict[str, Ranked]
"""One system's, by the heading of the task."""


def across_tasks(
    boards: Sequence[Leaderboard], format: str, caption: str | None = None, label: str | None = None
) -> list[Table]:
    """Macro accuracy. Systems are matched by display name, and keep to their tracks."""
    headings = distinct(["system", "track", *(board.task for board in boards)])[2:]
    systems: dict[tuple[str, str], Results] = {}
    for heading, board in zip(headings, boards, strict=True):
        for system in board.systems:
            systems.setdefault((system.track, system.display_name), {})[heading] = system

    is_data = format in ("csv", "json")
    rows: list[dict[str, Any]] = []
    for track, name in sorted(systems, key=lambda x: (x[0], _order(systems[x]))):
        results = systems[track, name]
        cells = {x: (_number if is_data else _figure)(results.get(x)) for x in headings}
        rows.append({"system": name, "track": track, **cells})

    shows_track = is_data or len({track for track, _ in systems}) > 1
    columns = [SYSTEM, *[Column("track")] * shows_track, *map(Column, headings)]
    table = Table(caption or "Macro accuracy", columns, rows, _notes(boards))
    return labelled([table], 0, label) if label else [table]


def _order(results: Results) -> tuple[int, float]:
    """Those with the most tasks come first, and among them the best on average."""
    return -len(results), -fmean(x.scores["macro"].value for x in results.values())


def _number(system: Ranked | None) -> float | None:
    return system.scores["macro"].value if system else None


def _figure(system: Ranked | None) -> Figure:
    if system is None:
        return Figure("–")
    score = marked_score(system, "macro")
    return Figure(score.text, score.bold, score.mark + "‡" * bool(system.missing))


def _notes(boards: Sequence[Leaderboard]) -> list[str]:
    notes = []
    if tested := [board for board in boards if board.comparisons]:
        notes.append(f"{wording.meaning_of_marks(tested[0])}, in each task {wording.TEST}.")
    if any(system.missing for board in boards for system in board.systems):
        notes.append("‡ left cells unanswered.")
    for board in boards:
        if left_out := [x.display_name for x in board.unranked] + [
            x.display_name for x in board.failed
        ]:
            notes.append(f"Not ranked on {board.task}: {', '.join(left_out)}.")
    return notes + [f"{board.task}: {board.signature}" for board in boards]
