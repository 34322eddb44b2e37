"""Filled tables of releases 0.1.0 and 0.2.0, which marked their guesses outside the cells.

0.2.0 listed a wide table's guesses in a status table: a file beside it, or a sheet. 0.1.0 only gave
them italics and a colour in a workbook, and in a long table did not record what it had guessed.
"""

import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from io import BytesIO
from itertools import chain, islice, product
from pathlib import Path
from typing import Any

from walsbench.core.errors import InputError
from walsbench.core.spelling import distinct, form_of, key, text_of
from walsbench.files.delimited import NumberedRow, Origin, Rows
from walsbench.files.disk import read_bytes, resolved
from walsbench.files.guesses import GUESS_MARK
from walsbench.files.rows import rows_of
from walsbench.files.table import InputTable, plain_table

COLOURS = ("9ECAE1", "DEEBF7", "FEE6CE", "FDAE6B", "D9D9D9", "C7E9C0")
"""Those of their workbooks. Later releases have others, so that a look tells the release."""
_PREDICTED = COLOURS[:4]
_CORNER = "Language_ID"
_STATUS = re.compile(r"(?:predicted|looked up)(?: \([0-9.]+\))?: (.*)", re.DOTALL)
_SHEETS = ("Key", "Values", "Accuracy", "Contradicted", "Uncertain", "Status", "Runner-up")

_Grid = Sequence[Sequence[str]]
_Cell = tuple[int, int]


def status_file(table: Path) -> Path | None:
    """The status table of `filled.csv` is `filled.status.csv`."""
    table = resolved(table.with_suffix("") if table.suffix == ".gz" else table)
    path = table.with_name(f"{table.stem}.status{table.suffix}")
    return path if path.is_file() else None


def with_marks(rows: Rows, path: Path) -> Rows:
    """The rows, with a question mark in each cell that still holds an earlier release's guess."""
    origin, beside = rows.origin, status_file(path)
    statuses = _sheet(origin, "Status", path)
    if beside and not origin.workbook:
        statuses = plain_table(rows_of(read_bytes(beside), beside).records, beside)
    listed = _listed_guesses(statuses)
    is_status_table = bool(listed) or statuses.header[:1] == [_CORNER]
    coloured = [] if is_status_table else list(_coloured_cells(origin, path))
    if not (listed or coloured):
        return replace(rows, records=_unless_statuses(rows.records, path))

    records = dict(rows.records)
    width = max(map(len, records.values()), default=0)
    grid = [fields + [""] * (width - len(fields)) for fields in records.values()]
    if listed:
        guessed = _holding(grid, statuses, listed, path)
    else:
        review = _sheet(origin, "Uncertain", path)
        triples = zip(review["code"], review["feature"], review["value"], strict=True)
        reviewed = {(code, feature): value for code, feature, value in triples}
        row_of = {line: at for at, line in enumerate(records)}
        guessed = [(row_of[line], column) for line, column in coloured if line in row_of]
        guessed = [cell for cell in guessed if not _was_changed(grid, cell, reviewed)]
    for row, column in guessed:
        grid[row][column] += GUESS_MARK
    return replace(rows, records=zip(records, grid, strict=True))


def unrecorded_guesses(table: InputTable) -> list[str]:
    """What each row of 0.1.0's long table held, going by the code or the name beside its value."""
    beside = table["code_id" if "code_id" in table.roles else "value_name"]
    rows = list(zip(table["feature"], beside, table["value"], strict=True))
    counts = Counter(rows)
    usual = {row[:2]: row for row, _ in reversed(counts.most_common())}

    def guess(row: tuple[str, str, str]) -> str:
        _, name, value = row
        fits = not name or name == value or " + " in name or counts[row] == counts[usual[row[:2]]]
        return value if fits else usual[row[:2]][2]

    return list(map(guess, rows))


def upgrade_workbook(book: Any, table: Any, texts: Any) -> None:
    """Move the marks of an earlier workbook into its cells, as `texts` has them, from row 0."""
    from openpyxl.styles import Font, PatternFill

    if "Key" not in book or not str(book["Key"]["A3"].fill.fgColor.rgb).endswith(COLOURS[0]):
        return
    for title in set(_SHEETS).intersection(book.sheetnames) - {table.title}:
        del book[title]
    table.data_validations.dataValidation = [
        rule
        for rule in table.data_validations.dataValidation
        if "Values!" not in str(rule.formula1)
    ]
    for cell in (x for row in table.rows for x in row):
        if cell.comment and cell.comment.text.startswith(("Predicted: ", "Looked up: ")):
            cell.comment = None
        if str(cell.fill.fgColor.rgb).endswith(COLOURS):
            cell.fill, cell.font = PatternFill(), Font(cell.font.name, cell.font.sz)
        marked = text_of(cell.value) + GUESS_MARK
        if cell.value is not None and texts[cell.row - 1, cell.column - 1] == marked:
            cell.value, cell.data_type = marked, "s"


def _sheet(origin: Origin, title: str, path: Path) -> InputTable:
    has_it = title in origin.sheets and title != origin.sheet
    return plain_table(rows_of(origin.workbook, path, title).records if has_it else [], path)


def _unless_statuses(records: Iterator[NumberedRow], path: Path) -> Iterator[NumberedRow]:
    head = list(islice(records, 10))
    texts = (text for _, fields in head for text in fields[1:])
    if (
        head
        and head[0][1][0] == _CORNER
        and "Note" not in head[0][1]
        and any(map(_STATUS.match, texts))
    ):
        raise InputError("this is a status table. Name the table that it belongs to", path)
    return chain(head, records)


def _codes(statuses: InputTable) -> Sequence[str]:
    return statuses.columns[statuses.header.index(_CORNER) if _CORNER in statuses.header else 0]


def _listed_guesses(statuses: InputTable) -> dict[tuple[str, str], str]:
    """By language code and feature ID."""
    return {
        (code, feature): match[1]
        for feature, column in zip(statuses.header, statuses.columns, strict=True)
        for code, text in zip(_codes(statuses), column, strict=True)
        if (match := _STATUS.fullmatch(text))
    }


def _holding(
    grid: _Grid, statuses: InputTable, listed: dict[tuple[str, str], str], path: Path
) -> list[_Cell]:
    """The cells that hold the guesses listed for them, in a table that may be transposed."""
    turned = list(zip(*grid, strict=True))
    codes, ids = _codes(statuses), statuses.header

    def fit(rows: _Grid, columns: _Grid) -> int:
        return len(_most_named(columns, codes)[1]) + len(_most_named(rows, ids)[1])

    is_turned = fit(turned, grid) > fit(grid, turned)
    rows, columns = (turned, grid) if is_turned else (grid, turned)
    names, row_of = _most_named(columns, codes)
    headings, column_of = _most_named(rows, ids)
    for at in set(range(len(rows))).difference(row_of.values()):  # named, but without a code
        row_of |= dict.fromkeys(set(rows[at]).intersection(codes).difference(row_of), at)
    new_rows = sorted(set(range(len(rows))).difference(row_of.values()))
    new_columns = sorted(set(range(len(columns))).difference(column_of.values()))

    found = []
    for (code, feature), guess in listed.items():
        row, column = row_of.get(code), column_of.get(feature)
        if row is not None and column is not None and form_of(rows[row][column]) == form_of(guess):
            found.append((column, row) if is_turned else (row, column))
            continue
        # It may have moved: to a new name, or among the rows of one name.
        namesakes = [] if row is None else [at for at, x in enumerate(names) if x == names[row]]
        places = product(namesakes or new_rows, new_columns if column is None else [column])
        if moved := [x for x in places if form_of(rows[x[0]][x[1]]) == form_of(guess)]:
            name, heading = names[moved[0][0]], headings[moved[0][1]]
            cause = f"its status table has a guess for {code!r} in {feature!r}, which may now stand"
            advice = "Give each language and feature one name of its own, the same in both tables"
            raise InputError(f"{cause} at {name!r} in {heading!r}. {advice}", path)
    return found


def _most_named(lines: _Grid, names: Iterable[str]) -> tuple[Sequence[str], dict[str, int]]:
    """The row or column that has the most of these names, and where it has each."""
    wanted = {key(name): name for name in names}
    best = max(lines, key=lambda line: len(wanted.keys() & map(key, set(line))))
    keys = map(key, distinct(best))
    return best, {wanted[x]: at for at, x in enumerate(keys) if x in wanted}


def _coloured_cells(origin: Origin, path: Path) -> Iterator[_Cell]:
    """The line and column of the cells that look predicted, but for those with a new value."""
    if not origin.workbook:
        return
    with zipfile.ZipFile(BytesIO(origin.workbook)) as archive:
        styles = b"".join(archive.read(x) for x in archive.namelist() if "styles" in x)
    if not any(colour.encode() in styles for colour in _PREDICTED):
        return
    import openpyxl

    values = _sheet(origin, "Values", path)
    listed = set(values.header).union(*values.columns)
    sheet: Any = openpyxl.load_workbook(BytesIO(origin.workbook), read_only=True)[origin.sheet]
    for cell in (x for row in sheet.rows for x in row if x.value is not None):
        is_old = not listed or listed.issuperset(text_of(cell.value).split(";"))
        if is_old and cell.font.i and str(cell.fill.fgColor.rgb).endswith(_PREDICTED):
            yield cell.row, cell.column - 1


def _was_changed(grid: _Grid, cell: _Cell, reviewed: dict[tuple[str, str], str]) -> bool:
    """Whether the review sheet lists another guess for a cell of a table with one header row."""
    row, heading = grid[cell[0]], grid[0][cell[1]]
    guess = next((reviewed[x, heading] for x in row if (x, heading) in reviewed), "")
    return bool(guess) and form_of(guess) != form_of(row[cell[1]])
