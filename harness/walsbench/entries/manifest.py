"""The organiser's table of entries: who sent each file, when, and as what."""

import csv
import io
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path, PurePosixPath
from typing import Any

from walsbench.core.errors import InputError, UsageError, locate, printable, some
from walsbench.entries.entry import TRACKS, UNTIMED, Entry, named_track
from walsbench.entries.files import File
from walsbench.files.disk import read_bytes
from walsbench.files.headings import plain
from walsbench.files.rows import rows_of
from walsbench.files.spreadsheet import BYTE_ORDER_MARK, as_text
from walsbench.tasks.hosted import Rules

log = logging.getLogger("walsbench")
_HEADINGS = {
    "team": ("team", "teamname"),
    "file": ("file", "filename", "path"),
    "name": ("name", "displayname", "display"),
    "track": ("track",),
    "role": ("role", "primary", "primaryorcontrastive", "kind", "type", "status"),
    "time": ("time", "timestamp", "submitted", "submittedat", "received", "date"),
}
_COLUMNS = {word: column for column, words in _HEADINGS.items() for word in words}
_PRIMARY, _CONTRASTIVE = ("", "primary", "yes", "true", "1"), ("contrastive", "no", "false", "0")


@dataclass(frozen=True)
class _Row:
    line: int
    team: str
    file: str
    fields: dict[str, Any]
    """Those of `Entry`."""

    @property
    def order(self) -> tuple[datetime, int]:
        return self.fields["time"] or UNTIMED, self.line


def table_beside(folder: Path) -> Path:
    """Where the table of a folder of entries lies by default."""
    return folder.parent / f"{folder.name}.csv"


def apply_table(entries: list[Entry], table: Path, rules: Rules) -> None:
    """Fill in what the table says. A file that it lacks is passed over, and an absent one fails.

    A row's file is looked for in its team's folder, in the folder of entries, and beside the
    table. It may be a zip or a folder, and then stands for all that no other row names.
    """
    places: dict[str, list[Entry]] = {}
    for entry in entries:
        for way in _places(entry):
            places.setdefault(way, []).append(entry)
    listings, absent = dict[str, list[_Row]](), []
    for row in _rows(table, _zone(rules)):
        beside = os.path.abspath(table.parent / row.file)  # noqa: PTH100 (a link keeps its name)
        place = next((x for x in (f"{row.team}/{row.file}", row.file, beside) if x in places), None)
        if place is None:
            absent.append(_absent(row, table))
        else:
            listings.setdefault(place, []).append(row)
    found = [(places[x], _latest(rows, places[x], table)) for x, rows in listings.items()]
    widest_first = sorted(found, key=lambda x: -len(x[0]))
    rows = {entry: row for covered, row in widest_first for entry in covered}

    names = {entry.name for entry in entries}
    for entry in entries:
        if (listed := rows.get(entry)) is None:
            entry.reject("passed over", "the table of entries does not list it")
            continue
        if not entry.team and f"{listed.team}/{entry.name}" not in names:
            entry.name = f"{listed.team}/{entry.name}"
        vars(entry).update(listed.fields, team=listed.team)
    entries += absent


def checked_row(cells: Mapping[str, str], rules: Rules) -> dict[str, str]:
    """A new row, with its time spelt in full."""
    try:
        time = _fields(cells, _zone(rules))["time"]
    except ValueError as error:
        raise UsageError(str(error)) from None
    return {**cells, "time": time.isoformat(" ") if time else ""}


def table_with(table: Path, rows: Sequence[Mapping[str, str]], rules: Rules) -> bytes:
    """The table's content with more rows. It keeps its own columns, headings and separator."""
    delimiter, lines = ",", [list(_HEADINGS)]
    if table.exists():
        found = rows_of(read_bytes(table), table)
        if found.origin.workbook:
            raise InputError("rows are added only to a CSV or TSV table. Save it as one", table)
        list(
            _rows(table, _zone(rules))
        )  # a fault in it must stop the call before anything is stored
        delimiter, lines = found.origin.delimiter, [list(fields) for _, fields in found.records]
    header = lines[0]
    present = [_COLUMNS.get(plain(heading), "") for heading in header]
    added = [x for x in _HEADINGS if x not in present and any(row.get(x) for row in rows)]
    header += added
    lines += ([row.get(column, "") for column in (*present, *added)] for row in rows)
    csv.writer(out := io.StringIO(), delimiter=delimiter).writerows(map(as_text, x) for x in lines)
    text = out.getvalue()
    return (BYTE_ORDER_MARK * (not text.isascii()) + text).encode()


def _latest(rows: list[_Row], entries: list[Entry], table: Path) -> _Row:
    """A file that is listed twice was replaced by a resubmission, so the later row describes it."""
    latest, lines = max(rows, key=lambda row: row.order), some(row.line for row in rows)
    if len({row.team for row in rows}) > 1:
        for entry in entries:
            entry.reject("failed", f"lines {lines} of {table.name} give it to different teams")
    elif len(rows) > 1:
        cause = (
            f"{latest.file} is on lines {lines}, and only this one, the latest, is used. "
            "`walsbench enter` keeps a resubmission under a name of its own"
        )
        log.warning("%s", locate(cause, table, latest.line))
    return latest


def _places(entry: Entry) -> set[str]:
    """All that a row may call it: its name, its path, or that of a folder or zip around it."""
    parts = entry.file.parts
    ways = ["/".join(parts[:n]) for n in range(1, len(parts) + 1)]
    return {entry.name, *ways, *(str(entry.root / way) for way in ways)}


def _absent(row: _Row, table: Path) -> Entry:
    parts = (row.team, PurePosixPath(row.file).name)
    entry = Entry(File(Path(*parts), parts), table.parent, printable("/".join(parts)), row.team)
    entry.reject("failed", f"line {row.line} of {table.name} lists it, but it is not there")
    return entry


def _rows(table: Path, zone: tzinfo) -> Iterator[_Row]:
    rows = iter(rows_of(read_bytes(table), table).records)
    line, header = next(rows, (1, []))
    columns = [_COLUMNS.get(plain(heading), "") for heading in header]
    if not {"team", "file"} <= set(columns):
        raise InputError(f"its headings must be team, file and any of {_optional()}", table, line)
    if twice := [x for x in _HEADINGS if columns.count(x) > 1]:
        both = some(x for x, column in zip(header, columns, strict=True) if column == twice[0])
        raise InputError(f"these columns both give the {twice[0]}: {both}", table, line)
    if unused := [x for x, column in zip(header, columns, strict=True) if x and not column]:
        log.warning("%s", locate(f"ignored {some(unused)}: not among {_optional()}", table, line))
    for line, fields in rows:
        if any(fields[len(columns) :]):
            raise InputError("it has more fields than there are headings", table, line)
        cells = dict.fromkeys(_HEADINGS, "") | dict(zip(columns, fields, strict=False))
        try:
            if not (cells["team"] and cells["file"]):
                raise ValueError("every row needs a team and a file")
            given = _fields(cells, zone)
        except ValueError as error:
            raise InputError(str(error), table, line) from None
        file = str(PurePosixPath(cells["file"].replace("\\", "/")))
        yield _Row(line, printable(cells["team"]), file, given)


def _fields(cells: Mapping[str, str], zone: tzinfo) -> dict[str, Any]:
    """Those of `Entry`. Raises `ValueError`."""
    return {
        "display_name": printable(cells["name"]) or None,
        "listed_track": _track(cells["track"]),
        "contrastive": _is_contrastive(cells["role"]),
        "time": _time(cells["time"], zone),
    }


def _zone(rules: Rules) -> tzinfo:
    """Of a time that names none."""
    return (rules.deadline and rules.deadline.tzinfo) or UTC


def _optional() -> str:
    return some(list(_HEADINGS)[2:])


def _track(text: str) -> str | None:
    if text and not named_track(text):
        raise ValueError(f"the track is {' or '.join(TRACKS)}, not {text!r}")
    return named_track(text)


def _is_contrastive(text: str) -> bool:
    if plain(text) not in (*_PRIMARY, *_CONTRASTIVE):
        raise ValueError(f"the role is primary or contrastive, not {text!r}")
    return plain(text) in _CONTRASTIVE


def _time(text: str, zone: tzinfo) -> datetime | None:
    if not text:
        return None
    try:
        time = datetime.fromisoformat(text.replace(" UTC", "Z"))
    except ValueError:
        raise ValueError(f"write the time as 2027-03-01 17:30+01:00, not {text!r}") from None
    return time if time.tzinfo else time.replace(tzinfo=zone)
