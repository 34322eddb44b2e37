"""The table with a row per cell."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from walsbench.files.guesses import PREDICTED_VALUE, STATUS
from walsbench.files.headings import LANGUAGE_ROLES, plain, role_of
from walsbench.imputing.filled import NO_NOTE, FilledTask, Status
from walsbench.imputing.writers.frames import references
from walsbench.imputing.writers.spelling import STATUSES, ValueNames, categorical
from walsbench.sources.sheet import Sheet

_LEADING = ["Language_ID", "Parameter_ID", "Value", "Probability", STATUS]
_ONLY_IN_OUR_OUTPUT = (STATUS, "Parameter_Name", "Value_Name")
_REWRITTEN = {
    *("code", "language", "name", "iso", "glottocode", "feature", "feature_name"),
    *("value", "value_name", "code_id", "guess", "guessed_code_id"),
}
"""The roles of a long source's columns whose place our own columns take."""


def long_frame(filling: FilledTask) -> pd.DataFrame:
    """A cell with several values has a row for each. A long source keeps its other columns."""
    value_names, cells = ValueNames(filling.source), filling.selected
    probability = np.where(
        filling.status == Status.PREDICTED, filling.prediction.confidence, np.nan
    )
    frame = value_names.frame(cells, Value=filling.value, Probability=probability)
    frame[STATUS] = categorical(STATUSES, filling.status[cells])
    frame["Note"] = _notes(filling, value_names)

    cell, values, names = _single_values(filling, value_names)
    frame = frame.take(cell).reset_index(drop=True).assign(Value=values, Value_Name=names)
    frame[PREDICTED_VALUE] = frame["Value"].where(frame[STATUS] != str(Status.OBSERVED))
    frame = frame[[*_LEADING, *frame.columns.drop(_LEADING)]]

    sheet = filling.source.sheet
    if sheet and sheet.layout == "long":
        return _with_own_columns(frame, np.argwhere(cells)[cell], sheet, filling)
    cited = references(filling, cells)
    return frame.assign(Source=cited[cell]) if len(cited.categories) else frame


def _notes(filling: FilledTask, value_names: ValueNames) -> Any:
    """Each selected cell's note, after any guess that the source had in it."""
    notes, note = list(filling.notes), filling.note.copy()
    for cell, line in value_names.typed_guesses().items():
        rest = [filling.notes[note[cell]]] if note[cell] != NO_NOTE else []
        note[cell] = len(notes)
        notes.append("\n".join([line, *rest]))
    return categorical(notes, note[filling.selected])


def _single_values(
    filling: FilledTask, value_names: ValueNames
) -> tuple[NDArray[np.intp], Any, Any]:
    """Per single value of the selected cells: which of those cells it is in, its text and name."""
    task = value_names.task
    contents = list(zip(task.encoding.feature.tolist(), value_names.spellings, strict=True))
    content = task.encoding.columns_of(filling.value)
    for (language, feature), spelling in value_names.mixed_cells().items():
        content[language, feature] = len(contents)
        contents.append((feature, spelling))

    inventories = [value_names.inventory(at) for at in range(len(task.features))]
    values = [value for _, spelling in contents for value in spelling]
    names = [inventories[at].get(value, value) for at, spelling in contents for value in spelling]
    sizes = np.array([len(spelling) for _, spelling in contents] + [1])  # an empty cell has a row
    content = content[filling.selected]
    cell = np.repeat(np.arange(len(content)), sizes[content])
    place_in_cell = np.arange(len(cell)) - np.searchsorted(cell, cell)
    at = (sizes.cumsum() - sizes)[content][cell] + place_in_cell
    return cell, categorical(values, at), categorical(names, at)


def _with_own_columns(
    frame: pd.DataFrame, cells: NDArray[np.intp], sheet: Sheet, filling: FilledTask
) -> pd.DataFrame:
    """Add the user's columns, such as sources and comments, and the rows that were set aside."""
    table = pd.DataFrame(sheet.rows, dtype=object).replace("", None)
    languages, features = np.array(sheet.cells).T
    values = table[sheet.roles["value"]]
    matches = _own_rows(sheet, zip(cells.tolist(), frame["Value"].tolist(), strict=True))
    repeated = np.repeat(np.arange(len(frame)), list(map(len, matches)))
    frame, cells = frame.take(repeated).reset_index(drop=True), cells[repeated]
    rows = list(chain.from_iterable(matches))

    aside = table.index[(features < 0) & filling.selected.all()]
    codes = [language.code for language in filling.source.task.languages]
    if len(aside):
        set_aside = {
            "Language_ID": [codes[at] for at in languages[aside]],
            "Parameter_ID": table[sheet.roles["feature"]][aside],
            "Value": values[aside],
        }
        frame = pd.concat([frame, pd.DataFrame(set_aside)], ignore_index=True)
    language_of_row = [*cells[:, 0], *languages[aside]]

    about_languages = {at for role, at in sheet.roles.items() if role in LANGUAGE_ROLES}
    for at, heading in _own_headings(sheet, list(frame.columns)).items():
        if at in about_languages:
            column = table[at].groupby(languages).first().reindex(language_of_row)
        else:
            column = table[at].reindex([*rows, *aside])
        frame[heading] = column.to_numpy()
    return frame


def _own_rows(sheet: Sheet, wanted: Iterable[tuple[list[int], str]]) -> list[list[int]]:
    """For each cell and value, the user's rows: a value may be listed once per reference."""
    of_cell: dict[tuple[int, ...], list[int]] = {}
    for at, cell in enumerate(sheet.cells):
        of_cell.setdefault(cell, []).append(at)
    texts = sheet["value"]

    def matching(rows: list[int], value: str) -> list[int]:
        return [at for at in rows if texts[at] == value] or rows[-1:] or [-1]

    return [matching(of_cell.get(tuple(cell), []), value) for cell, value in wanted]


def _own_headings(sheet: Sheet, ours: list[str]) -> dict[int, str]:
    """By position, the source's columns that ours do not replace, under headings that are free."""
    taken, present = set(map(plain, ours)), set(map(plain, sheet.header))
    if set(map(plain, _ONLY_IN_OUR_OUTPUT)) <= present:
        return {at: x for at, x in enumerate(sheet.header) if x and plain(x) not in taken}
    replaced = {at for role, at in sheet.roles.items() if role in _REWRITTEN}
    return {
        at: f"Original_{x}" if plain(x) in taken or role_of(x) == "code" else x
        for at, x in enumerate(sheet.header)
        if x and at not in replaced
    }
