"""From what a user asks for to a leaderboard: finding, reading, selecting and ranking."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from walsbench.errors import UsageError, WalsbenchError, unknown
from walsbench.formats.files import resolved
from walsbench.formats.outputs import PathLike
from walsbench.progress import progress_bar
from walsbench.scoring.board import Leaderboard
from walsbench.scoring.breakdowns import BY_FEATURE, BY_LANGUAGE
from walsbench.scoring.competitors import read_competitors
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
from walsbench.tasks.model import Task
from walsbench.tasks.splits import live_board

log = logging.getLogger("walsbench")
_ON_THE_PAGE = ("feature", "group", "family", "language", "known", "area", "macroarea")


@dataclass(frozen=True)
class BoardCall:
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


def board_for(
    call: BoardCall, format: str, private: bool = False, out: PathLike | None = None
) -> Leaderboard:
    """With what that format shows. `out` is where the report goes, and so is no entry."""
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
        from walsbench.scoring.manifest import as_listed

        uploads = as_listed(uploads, Path(call.entries), task.rules, intake)
    with progress_bar("Reading") as progress:
        has_teams = call.is_hosted and any(x.team for x in uploads)
        fixed = has_teams or any((call.split, call.entries, call.live, call.final))
        competitors = read_competitors(uploads, task, intake, fixed, progress)
    if not (competitors or call.is_hosted):
        replace(intake, entries=[]).refuse_if_empty()
    intake.warn()
    rules = competitors[0].files[0].task.rules if competitors else task.rules  # dev has none
    selection = select(competitors, rules, call.is_hosted)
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


def _warn_of_secrets(board: Leaderboard, task: Task, call: BoardCall) -> None:
    if board.withheld and call.by:
        log.warning(
            "--by %s is left out. %s `score --by` is for your own eyes.", call.by, board.withheld
        )
    if board.withheld and task.live and not call.live:
        log.warning("This ranks by the final languages. While the task runs, publish --live.")
