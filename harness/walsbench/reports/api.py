"""`leaderboard` and `report`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from walsbench.core.errors import InputError, UsageError, some, unknown
from walsbench.core.task import Task
from walsbench.entries.companions import SUFFIXES
from walsbench.entries.finding import Submissions
from walsbench.files.disk import resolved
from walsbench.files.outputs import Outputs, PathLike, format_of
from walsbench.files.spreadsheet import BYTE_ORDER_MARK
from walsbench.ranking.building import boards_for
from walsbench.ranking.leaderboard import Leaderboard
from walsbench.ranking.request import Request, requests_for
from walsbench.reports.across_tasks import across_tasks
from walsbench.reports.data import as_csv, as_json, flat_rows
from walsbench.reports.render import RENDERERS, render
from walsbench.tasks.folder import FILES
from walsbench.tasks.loading import TaskLike

if TYPE_CHECKING:
    import pandas as pd

EXTENSIONS = {
    "table": [".txt"],
    "markdown": [".md", ".markdown"],
    "latex": [".tex"],
    "csv": [".csv"],
    "json": [".json"],
    "html": [".html", ".htm"],
    "pdf": [".pdf"],
    "svg": [".svg"],
    "png": [".png"],
}
_FIGURES, _BINARY = ("pdf", "svg", "png"), ("pdf", "png")
_BRIEF = 10  # features in the summary that follows a run


def leaderboard(
    submissions: Submissions,
    task: TaskLike | Sequence[TaskLike] | None = None,
    by: str | None = None,
    baseline: str | Sequence[str] | None = None,
    seed: int = 0,
    *,
    split: str | None = None,
    entries: PathLike | None = None,
    live: bool = False,
    final: bool = False,
    rename: Mapping[str, str] | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """Rank whatever `score` takes: a row per system, or with `by` per part and system.

    The keywords are the options of `walsbench leaderboard`. A file that is not ranked has its
    `status`, and if it failed its cause in `error`. If all fail, that cause is raised. As with
    `score`, a breakdown of secret gold is for its holder: publish what `report` gives.
    Several tasks give a column each.
    """
    import pandas as pd

    options = {"by": by, "seed": seed, "split": split, "entries": entries, "force": force}
    options |= {"live": live, "final": final, "private": bool(by) and not live}
    requests = requests_for(submissions, task, baseline, rename, **options)
    board, *others = boards = boards_for(requests, "csv")
    if others:
        return pd.DataFrame(across_tasks(boards, "csv")[0].rows)
    if board.failed and not (board.systems or board.unranked):
        raise InputError("\n".join(x.reason for x in board.failed))
    return pd.DataFrame(flat_rows(board))


def report(
    submissions: Submissions,
    task: TaskLike | Sequence[TaskLike] | None = None,
    format: str = "table",
    by: str | None = None,
    baseline: str | Sequence[str] | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    *,
    split: str | None = None,
    entries: PathLike | None = None,
    live: bool = False,
    final: bool = False,
    rename: Mapping[str, str] | None = None,
    caption: str | None = None,
    label: str | None = None,
    force: bool = False,
) -> str:
    """The leaderboard as text in `format`: table, markdown, latex, csv, json, html or svg.

    It is also written to `out`. With the default format, the extension of `out` picks one.
    A pdf or png figure needs `out`, and gives no text.
    """
    options = {"by": by, "seed": seed, "split": split, "entries": entries, "force": force}
    requests = requests_for(submissions, task, baseline, rename, live=live, final=final, **options)
    by_extension = out is not None and format == "table" and Path(out).suffix
    return publish(requests, None if by_extension else format, out, caption, label)[0]


def summary(files: Sequence[Path], task: Task) -> str:
    """What `run` prints: the features on which the systems differ most, and then the ranking."""
    from walsbench.reports.boards import brief_tables

    (board,) = boards_for([Request(files, task, by="feature", private=True)], "table")
    if len(board.systems) < 2:
        return render(brief_tables(replace(board, breakdowns={})))
    features = board.breakdowns["feature"]
    cells_apart = [
        x.cells * (max(x.accuracy.values()) - min(x.accuracy.values())) for x in features
    ]
    order = sorted(range(len(features)), key=lambda at: -cells_apart[at])[:_BRIEF]
    return render(
        brief_tables(replace(board, breakdowns={"feature": [features[x] for x in order]}))
    )


def publish(
    requests: Sequence[Request],
    format: str | None,
    out: PathLike | None,
    caption: str | None,
    label: str | None,
) -> tuple[str, list[Leaderboard]]:
    """The report's text, which is written to `out` if there is one, and each task's board."""
    format = format_of(out, format, EXTENSIONS) if out is not None else format or "table"
    if format not in EXTENSIONS:
        raise unknown("format", format, EXTENSIONS)
    if format in _BINARY and out is None:
        raise UsageError(f"A {format} figure needs a file, such as --out ranking.{format}.")
    if (caption or label) and format != "latex":
        raise UsageError("A caption and a label are for LaTeX tables: give --format latex.")
    if len(requests) > 1 and format not in RENDERERS:
        raise UsageError(f"Several tasks make a table: choose a format from {some(RENDERERS)}.")
    inputs = [x for request in requests if out is not None for x in _inputs(request, Path(out))]
    outputs = Outputs(inputs, requests[0].force)
    if out is not None:
        outputs.claim("leaderboard", out)

    boards = boards_for(requests, format, out)
    if format in _FIGURES:
        from walsbench.reports.figures import as_figure

        data = as_figure(boards[0], format)
    else:  # a file's name need not be Unicode
        data = _as_text(boards, format, caption, label).encode(errors="replace")
    if out is not None:  # Excel needs the byte-order mark to read UTF-8
        outputs.write({Path(out): BYTE_ORDER_MARK.encode() * (format == "csv") + data})
    return "" if format in _BINARY else data.decode(), boards


def _as_text(boards: list[Leaderboard], format: str, caption: str | None, label: str | None) -> str:
    board, *others = boards
    if others:
        return render(across_tasks(boards, format, caption, label), format)
    if format == "html":
        from walsbench.reports.page import as_html

        return as_html(board)
    if format in ("csv", "json"):
        return as_csv(board) if format == "csv" else as_json(board)
    from walsbench.reports.boards import board_tables

    return render(board_tables(board, format, caption, label), format)


def _inputs(request: Request, out: Path) -> list[Path]:
    """What the report must not replace: entries, records, their table, and a task's files."""
    files = [x for x in request.paths if not x.is_dir()]
    records = [x.parent / f"{x.stem}.json" for x in files]
    could_be_read = out.suffix.lower() in (*SUFFIXES, ".json")
    folders = [x for x in request.paths if x.is_dir() and could_be_read]
    of_a_task = [resolved(out).parent / name for name in FILES.values()]
    return [
        *files,
        *records,
        *folders,
        *of_a_task,
        *filter(None, [request.table]),
    ]
