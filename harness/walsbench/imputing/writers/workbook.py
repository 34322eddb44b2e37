"""A filled database as an xlsx workbook to read, check and correct. The user's own comes back."""

from collections.abc import Iterator
from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from openpyxl.cell.cell import MergedCell
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill
from openpyxl.utils import quote_sheetname
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.datavalidation import DataValidation

from walsbench.core.progress import Report
from walsbench.files.headings import role_of
from walsbench.files.workbook import (
    ACCURACY_SHEET,
    FILLED_TABLE,
    KEY_SHEET,
    TABLE_SHEET,
    VALUES_SHEET,
)
from walsbench.imputing.filled import NO_NOTE, Cells, FilledTask, Status
from walsbench.imputing.writers import frames
from walsbench.imputing.writers.sheets import LONGEST_TEXT, TEXT_FORMAT, Book, legible
from walsbench.imputing.writers.spelling import ValueNames
from walsbench.imputing.writers.wide import ABSENT, Grid, own_sheet, wide_grid
from walsbench.migrations.filled_tables import upgrade_workbook

MOST_NOTES = 20_000
"""A spreadsheet program loads every note when it opens the file, so many more would stall it."""

_COLOURS = {
    "predicted, probability 0.9 or more": "FF9DC9E0",
    "predicted, probability 0.7 to 0.9": "FFDDEAF6",
    "predicted, probability 0.5 to 0.7": "FFFDE5CD",
    "predicted, probability below 0.5 or not given": "FFFCAD6A",
    "left empty: not applicable": "FFDAD9D8",
    "looked up in another database": "FFC6E8BF",
}
_FILLS = [PatternFill("solid", colour) for colour in _COLOURS.values()]
_EDGES = (0.9, 0.7, 0.5)
_PLAIN, _NOT_APPLICABLE, _LOOKED_UP = -1, 4, 5
_MARKED = (
    "A value that ends in a question mark is a guess, and walsbench reads it as a gap.",
    "To confirm it, delete the question mark. To correct it, type another value.",
    "Colours and notes are only for the eye, and are renewed when you fill the workbook again.",
)
_UNMARKED = ("The guesses in this workbook are unmarked: walsbench will read them as observed.",)
_OUR_LINE = "» "
"""Starts each of our lines in a note, which tells them from the user's the next time."""
_OUR_RULE = "walsbench"
"""The title of our drop-downs' error message, which is never shown."""
_REVIEW_ROWS = 5000
_TITLE_LENGTH, _PROMPT_LENGTH = 32, 255  # Excel's limits


def workbook_bytes(filling: FilledTask, notice: str, unmarked: bool, report: Report) -> bytes:
    sheet, value_names = filling.source.sheet, ValueNames(filling.source)
    book = Book(sheet.origin.workbook if sheet else b"", sheet and sheet.path, report)
    title = own.origin.sheet if (own := own_sheet(filling.source)) else ""
    grid = wide_grid(filling, unmarked, whole=bool(title))
    table = _filled_sheet(book, title, grid) if title else _new_sheet(book, grid)
    book.book.defined_names.add(
        DefinedName(FILLED_TABLE, attr_text=f"{quote_sheetname(table.title)}!$A$1")
    )
    table.sheet_state = "visible"
    book.book.active = table
    for other in book.book.worksheets:
        other.sheet_view.tabSelected = other is table

    has_notes = filling.having(Status.PREDICTED, Status.LOOKED_UP).sum() <= MOST_NOTES
    earlier = filling.selected & bool(title)  # may have our notes and colours already
    _add_notes(table, grid, filling, value_names, has_notes, earlier)
    _colour(table, grid, filling, earlier)
    where = "Point at a guess to see its probability and the runner-up."
    if not has_notes:
        where = "There are too many guesses for notes. A CSV file has their probabilities."
    _add_key(book, [where, *(_UNMARKED if unmarked else _MARKED), "", *notice.splitlines()])
    _add_drop_downs(table, grid, value_names, _add_frame(book, VALUES_SHEET, value_names.codes()))
    accuracy = frames.feature_frame(filling).round(3)
    accuracy["Better"] = accuracy["Better"].map({True: "yes", False: "no"})
    _add_frame(book, ACCURACY_SHEET, accuracy)
    if (contradicted := frames.contradicted_frame(filling)) is not None:
        _add_frame(book, "Contradicted", contradicted[:_REVIEW_ROWS])
        _add_frame(book, "Uncertain", frames.uncertain_frame(filling)[:_REVIEW_ROWS])
    return book.to_bytes()


def _add_frame(book: Book, name: str, frame: pd.DataFrame) -> Any:
    rows = frame.to_numpy(object)
    sheet = book.add_sheet(name, [list(frame.columns), *np.where(pd.isna(rows), "", rows).tolist()])
    sheet.freeze_panes = "B2"
    return sheet


def _new_sheet(book: Book, grid: Grid) -> Any:
    values = grid.texts.copy()
    for column, heading in enumerate(grid.header):
        if role_of(heading) in ("latitude", "longitude"):  # as numbers, so that they sort
            degrees = pd.to_numeric([x.replace(",", ".") for x in values[:, column]], "coerce")
            values[:, column] = np.where(np.isfinite(degrees), degrees, values[:, column])
    table = book.add_sheet(TABLE_SHEET, grid.as_it_came(values).tolist(), ours=False)
    top = 1 if grid.transposed else grid.rows[grid.rows != ABSENT].min()
    table.freeze_panes = f"B{top + 1}"
    return table


def _filled_sheet(book: Book, title: str, grid: Grid) -> Any:
    """The user's own sheet, in which only the gaps change."""
    table, texts = book.book[title], grid.as_it_came(grid.texts)
    upgrade_workbook(book.book, table, texts)
    for row, column in np.argwhere(grid.as_it_came(grid.written)).tolist():
        cell = table.cell(row + 1, column + 1)
        if isinstance(cell, MergedCell):  # one gap that stood for several cells
            table.unmerge_cells(str(next(x for x in table.merged_cells if cell.coordinate in x)))
        book.write(table.cell(row + 1, column + 1), texts[row, column])
    return table


def _cells(table: Any, grid: Grid, chosen: Cells) -> Iterator[tuple[tuple[int, int], Any]]:
    """Each chosen cell of the source that the sheet has, with the sheet's cell."""
    present = np.outer(grid.rows != ABSENT, grid.columns != ABSENT)
    for language, feature in np.argwhere(chosen & present).tolist():
        row, column = grid.place(language, feature)
        if not isinstance(cell := table.cell(row + 1, column + 1), MergedCell):
            yield (language, feature), cell


def _is_coloured(cell: Any) -> bool:
    return cell.has_style and cell.fill.fgColor.rgb in _COLOURS.values()


def _colour(table: Any, grid: Grid, filling: FilledTask, earlier: Cells) -> None:
    """Colour the guesses, and take our colour off those that have been confirmed since."""
    doubt = sum(~(filling.prediction.confidence >= edge) for edge in _EDGES)
    by_status = {
        Status.PREDICTED: doubt,
        Status.NOT_APPLICABLE: _NOT_APPLICABLE,
        Status.LOOKED_UP: _LOOKED_UP,
    }
    looks = np.select([filling.status == x for x in by_status], list(by_status.values()), _PLAIN)
    styles: dict[tuple[int, ...], Any] = {}  # openpyxl takes twenty times as long over each cell
    for at, cell in _cells(table, grid, earlier | (filling.selected & (looks != _PLAIN))):
        change = (looks[at], cell.data_type, *(cell._style or ()))
        if change in styles:
            cell._style = copy(styles[change])
            continue
        if looks[at] != _PLAIN or _is_coloured(cell):
            font = copy(cell.font)
            font.italic = bool(looks[at] != _PLAIN)
            cell.font, cell.fill = font, _FILLS[looks[at]] if font.italic else PatternFill()
        if looks[at] != _PLAIN and cell.data_type == "s":  # or `2-3`, once confirmed, is a date
            cell.number_format = TEXT_FORMAT
        styles[change] = cell._style


def _add_drop_downs(table: Any, grid: Grid, value_names: ValueNames, values_sheet: Any) -> None:
    """Each offers a feature's values, and accepts a new one too. The user's own drop-downs stay."""
    rules = table.data_validations
    rules.dataValidation = theirs = [x for x in rules.dataValidation if x.errorTitle != _OUR_RULE]
    taken = [cells for rule in theirs for cells in rule.sqref]
    languages, end = np.flatnonzero(grid.rows != ABSENT), 1
    for at, feature in enumerate(value_names.task.features):
        values = value_names.inventory(at)
        start, end = end + 1, end + len(values)
        if grid.columns[at] == ABSENT or not values:
            continue
        (top, left), (bottom, right) = (grid.place(x, at) for x in languages[[0, -1]])
        cells = CellRange(None, left + 1, top + 1, right + 1, bottom + 1)
        if not all(map(cells.isdisjoint, taken)):
            continue
        offered = f"{quote_sheetname(values_sheet.title)}!$C${start}:$C${end}"
        rule = DataValidation("list", offered, sqref=str(cells), allow_blank=True)
        rule.errorTitle, rule.showInputMessage = _OUR_RULE, True
        key = [f"{value} = {name}" for value, name in values.items() if value != name]
        if key or feature.name != grid.header[grid.columns[at]]:
            rule.promptTitle = _shortened(feature.id, _TITLE_LENGTH)
            rule.prompt = _shortened("\n".join([feature.name, *key]), _PROMPT_LENGTH)
        table.add_data_validation(rule)


def _add_notes(
    table: Any,
    grid: Grid,
    filling: FilledTask,
    value_names: ValueNames,
    on_guesses: bool,
    earlier: Cells,
) -> None:
    """Our lines follow the user's own. Notes, unlike prompts, move with their cells in a sort."""
    typed, describe = value_names.typed_guesses(), _Describer(filling, value_names)
    guessed = filling.having(Status.PREDICTED, Status.LOOKED_UP)
    has_room = len(typed) <= MOST_NOTES
    noted = guessed & on_guesses
    for at in typed if has_room else ():
        noted[at] = guessed[at]
    for at, cell in _cells(table, grid, earlier | noted):
        lines = cell.comment.text.split("\n") if cell.comment else []
        if not (lines or noted[at]):
            continue
        lines = [line for line in lines if not line.startswith(_OUR_LINE)]
        if at in typed and guessed[at] and has_room and not _is_coloured(cell):
            lines.append(legible(typed[at]))  # the user's own guess, so it stays for good
        if on_guesses and guessed[at]:
            ours = "\n".join(describe(at)).splitlines()
            lines += [_OUR_LINE + legible(line) for line in ours]
        author = cell.comment.author if cell.comment else "walsbench"
        text = _shortened("\n".join(lines), LONGEST_TEXT)
        cell.comment = Comment(text, author) if text else None
    for note in (x.comment for sheet in table.parent for x in sheet._cells.values() if x.comment):
        lines = note.text.splitlines()  # openpyxl does not read a note's size
        note.width, note.height = 320, 20 + 18 * sum(1 + len(line) // 45 for line in lines)


class _Describer:
    """The lines of a guess's note."""

    def __init__(self, filling: FilledTask, value_names: ValueNames) -> None:
        self.filling, self.names = filling, value_names
        self.values = value_names.task.encoding.columns_of(filling.value)
        self.runners_up = value_names.task.encoding.columns_of(filling.prediction.runner_up.values)

    def __call__(self, cell: tuple[int, int]) -> Iterator[str]:
        filling, prediction = self.filling, self.filling.prediction
        if filling.status[cell] == Status.LOOKED_UP:
            yield f"Looked up: {self._value(self.values[cell], np.nan)}"
        else:
            yield f"Predicted: {self._value(self.values[cell], prediction.confidence[cell])}"
            if (second := self.runners_up[cell]) >= 0:
                yield f"Runner-up: {self._value(second, prediction.runner_up.confidence[cell])}"
        if filling.note[cell] != NO_NOTE:
            yield filling.notes[filling.note[cell]]

    def _value(self, value: int, probability: float) -> str:
        text, name = self.names.texts[value], self.names.labels[value]
        text = text if name in ("", text) else f"{text} ({name})"
        return text if np.isnan(probability) else f"{text}, probability {probability:.2f}"


def _add_key(book: Book, lines: list[str]) -> None:
    key = book.add_sheet(KEY_SHEET, [[x] for x in ("Colour", "observed", *_COLOURS, "", *lines)])
    for row, fill in enumerate(_FILLS, 3):
        key.cell(row, 1).fill = fill
    key.column_dimensions["A"].width = 45


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
