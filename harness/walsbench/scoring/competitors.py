"""From files to the systems of one leaderboard: their split, and each system's folds and seeds."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from walsbench.errors import some
from walsbench.progress import Report
from walsbench.running.record import Record
from walsbench.scoring.entries import Entry, EntryReader, Failure, Intake
from walsbench.scoring.tracks import TRACKS
from walsbench.scoring.upload import Upload
from walsbench.tasks.model import Task


@dataclass(frozen=True, eq=False)
class Competitor:
    """One entry: a file, or the files of one run's folds and seeds."""

    files: list[Entry]

    @property
    def upload(self) -> Upload:
        return self.files[0].upload

    @property
    def name(self) -> str:
        return self.upload.name

    @property
    def time(self) -> datetime | None:
        return self.upload.listing.time

    @property
    def track(self) -> str:
        return max((file.track for file in self.files), key=TRACKS.index)

    @property
    def records(self) -> list[Record]:
        return [file.upload.record for file in self.files if file.upload.record]

    @property
    def tasks(self) -> dict[str, Task]:
        """By split."""
        return {file.task.split: file.task for file in self.files}

    @property
    def gives_probabilities(self) -> bool:
        return all(file.with_probabilities is not None for file in self.files)

    @property
    def limit(self) -> int | None:
        return self.files[0].limit


def read_competitors(
    uploads: list[Upload], task: Task, intake: Intake, split_is_fixed: bool, report: Report
) -> list[Competitor]:
    """The systems that can be compared, by name. `intake` gets every file's fate.

    The board is on the task's own split. Unless that is fixed, it moves to dev or folds where no
    file answers the own split, and to folds where most systems lie in folders of folds and no
    team answers the own split.
    """
    reader, board = EntryReader(task), _kind(task.split)
    claims = {_kind(reader.claimed_split(x)) for x in uploads} - {board}
    own = [x for x in uploads if reader.claimed_split(x) == task.split]
    reader.read_into(intake, own, report, all_faults=False)
    others = [x for x in uploads if reader.claimed_split(x) != task.split]

    def of_kind(kind: str) -> list[Upload]:
        return [x for x in others if _kind(reader.claimed_split(x)) == kind]

    if claims and not split_is_fixed and task.split == "test":
        in_folds = {x.name for x in of_kind("folds") if x.file.parts[0] == reader.claimed_split(x)}
        of_teams = any(x.upload.team for x in intake.entries)
        if not intake.entries:
            board = max(sorted(claims), key=lambda kind: len({x.name for x in of_kind(kind)}))
        elif not of_teams and len(in_folds) > len({x.name for x in intake.entries}):
            board = "folds"
    if board != _kind(task.split):
        moved = of_kind(board)
        others = [x for x in others if _kind(reader.claimed_split(x)) != board]
        others += [entry.upload for entry in intake.entries]
        intake.entries.clear()
        reader.read_into(intake, moved, report, all_faults=False)
    else:
        board = task.split
    for upload in others:
        cause = f"it answers {reader.claimed_split(upload)}, but this leaderboard is on {board}"
        intake.failures.append(Failure.of(upload, cause))
    return _complete(intake)


def _kind(split: str) -> str:
    return "folds" if split.startswith("fold-") else split


def _complete(intake: Intake) -> list[Competitor]:
    """The systems that answer all the board's folds, with the same code."""
    runs: dict[str, list[Entry]] = {}
    for entry in sorted(intake.entries, key=lambda x: (len(x.task.split), x.task.split)):
        runs.setdefault(entry.name, []).append(entry)
    splits = _usual_splits(list(map(Competitor, runs.values())))
    competitors = []
    for name, files in sorted(runs.items()):
        competitor = Competitor([file for file in files if file.task.split in splits])
        if lacking := [x for x in splits if x not in competitor.tasks]:
            cause = f"{name} lacks {some(lacking)}, which other systems answer"
        elif len({(x.code_sha256, x.limit) for x in competitor.records}) > 1:
            cause = f"the code of {name} changed between its folds or seeds: run them all again"
        else:
            competitors.append(competitor)
            intake.passed_over += [
                Failure.of(x.upload, f"too few of the other systems answer {x.task.split}")
                for x in files
                if x.task.split not in splits
            ]
            continue
        intake.failures += [Failure.of(file.upload, cause) for file in files]
    return competitors


def _usual_splits(systems: list[Competitor]) -> list[str]:
    """Those that most systems answer, so that one system's further fold fails no other."""
    counts = Counter(split for system in systems for split in system.tasks)
    return [split for split, count in counts.items() if 2 * count > len(systems)] or list(counts)
