"""From files to the systems of one leaderboard: its split, and each system's folds and seeds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from walsbench.core.errors import WalsbenchError
from walsbench.core.task import Task
from walsbench.entries.entry import TRACKS, Entry, Status, having
from walsbench.entries.reading import read_entries
from walsbench.running.record import Record


@dataclass(eq=False)
class Competitor:
    """What is ranked as one: a file, or the files of one run's folds and seeds."""

    files: list[Entry]
    control: Competitor | None = None
    """The same run, anonymised."""
    display_name: str = ""
    """What people see. It is unique on the board."""

    @property
    def first(self) -> Entry:
        """It speaks for all in name, team, time and status."""
        return self.files[0]

    @property
    def name(self) -> str:
        return self.first.name

    @property
    def track(self) -> str:
        return max((file.track for file in self.files), key=TRACKS.index)

    @property
    def records(self) -> list[Record]:
        return [file.record for file in self.files if file.record]

    @property
    def tasks(self) -> dict[str, Task]:
        """By split."""
        return {file.task.split: file.task for file in self.files}

    @property
    def gives_probabilities(self) -> bool:
        return all(file.marks.confidence is not None for file in self.files)

    def set_apart(self, status: Status, reason: str) -> None:
        for file in self.files:
            file.status, file.reason = status, reason


def competitors_among(
    entries: Sequence[Entry], task: Task, split_is_fixed: bool
) -> list[Competitor]:
    """Read the entries, and give the systems that can be compared, in the order of their names.

    The board is on the task's own split. Unless that is fixed, it is on dev or on folds if every
    entry's record says so.
    """
    claims = {x: x.record.split if x.record else task.split for x in having(entries, "ranked")}
    kinds = {_kind(split) for entry, split in claims.items() if not entry.looks_like}
    moves = not split_is_fixed and task.split == "test" and len(kinds) == 1
    board = kinds.pop() if moves else task.split
    for entry, split in claims.items():
        if board not in (split, _kind(split)):
            entry.refuse(WalsbenchError(f"it answers {split}, but this leaderboard is on {board}"))
    read_entries(entries, task, all_faults=False)

    runs: dict[str, list[Entry]] = {}
    for entry in sorted(having(entries, "ranked"), key=lambda x: (len(x.task.split), x.task.split)):
        runs.setdefault(entry.name, []).append(entry)
    answered = [{file.task.split for file in files} for files in runs.values()]
    shared = set.intersection(*answered) if answered else set()
    found = (_on_splits(files, shared) for _, files in sorted(runs.items()))
    competitors = [x for x in found if x]
    _give_display_names(competitors)
    return competitors


def _give_display_names(competitors: list[Competitor]) -> None:
    """The organiser's, followed by the entry's own name where several would look the same."""
    wanted = {x: x.first.display_name or x.name for x in competitors}
    uses = Counter(wanted.values())
    for competitor, name in wanted.items():
        is_clear = uses[name] == 1 or name == competitor.name
        competitor.display_name = name if is_clear else f"{name} ({competitor.name})"


def _kind(split: str) -> str:
    return "folds" if split.startswith("fold-") else split


def _on_splits(files: list[Entry], splits: set[str]) -> Competitor | None:
    """One run's files for the folds that every system answers, if they are of the same code."""
    kept = Competitor([file for file in files if file.task.split in splits])
    if not kept.files:
        cause = "the systems have no fold in common"
    elif len({(x.code_sha256, x.limit) for x in kept.records}) > 1:
        cause = f"the code of {kept.name} changed between its folds or seeds: run them all again"
    else:
        for file in (x for x in files if x not in kept.files):
            file.reject("passed over", f"not all the other systems answer {file.task.split}")
        return kept
    for file in files:
        file.reject("failed", cause)
    return None
