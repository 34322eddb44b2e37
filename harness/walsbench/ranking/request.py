"""Which leaderboard is wanted."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from walsbench.entries.finding import Submissions, as_list, is_among_entries, is_path
from walsbench.files.outputs import PathLike
from walsbench.tasks.loading import TaskLike


@dataclass(frozen=True)
class Request:
    """The arguments that say which leaderboard is wanted, whatever its format."""

    submissions: Submissions
    task: TaskLike | None
    by: str | None = None
    baseline: str | None = None
    seed: int = 0
    split: str | None = None
    entries: PathLike | None = None
    live: bool = False
    final: bool = False
    """Whether the task is over, so that its gold is no secret."""
    private: bool = False
    """Whether the board stays with the one who holds the gold."""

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
