"""`leaderboard` and `report`."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from walsbench.errors import InputError, UsageError, WalsbenchError, unknown
from walsbench.formats.files import resolved
from walsbench.formats.outputs import Outputs, PathLike, format_of
from walsbench.progress import progress_bar
from walsbench.reports.data import as_csv, as_json, flat_rows
from walsbench.reports.render import render
from walsbench.scoring.board import Leaderboard
from walsbench.scoring.breakdowns import BY_FEATURE, BY_LANGUAGE
from walsbench.scoring.bystanders import SUFFIXES
from walsbench.scoring.contenders import read_contenders
from walsbench.scoring.entries import Intake
from walsbench.scoring.leaderboard import Request, build
from walsbench.scoring.rules import select
from walsbench.scoring.uploads import (
    Submissions,
    as_list,
    find_uploads,
    is_among_entries,
    is_path,
)
from walsbench.sources.loading import TaskLike, load_task, with_areas
from walsbench.tasks.folder import FILES
from walsbench.tasks.model import Task
from walsbench.tasks.splits import live_board

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("walsbench")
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
_ON_THE_PAGE = ("feature", "group", "family", "language", "known", "area", "macroarea")
_BRIEF = 10  # features in the summary that follows a run


@dataclass(frozen=True)
class Call:
    """The arguments that say which leaderboard is wanted, whatever its format."""

    submissions: Submissions
    task: TaskLike
    by: str | None = None
    baseline: str | None = None
    seed: int = 0
    split: str | None = None
    entries: PathLike | None = None
    live: bool = False
    final: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.submissions, Mapping):  # an iterator could be read only once
            object.__setattr__(self, "submissions", as_list(self.submissions))

    @property
    def paths(self) -> list[Path]:
        return [Path(x) for x in as_list(self.submissions) if is_path(x)]

    @property
    def is_hosted(self) -> bool:
        """Whether the files are other people's, so that a board is due whatever they hold."""
        return bool(self.entries or self.live or any(map(is_among_entries, self.paths)))


def leaderboard(
    submissions: Submissions,
    task: TaskLike = "sigtyp2020",
    by: str | None = None,
    baseline: str | None = None,
    seed: int = 0,
    *,
    split: str | None = None,
    entries: PathLike | None = None,
    live: bool = False,
    final: bool = False,
) -> pd.DataFrame:
    """Rank files, folders or DataFrames: a row per system, or with `by` per part and system.

    The keywords are the options of `walsbench leaderboard`. A file that is not ranked has its
    `status`, and if it failed its cause in `error`. If all fail, that cause is raised. As with
    `score`, a breakdown of secret gold is for its holder: publish what `report` gives.
    """
    import pandas as pd

    call = Call(submissions, task, by, baseline, seed, split, entries, live, final)
    board = _rank(call, "csv", private=bool(by) and not live)
    if board.failed and not (board.systems or board.unranked):
        raise InputError("\n".join(x.reason for x in board.failed))
    return pd.DataFrame(flat_rows(board))


def report(
    submissions: Submissions,
    task: TaskLike = "sigtyp2020",
    format: str = "table",
    by: str | None = None,
    baseline: str | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    *,
    split: str | None = None,
    entries: PathLike | None = None,
    live: bool = False,
    final: bool = False,
    caption: str | None = None,
    label: str | None = None,
    force: bool = False,
) -> str:
    """The leaderboard as text in `format`: table, markdown, latex, csv, json, html or svg.

    It is also written to `out`. With the default format, the extension of `out` picks one.
    A pdf or png figure needs `out`, and gives no text.
    """
    call = Call(submissions, task, by, baseline, seed, split, entries, live, final)
    by_extension = out is not None and format == "table" and Path(out).suffix
    return publish(call, None if by_extension else format, out, caption, label, force)[0]


def summary(files: Sequence[Path], task: Task) -> str:
    """What `run` prints: the features on which the systems differ most, and then the ranking."""
    from walsbench.reports.boards import brief_tables

    board = _rank(Call(files, task, by="feature"), "table", private=True)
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
    call: Call,
    format: str | None,
    out: PathLike | None,
    caption: str | None,
    label: str | None,
    force: bool,
) -> tuple[str, Leaderboard]:
    """The report's text, which is written to `out` if there is one, and the board behind it."""
    format = format_of(out, format, EXTENSIONS) if out is not None else format or "table"
    if format not in EXTENSIONS:
        raise unknown("format", format, EXTENSIONS)
    if format in _BINARY and out is None:
        raise UsageError(f"A {format} figure needs a file, such as --out ranking.{format}.")
    if (caption or label) and format != "latex":
        raise UsageError("A caption and a label are for LaTeX tables: give --format latex.")
    outputs = Outputs(_inputs(call, Path(out)) if out is not None else (), force)
    if out is not None:
        outputs.claim("leaderboard", out)

    board = _rank(call, format, out=out)
    if format in _FIGURES:
        from walsbench.reports.figures import as_figure

        data = as_figure(board, format)
    else:  # a file's name need not be Unicode
        data = _as_text(board, format, caption, label).encode(errors="replace")
    if out is not None:  # Excel needs the byte-order mark to read UTF-8
        outputs.write({Path(out): "\ufeff".encode() * (format == "csv") + data})
    return "" if format in _BINARY else data.decode(), board


def _as_text(board: Leaderboard, format: str, caption: str | None, label: str | None) -> str:
    if format == "html":
        from walsbench.reports.page import as_html

        return as_html(board)
    if format in ("csv", "json"):
        return as_csv(board) if format == "csv" else as_json(board)
    from walsbench.reports.boards import board_tables

    return render(board_tables(board, format, caption, label), format)


def _rank(
    call: Call, format: str, private: bool = False, out: PathLike | None = None
) -> Leaderboard:
    task = load_task(call.task, call.split)
    task = live_board(task) if call.live else task
    task, breakdowns = _with_breakdowns(task, call.by, format)
    request = Request(
        breakdowns=breakdowns,
        details=format in ("csv", "json"),
        baseline=call.baseline,
        seed=call.seed,
        final=call.final,
        private=private,
    )
    own_files = {resolved(x) for x in (out, call.entries) if x is not None}
    uploads = [
        x
        for x in find_uploads(call.submissions)
        if resolved(x.file.path.absolute()) not in own_files
    ]
    intake = Intake()
    if call.entries is not None:
        from walsbench.scoring.manifest import listed

        uploads = listed(uploads, Path(call.entries), task.rules, intake)
    with progress_bar("Reading") as progress:
        has_teams = call.is_hosted and any(x.team for x in uploads)
        fixed = has_teams or any((call.split, call.entries, call.live, call.final))
        contenders = read_contenders(uploads, task, intake, fixed, progress)
    if not (contenders or call.is_hosted):
        replace(intake, entries=[]).refuse_if_empty()
    intake.warn()
    rules = contenders[0].files[0].task.rules if contenders else task.rules  # dev has none
    selection = select(contenders, rules, call.is_hosted)
    with progress_bar("Ranking") as progress:
        board = build(task, selection, intake, request, progress)
    _warn_of_secrets(board, task, call)
    return board


def _with_breakdowns(task: Task, by: str | None, format: str) -> tuple[Task, list[str]]:
    """The breakdowns that the format shows, and the task with the areas that they need."""
    if by == "cell":
        raise UsageError("A leaderboard holds no single cells. `score --by cell` lists them.")
    if by and by not in (choices := [*BY_LANGUAGE, *BY_FEATURE]):
        raise unknown("breakdown", by, choices)
    task, breakdowns = with_areas(task, by), [by] if by else []
    if format != "html":
        return task, breakdowns
    try:
        task = with_areas(task, "area")
    except WalsbenchError as error:
        log.warning("The page comes without WALS's areas. %s", str(error).splitlines()[0])
    return task, list(dict.fromkeys([*_ON_THE_PAGE, *breakdowns]))


def _warn_of_secrets(board: Leaderboard, task: Task, call: Call) -> None:
    if board.withheld and call.by:
        log.warning(
            "--by %s is left out. %s `score --by` is for your own eyes.", call.by, board.withheld
        )
    if board.withheld and task.live and not call.live:
        log.warning("This ranks by the final languages. While the task runs, publish --live.")


def _inputs(call: Call, out: Path) -> list[Path]:
    """What the report must not replace: entries, records, their table, and a task's files."""
    files = [x for x in call.paths if not x.is_dir()]
    records = [x.parent / f"{x.stem}.json" for x in files]
    could_be_read = out.suffix.lower() in (*SUFFIXES, ".json")
    folders = [x for x in call.paths if x.is_dir() and could_be_read]
    of_a_task = [resolved(out).parent / name for name in FILES.values()]
    return [*files, *records, *folders, *of_a_task, *([Path(call.entries)] if call.entries else [])]
