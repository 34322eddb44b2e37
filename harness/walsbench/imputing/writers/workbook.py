"""A filled database as an xlsx workbook to read, check and correct."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_range_abs

from walsbench.core.progress import Report
from walsbench.files.headings import role_of
from walsbench.files.output_status import STATUS_CORNER, STATUS_SHEET, TABLE_SHEET
from walsbench.imputing.filled import FilledTask, Status
from walsbench.imputing.writers import frames
from walsbench.imputing.writers.sheets import Book
from walsbench.imputing.writers.spelling import ValueNames
from walsbench.imputing.writers.wide import NONE, Grid, status_frame, wide_grid

MOST_NOTES = 20_000
"""A spreadsheet program loads every note when it opens the file, so many more would stall it."""

_COLOURS = {  # by meaning; what is coloured is in italics too
    "observed": None,
    "predicted, probability 0.9 or more": "#9ECAE1",
    "predicted, probability 0.7 to 0.9": "#DEEBF7",
    "predicted, probability 0.5 to 0.7": "#FEE6CE",
    "predicted, probability below 0.5 or not given": "#FDAE6B",
    "left empty: not applicable": "#D9D9D9",
    "looked up in another database": "#C7E9C0",
}
_LOOKS = [
    *(
        {"align": "left"} | ({"bg_color": x, "italic": True} if x else {})
        for x in _COLOURS.values()
    ),
    {"align": "left", "bold": True},
]
_EDGES = (0.9, 0.7, 0.5)
_PLAIN, _SUREST, _NOT_APPLICABLE, _LOOKED_UP, _HEADING = 0, 1, 5, 6, len(_COLOURS)
_ADVICE = (
    "Change a coloured cell, and walsbench will read it as observed. It keeps its colour.",
    f"To confirm a prediction as it is, type 'observed' into its cell on the sheet {STATUS_SHEET}.",
    f"Keep the sheet {STATUS_SHEET}: it records which values are guesses.",
)
_VALUES_SHEET, _RUNNER_UP_SHEET = "Values", "Runner-up"
_REVIEW_ROWS = 5000
_TITLE_LENGTH, _PROMPT_LENGTH = 32, 255  # Excel's limits


def workbook_bytes(filling: FilledTask, notice: str, report: Report) -> bytes:
    book, value_names = Book(_LOOKS, report), ValueNames(filling.source)
    grid, codes = wide_grid(filling), value_names.codes()
    table = _add_table(book, grid, filling)
    _add_drop_downs(table, grid, value_names)
    has_notes = filling.having(Status.PREDICTED, Status.LOOKED_UP).sum() <= MOST_NOTES
    if has_notes:
        _add_notes(table, grid, filling, value_names)
        where = "Point at a prediction to see its probability and the runner-up."
    else:
        where = f"The sheets {STATUS_SHEET} and {_RUNNER_UP_SHEET} have each prediction's details."
    _add_key(book, [where, *_ADVICE, "", *notice.splitlines()])
    _add_frame(book, _VALUES_SHEET, codes)
    accuracy = frames.feature_frame(filling).round(3)
    accuracy["Better"] = accuracy["Better"].map({True: "yes", False: "no"})
    _add_frame(book, "Accuracy", accuracy)
    if (contradicted := frames.contradicted_frame(filling)) is not None:
        _add_frame(book, "Contradicted", contradicted[:_REVIEW_ROWS])
        _add_frame(book, "Uncertain", frames.uncertain_frame(filling)[:_REVIEW_ROWS])
    _add_frame(book, STATUS_SHEET, status_frame(filling))
    if not has_notes:
        _add_frame(book, _RUNNER_UP_SHEET, _runners_up(filling, value_names))
    return book.to_bytes()


def _add_frame(book: Book, name: str, frame: pd.DataFrame) -> None:
    rows = frame.to_numpy(object)
    values = np.vstack([np.array(frame.columns, object), np.where(pd.isna(rows), "", rows)])
    looks = np.full(values.shape, _PLAIN)
    looks[0] = _HEADING
    book.add_sheet(name, values, looks).freeze_panes(1, 1)


def _add_table(book: Book, grid: Grid, filling: FilledTask) -> Any:
    doubt = sum(~(filling.prediction.confidence >= edge) for edge in _EDGES)
    by_status = {
        Status.PREDICTED: _SUREST + doubt,
        Status.NOT_APPLICABLE: _NOT_APPLICABLE,
        Status.LOOKED_UP: _LOOKED_UP,
    }
    looks = np.select([filling.status == x for x in by_status], list(by_status.values()), _PLAIN)
    looks = np.pad(looks, (0, 1))[np.ix_(grid.language, grid.feature)]  # NONE is the padding
    top = int(np.argmax(grid.language != NONE))
    looks[:top] = _HEADING
    values = grid.texts.copy()
    for column, heading in enumerate(grid.header):
        if role_of(heading) in ("latitude", "longitude"):  # as numbers, so that they sort
            degrees = pd.to_numeric([x.replace(",", ".") for x in values[:, column]], "coerce")
            values[:, column] = np.where(np.isfinite(degrees), degrees, values[:, column])
    table = book.add_sheet(TABLE_SHEET, grid.as_it_came(values), grid.as_it_came(looks))
    table.freeze_panes(*grid.place(top, 1))
    return table


def _add_drop_downs(table: Any, grid: Grid, value_names: ValueNames) -> None:
    """Each offers a feature's rows of the sheet of values, and accepts a new value as well."""
    inventories = [value_names.inventory(at) for at in range(len(value_names.task.features))]
    ends = np.cumsum([len(values) for values in inventories]).tolist()
    rows, value_column = np.flatnonzero(grid.language != NONE).tolist(), 2
    for column, at in enumerate(grid.feature.tolist()):
        if at == NONE or not (values := inventories[at]):
            continue
        place = xl_range_abs(ends[at] - len(values) + 1, value_column, ends[at], value_column)
        rule = {"validate": "list", "source": f"={_VALUES_SHEET}!{place}", "show_error": False}
        feature = value_names.task.features[at]
        key = [f"{value} = {name}" for value, name in values.items() if value != name]
        if key or feature.name != grid.header[column]:
            rule["input_title"] = _shortened(feature.id, _TITLE_LENGTH)
            rule["input_message"] = _shortened("\n".join([feature.name, *key]), _PROMPT_LENGTH)
        table.data_validation(*grid.place(rows[0], column), *grid.place(rows[-1], column), rule)


def _add_notes(table: Any, grid: Grid, filling: FilledTask, value_names: ValueNames) -> None:
    """Notes, unlike prompts, move with their cells when the table is sorted."""
    prediction = filling.prediction
    cells = filling.having(Status.PREDICTED, Status.LOOKED_UP)
    runners_up = value_names.task.encoding.columns_of(prediction.runner_up.values)
    values = value_names.task.encoding.columns_of(filling.value)
    row_of = {at: row for row, at in enumerate(grid.language.tolist())}
    column_of = {at: column for column, at in enumerate(grid.feature.tolist())}

    def described(value: int, probability: float) -> str:
        text, name = value_names.texts[value], value_names.labels[value]
        text = text if name in ("", text) else f"{text} ({name})"
        return text if np.isnan(probability) else f"{text}, probability {probability:.2f}"

    for cell in map(tuple, np.argwhere(cells).tolist()):
        if filling.status[cell] == Status.LOOKED_UP:
            lines = [f"Looked up: {described(values[cell], np.nan)}"]
        else:
            lines = [f"Predicted: {described(values[cell], prediction.confidence[cell])}"]
            if runners_up[cell] >= 0:
                runner_up = described(runners_up[cell], prediction.runner_up.confidence[cell])
                lines.append(f"Runner-up: {runner_up}")
        if filling.note[cell] >= 0:
            lines += filling.notes[filling.note[cell]].splitlines()
        size = {"width": 320, "height": 20 + 18 * sum(1 + len(line) // 45 for line in lines)}
        place = grid.place(row_of[cell[0]], column_of[cell[1]])
        table.write_comment(*place, "\n".join(lines), size | {"author": "walsbench"})


def _runners_up(filling: FilledTask, value_names: ValueNames) -> pd.DataFrame:
    task = value_names.task
    values = np.where(filling.status == Status.PREDICTED, filling.prediction.runner_up.values, -1)
    rows, columns = (np.flatnonzero(filling.selected.any(axis=axis)) for axis in (1, 0))
    codes = np.array([task.languages[at].code for at in rows], object)
    texts = np.column_stack([codes, value_names.grid(values)[np.ix_(rows, columns)]])
    header = [STATUS_CORNER, *(task.features[at].id for at in columns)]
    return pd.DataFrame(texts, columns=header, dtype=object)


def _add_key(book: Book, lines: Iterable[str]) -> None:
    texts = np.array(["Colour", *_COLOURS, "", *lines], object)
    looks = np.full(len(texts), _PLAIN)
    looks[: len(_COLOURS) + 1] = [_HEADING, *range(len(_COLOURS))]
    book.add_sheet("Key", texts[:, None], looks[:, None]).set_column(0, 0, 45)


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
