"""`leaderboard` and `report`."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from walsbench.errors import InputError, UsageError, WalsbenchError, unknown
from walsbench.formats.files import write_text
from walsbench.progress import progress_bar
from walsbench.reports.boards import board_tables
from walsbench.reports.data import as_csv, as_json, flat_rows
from walsbench.reports.render import render
from walsbench.scoring.breakdowns import BY_FEATURE, BY_LANGUAGE
from walsbench.scoring.entries import read_entries, warn_of_faults
from walsbench.scoring.leaderboard import Leaderboard, build
from walsbench.scoring.pool import Pool
from walsbench.scoring.uploads import Submissions
from walsbench.tasks.folder import FILES
from walsbench.tasks.loading import TaskLike, load_task, with_areas

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("walsbench")
FORMATS = {
    ".txt": "table",
    ".md": "markdown",
    ".markdown": "markdown",
    ".tex": "latex",
    ".csv": "csv",
    ".json": "json",
    ".html": "html",
    ".htm": "html",
}
_ON_THE_PAGE = ("feature", "group", "language", "known", "area", "macroarea")


def leaderboard(
    submissions: Submissions,
    task: TaskLike = "sigtyp2020",
    by: str | None = None,
    baseline: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Rank files, folders or DataFrames: a row per system, or with `by` per part and system.

    One that cannot be ranked has its cause in `error`. If none can, that cause is raised.
    """
    import pandas as pd

    board, _ = _rank(submissions, task, "csv", by, baseline, seed)
    return pd.DataFrame(flat_rows(board))


def report(
    submissions: Submissions,
    task: TaskLike = "sigtyp2020",
    format: str = "table",
    by: str | None = None,
    baseline: str | None = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
) -> str:
    """The leaderboard as text in `format`: table, markdown, latex, csv, json or html.

    It is also written to `out`. With the default format, the extension of `out` picks one.
    """
    if out is not None and format == "table":
        format = FORMATS.get(Path(out).suffix.lower(), format)
    return publish(submissions, task, format, by, baseline, seed, out)[0]


def publish(
    submissions: Submissions,
    task: TaskLike,
    format: str,
    by: str | None,
    baseline: str | None,
    seed: int,
    out: str | os.PathLike[str] | None,
) -> tuple[str, Leaderboard]:
    if format not in FORMATS.values():
        raise unknown("format", format, FORMATS.values())
    board, pool = _rank(submissions, task, format, by, baseline, seed, out)
    if format == "html":
        from walsbench.reports.page import as_html

        text = as_html(board, pool)
    elif format in ("csv", "json"):
        text = as_csv(board) if format == "csv" else as_json(board)
    else:
        text = render(board_tables(board, format), format)
    text = text.encode(errors="replace").decode()  # a file's name need not be Unicode
    if out is not None:  # Excel needs the byte-order mark to read UTF-8
        write_text(Path(out), "\ufeff" * (format == "csv") + text)
    return text, board


def _rank(
    submissions: Submissions,
    task: TaskLike,
    format: str,
    by: str | None,
    baseline: str | None,
    seed: int,
    out: str | os.PathLike[str] | None = None,
) -> tuple[Leaderboard, Pool]:
    if by == "cell":
        raise UsageError("A leaderboard holds no single cells. `score --by cell` lists them.")
    if by and by not in (choices := [*BY_LANGUAGE, *BY_FEATURE]):
        raise unknown("breakdown", by, choices)
    loaded = with_areas(load_task(task), by)
    breakdowns = [by] if by else []
    if format == "html":
        breakdowns = list(dict.fromkeys([*_ON_THE_PAGE, *breakdowns]))
        try:
            loaded = with_areas(loaded, "area")
        except WalsbenchError as error:
            log.warning("The page comes without WALS's areas. %s", str(error).splitlines()[0])

    with progress_bar("Ranking") as progress:
        entries, failures = read_entries(submissions, loaded)
        pool, unranked = Pool.of(entries, loaded) if entries else (Pool({}), [])
        failures += unranked
        if not pool.runs:
            raise InputError("\n".join(x.cause for x in failures) or "There is nothing to rank.")
        if out is not None:
            _protect(Path(out), [Path(x.path) for x in entries] + [Path(x.path) for x in failures])
        warn_of_faults(entries, failures)
        details = format in ("csv", "json")
        return build(pool, failures, breakdowns, baseline, seed, details, progress), pool


def _protect(out: Path, read: Iterable[Path]) -> None:
    """Refuse to replace a task's file, a submission, the record beside it or the zip around it."""
    for path in (*read, *map(out.with_name, FILES.values())) if out.is_file() else ():
        for source in (path, path.parent / f"{path.stem}.json", *path.parents):
            if source.is_file() and out.samefile(source):
                raise UsageError(f"{out} is an input of this leaderboard. Write to another file.")
