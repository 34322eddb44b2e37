"""One file that was handed in, with all that is known of it and what has become of it."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from walsbench.core.errors import InputError, WalsbenchError, locate
from walsbench.core.task import UNKNOWN, Task
from walsbench.entries.files import File
from walsbench.metrics.marking import mark
from walsbench.metrics.marks import Marks
from walsbench.migrations.runs import without_secret
from walsbench.running.record import Record
from walsbench.submissions.reading import Fault

log = logging.getLogger("walsbench")

Status = Literal[
    "ranked",
    "late",
    "over the limit",
    "replaced",
    "contrastive",
    "trial",
    "control",
    "failed",
    "passed over",
]
"""A trial is a run with `--limit`, and a control an anonymised one. The last two have no score."""


UNTIMED = datetime.min.replace(tzinfo=UTC)
"""An entry without a time comes before all that have one."""
TRACKS = ("constrained", "unconstrained")
_WORD_START = "(?<![a-z])"
_NEGATION = rf"{_WORD_START}(?:un|non|not)[\W_]*|(?<!r)un"  # `runconstrained` may be either
_TRACK = re.compile(rf"(?:({_NEGATION})|{_WORD_START})constrained(?![a-z])")


@dataclass(eq=False)
class Entry:
    """A row of the manifest. Looking through a folder, the organiser's table, reading the file and
    the task's rules each fill in their part. It is `ranked` until one of them says otherwise.
    """

    file: File
    root: Path
    """The folder of entries, from which the file's `parts` count."""
    name: str
    """Files share one only if they are the folds and seeds of one run."""
    team: str | None = None
    record: Record | None = None
    probabilities: File | None = None
    looks_like: str | None = None
    """What its name says that it is, if no submission. It is still an entry if it reads as one."""

    display_name: str | None = None
    listed_track: str | None = None
    contrastive: bool = False
    time: datetime | None = None

    task: Task = field(init=False, repr=False)
    """The split that the file answers, or the sample of it if the run had a limit."""
    answers: NDArray[np.int32] = field(init=False, repr=False)
    """For every asked cell, scored or not."""
    faults: list[Fault] = field(default_factory=list)

    status: Status = "ranked"
    reason: str = ""
    """Why it is not ranked. For a file without a score, it starts with the file's location."""

    def reject(self, status: Literal["failed", "passed over"], cause: str | Exception) -> None:
        """Leave it without a score. An `InputError` names its file already."""
        text = str(cause) if isinstance(cause, InputError) else locate(str(cause), self.location)
        self.status, self.reason = status, without_secret(text)

    def refuse(self, error: Exception) -> None:
        """It cannot be read: a failure, unless its name had said that it is no submission."""
        if self.looks_like:
            self.reject("passed over", self.looks_like)
        else:
            is_ours = isinstance(error, WalsbenchError)
            self.reject("failed", error if is_ours else f"it cannot be read ({error!r})")

    @property
    def has_score(self) -> bool:
        return self.status not in ("failed", "passed over")

    @property
    def location(self) -> str:
        return without_secret(self.file.location)

    @property
    def is_sample(self) -> bool:
        """Whether it lies in the folder of the fold or seed that its record names."""
        folders = self.record.sample_folders if self.record else ()
        return any(x in folders for x in self.file.parts[-2:-1])

    @property
    def owner(self) -> str | Path:
        """Equal for the entries of one team. A file or zip outside any team is its own."""
        return self.team or self.root / self.file.parts[0]

    @property
    def limit(self) -> int | None:
        """The size of the sample that it answers, if that is not the whole split."""
        return self.record.limit if self.record and self.record.limit == len(self.answers) else None

    @property
    def caption(self) -> str:
        return caption(self.task, self.limit)

    @property
    def missing(self) -> int:
        return int((self.answers == UNKNOWN).sum())

    @property
    def declared_track(self) -> str | None:
        """The organiser's word. Failing that, any sign of outside resources counts."""
        signs = [named_track(x) for x in self.file.parts]
        if self.record:
            signs.append("unconstrained" if self.record.resources else self.record.track)
        return self.listed_track or max(filter(None, signs), key=TRACKS.index, default=None)

    @property
    def track(self) -> str:
        return self.declared_track or "constrained"

    @cached_property
    def marks(self) -> Marks:
        """Reading sets them at once where there are probabilities, which are too large to keep."""
        return mark(self.task, self.answers)


def having(entries: Iterable[Entry], status: Status) -> list[Entry]:
    return [entry for entry in entries if entry.status == status]


def refuse_if_none_is_scored(entries: Sequence[Entry]) -> None:
    if not any(entry.has_score for entry in entries):
        causes = [x.reason for x in having(entries, "failed") or entries]
        raise InputError("\n".join(causes) or "There is no submission there.")


def warn(entries: Sequence[Entry]) -> None:
    """Log the first fault of each kind in each file, and each file that has no score."""
    for entry in entries:
        for fault in first_of_each_kind(entry.faults):
            log.warning("%s", locate(f"{fault.kind}: {fault.detail}", entry.location, fault.line))
    for entry in having(entries, "passed over"):
        log.info("Passed over %s", entry.reason)
    for entry in having(entries, "failed"):
        log.error("%s", entry.reason)


def named_track(text: str) -> str | None:
    """The track that a name spells, as in `run_unconstrained` or `myUn-constrained`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    negations = [match[1] for match in _TRACK.finditer(words)]
    return TRACKS[any(negations)] if negations else None


def caption(task: Task, limit: int | None) -> str:
    return task.caption + (f", a sample of {limit:,} cells" if limit else "")


def first_of_each_kind(
    faults: Iterable[Fault], shown: int = 1, more: str = "see `walsbench validate`"
) -> list[Fault]:
    """The first few faults of each kind. The last of them counts the rest, and says `more`."""
    kinds: dict[str, list[Fault]] = {}
    for fault in faults:
        kinds.setdefault(fault.kind, []).append(fault)
    firsts = []
    for alike in kinds.values():
        firsts += alike[:shown]
        if rest := len(alike[shown:]):
            firsts[-1] = replace(
                firsts[-1], detail=f"{firsts[-1].detail} (and {rest:,} more: {more})"
            )
    return firsts
