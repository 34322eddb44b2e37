"""Which leaderboard is wanted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from walsbench.core.errors import UsageError
from walsbench.entries.finding import ENTRIES, Submissions, as_list, is_among_entries, is_path
from walsbench.entries.manifest import table_beside
from walsbench.files.outputs import PathLike
from walsbench.sources.options import listed
from walsbench.tasks.loading import TaskLike, load_task


@dataclass(frozen=True)
class Request:
    """The arguments that say which leaderboard is wanted, whatever its format."""

    submissions: Submissions
    task: TaskLike | None
    by: str | None = None
    baselines: Sequence[str] = ()
    seed: int = 0
    split: str | None = None
    entries: PathLike | None = None
    live: bool = False
    """Whether it must be a live board. A task with a live share has that one by default."""
    final: bool = False
    """Whether the task is over, so that its gold is no secret."""
    private: bool = False
    """Whether the board stays with the one who holds the gold."""
    force: bool = False
    """Whether the task may be declared over before its deadline."""
    rename: Sequence[str] = ()
    """New display names, each as `OLD=NEW`."""

    def __post_init__(self) -> None:
        if self.live and self.final:
            raise UsageError("A board is the live one or the final one: drop --live or --final.")
        if not isinstance(self.submissions, Mapping):  # an iterator could be read only once
            object.__setattr__(self, "submissions", as_list(self.submissions))

    @property
    def paths(self) -> list[Path]:
        return [Path(x) for x in as_list(self.submissions) if is_path(x)]

    @property
    def table(self) -> Path | None:
        """The table of entries. By default, that of `entries/` is `entries.csv` beside it."""
        if self.entries is not None:
            return Path(self.entries)
        beside = [table_beside(x) for x in self.paths if x.name == ENTRIES and x.is_dir()]
        return beside[0] if len(self.paths) == len(beside) == 1 and beside[0].is_file() else None

    @property
    def is_hosted(self) -> bool:
        """Whether the files are other people's, so that a board is due whatever they hold."""
        return bool(self.entries or self.live or any(map(is_among_entries, self.paths)))


def requests_for(
    submissions: Submissions,
    task: TaskLike | Sequence[TaskLike] | None,
    baseline: str | Sequence[str] | None,
    rename: Mapping[str, str] | Sequence[str] | None,
    **options: Any,
) -> list[Request]:
    """One for each task. Several tasks take a submission each, or one folder of their folders."""
    if isinstance(rename, Mapping):
        rename = [f"{old}={new}" for old, new in rename.items()]
    options |= {"baselines": listed(baseline or ()), "rename": listed(rename or ())}
    tasks: list[Any] = list(task) if isinstance(task, list | tuple) else [task]
    if len(tasks) < 2:
        return [Request(submissions, next(iter(tasks), None), **options)]
    if options.get("by") or options.get("entries"):
        raise UsageError("--by and --entries are for one task at a time.")
    given = as_list(submissions)
    if len(given) == 1 and is_path(given[0]):
        from walsbench.running.saving import default_folder

        tasks = [load_task(x, options.get("split")) for x in tasks]
        given = [Path(given[0], default_folder(x).name) for x in tasks]
    if len(given) != len(tasks):
        raise UsageError(
            f"For {len(tasks)} tasks, name {len(tasks)} folders in the same order, or the one "
            "that holds them, such as `submissions`."
        )
    return [Request(x, task, **options) for x, task in zip(given, tasks, strict=True)]
