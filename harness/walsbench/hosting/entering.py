"""`enter`: taking a team's file into the folder and the table of entries."""

from __future__ import annotations

import logging
import re
import time as clock
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from walsbench.core.errors import InputError, UsageError, WalsbenchError, some
from walsbench.core.spelling import key
from walsbench.core.task import Task
from walsbench.entries.companions import companions
from walsbench.entries.competitors import competitors_among
from walsbench.entries.entry import Entry, Status, having, refuse_if_none_is_scored, warn
from walsbench.entries.files import File, is_litter
from walsbench.entries.finding import ENTRIES, find_entries
from walsbench.entries.lookups import warn_of_lookups
from walsbench.entries.manifest import apply_table, checked_row, table_beside, table_with
from walsbench.entries.reading import read_entries
from walsbench.entries.rules import apply_rules
from walsbench.files.disk import write_together, writing_errors
from walsbench.files.outputs import PathLike
from walsbench.tasks.hosted import rules_for
from walsbench.tasks.loading import TaskLike, load_task

log = logging.getLogger("walsbench")

_NUMBER = re.compile(r"([0-9]+)-")
_NO_FOLDER_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|]|[. ]$|^$')
_PATIENCE, _PAUSE = 30, 0.05  # seconds, in waiting for another call to finish


@dataclass(frozen=True)
class Receipt:
    """What became of a file that was entered."""

    path: Path
    """Where it is stored."""
    name: str
    """What the board calls it."""
    time: datetime
    status: Status
    """Under the task's rules, with the team's entries so far."""
    reason: str
    """Why it is not ranked, if it is not."""


def enter(
    file: PathLike,
    task: TaskLike,
    team: str,
    *,
    name: str = "",
    track: str = "",
    contrastive: bool = False,
    time: datetime | str | None = None,
    out: PathLike = ENTRIES,
    entries: PathLike | None = None,
) -> Receipt:
    """Check a team's file, store it in `out/TEAM` under a new name, and list it with its time.

    Its record and probabilities go with it. A file that cannot be scored raises an `InputError`,
    and is not stored. `time` is when it came, and by default now. `entries` is the table of
    entries, by default `entries.csv`.
    """
    file, folder, loaded = Path(file), Path(out), load_task(task)
    table = Path(entries) if entries is not None else table_beside(folder)
    team, rules = _spelt_as_before(team.strip(), folder), rules_for(loaded)
    row = {"team": team, "name": name, "track": track, "role": "contrastive" * contrastive}
    row = checked_row(row | {"time": str(time or datetime.now(UTC).replace(microsecond=0))}, rules)

    if not file.is_file():
        raise InputError("it is no file. Name one submission, or a zip of one", file)
    sent = find_entries(file)
    read_entries(sent, loaded, all_faults=False)
    entry = only_entry(sent, loaded)
    warn(sent)
    warn_of_lookups([entry])

    with _locked(table):
        contents = _stored(File(file, (file.name,)), folder / team)
        path = next(iter(contents))
        unlisted = [] if table.exists() else _filed_by_hand(folder)
        contents[table] = table_with(table, [*unlisted, row | {"file": path.name}], rules)
        write_together(contents)
    return _receipt(path, folder, table, loaded)


def only_entry(entries: list[Entry], task: Task) -> Entry:
    """The one submission among files that have been read. It must answer the whole test set."""
    refuse_if_none_is_scored(entries)
    entry, *others = having(entries, "ranked")
    if others:
        names = some(x.name for x in (entry, *others))
        raise WalsbenchError(f"There are several entries in it: {names}. Send one at a time.")
    if entry.task is not task:  # its record names dev, a fold or a sample
        raise WalsbenchError(f"{entry.name} answers {entry.caption}, and not the whole test set.")
    return entry


def _spelt_as_before(team: str, folder: Path) -> str:
    """`Ada` is the team `ada`, or a slip of the pen would give it a second allowance of entries."""
    if _NO_FOLDER_NAME.search(team) or is_litter(team):
        raise UsageError(f"A team's name must be able to name a folder, unlike {team!r}.")
    teams = {key(x.name): x.name for x in folder.glob("*") if x.is_dir()}
    return team if team in teams.values() else teams.get(key(team), team)


def _stored(file: File, folder: Path) -> dict[Path, bytes]:
    """The file and then its companions, each under its own name with the team's next number."""
    earlier = {x: int(found[1]) for x in folder.glob("*") if (found := _NUMBER.match(x.name))}
    number, data = max(earlier.values(), default=0) + 1, file.read()
    for twin in (x for x in sorted(earlier) if x.is_file() and x.read_bytes() == data):
        log.warning("It is the same as %s, and counts as another entry.", twin)
    return {folder / f"{number}-{x.name}": x.read() for x in (file, *companions(file))}


def _filed_by_hand(folder: Path) -> list[dict[str, str]]:
    """Rows for the entries that came before the table, which would otherwise be passed over."""
    found = having(find_entries(folder), "ranked") if folder.is_dir() else []
    files = {(x.team, x.file.path) for x in found if x.team and not x.looks_like}
    return [{"team": team, "file": x.relative_to(folder).as_posix()} for team, x in sorted(files)]


def _receipt(path: Path, folder: Path, table: Path, task: Task) -> Receipt:
    """An entry's fate depends on its own team's entries alone, so no others are read."""
    entries = find_entries(folder)
    apply_table(entries, table, rules_for(task))
    teams = [x for x in entries if x.team == path.parent.name]
    apply_rules(competitors_among(teams, task, split_is_fixed=True), rules_for(task), True)
    entry = next(x for x in teams if x.file.path == path and x.has_score)
    assert entry.time is not None
    return Receipt(path, entry.display_name or entry.name, entry.time, entry.status, entry.reason)


@contextmanager
def _locked(table: Path) -> Iterator[None]:
    """Two calls at once would take the same number, or lose each other's row."""
    lock, start = table.with_name(f".{table.name}.lock"), clock.monotonic()
    with writing_errors(table):
        table.parent.mkdir(parents=True, exist_ok=True)
        while True:
            try:
                lock.mkdir()
                break
            except FileExistsError:
                if clock.monotonic() - start > _PATIENCE:
                    raise InputError(
                        "it is locked. If no `enter` is running, remove", lock
                    ) from None
                clock.sleep(_PAUSE)
    try:
        yield
    finally:
        lock.rmdir()
