"""The table with a row per language: the user's own with its gaps filled, or one made for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from walsbench.core.limits import refuse_above
from walsbench.core.task import Language
from walsbench.files.delimited import Origin
from walsbench.files.guesses import GUESS_MARK
from walsbench.files.table import InputTable
from walsbench.imputing.filled import Cells, FilledTask, Status
from walsbench.imputing.writers.spelling import ValueNames, language_frame
from walsbench.sources.sheet import Sheet
from walsbench.sources.source import Source

ABSENT = -1
"""The place of a language or a feature that is not in a grid."""


@dataclass(frozen=True)
class Grid:
    """A table's texts, with its titles, legends and blank rows. Languages run down it."""

    texts: NDArray[np.object_]
    written: Cells
    """The texts that the user's own table did not have."""
    header: Sequence[str]
    rows: NDArray[np.intp]
    """Per language."""
    columns: NDArray[np.intp]
    """Per feature."""
    transposed: bool
    """Whether it is to be written with a row per feature."""

    def as_it_came(self, matrix: NDArray[Any]) -> NDArray[Any]:
        return matrix.T if self.transposed else matrix

    def place(self, language: int, feature: int) -> tuple[int, int]:
        """The row and the column in which a cell is written."""
        row, column = int(self.rows[language]), int(self.columns[feature])
        return (column, row) if self.transposed else (row, column)


def wide_grid(filling: FilledTask, unmarked: bool, whole: bool = False) -> Grid:
    """With only the selected languages and features, unless the user's table is to stay `whole`."""
    source, task = filling.source, filling.source.task
    sheet = own_sheet(source) or _made_sheet(source)
    typed, own_rows, places, heading_row = _typed_texts(sheet)
    own_columns = [places[at] for at in sheet.features]
    added_languages, added_features = (
        task.languages[len(own_rows) :],
        task.features[len(own_columns) :],
    )
    height, width = typed.shape
    margins = (0, len(added_languages)), (0, len(added_features))
    typed = np.pad(typed, margins, constant_values="")
    texts = typed.copy()
    for at, language in enumerate(added_languages, height):
        for column, text in _facts(language, sheet).items():
            texts[at, places[column]] = text
    texts[heading_row, width:] = [feature.id for feature in added_features]
    header = texts[heading_row].tolist()
    for column, heading in zip(places, sheet.header, strict=True):
        header[column] = heading or header[column]
    rows = np.array([*own_rows, *range(height, len(texts))], np.intp)
    columns = np.array([*own_columns, *range(width, len(header))], np.intp)

    cells = np.ix_(rows, columns)
    values, before = _values(filling, unmarked), texts[cells]
    is_typed = (before != "") & (filling.status == Status.OBSERVED)
    texts[cells] = np.where(is_typed | (values == "") | ~filling.selected, before, values)

    has_row = filling.selected.any(axis=1) | (whole & (rows < height))
    has_column = filling.selected.any(axis=0) | (whole & (columns < width))
    kept_rows, rows = _without(len(texts), rows, has_row)
    kept_columns, columns = _without(len(header), columns, has_column)
    kept = np.ix_(kept_rows, kept_columns)
    header = [header[at] for at in kept_columns]
    return Grid(texts[kept], (texts != typed)[kept], header, rows, columns, bool(sheet.old_lines))


def wide_table(filling: FilledTask, unmarked: bool) -> pd.DataFrame:
    """With its headings as rows, since it may have several."""
    grid = wide_grid(filling, unmarked)
    return pd.DataFrame(grid.as_it_came(grid.texts), dtype=object)


def wide_frame(filling: FilledTask, unmarked: bool) -> pd.DataFrame:
    """A row per language, and nothing else."""
    grid = wide_grid(filling, unmarked)
    texts = grid.texts[grid.rows[grid.rows != ABSENT]]
    used = np.flatnonzero((texts != "").any(axis=0) | (np.array(grid.header) != "")).tolist()
    texts = texts[:, used]
    return pd.DataFrame(np.where(texts == "", None, texts), columns=[grid.header[x] for x in used])


def own_sheet(source: Source) -> Sheet | None:
    """The user's table, if it has a place for each cell."""
    return source.sheet if source.sheet and source.sheet.layout != "long" else None


def _values(filling: FilledTask, unmarked: bool) -> NDArray[np.object_]:
    """Each cell's text, in which a guess ends in its mark."""
    value_names = ValueNames(filling.source)
    guessed = filling.having(Status.PREDICTED, Status.LOOKED_UP)
    marked = value_names.grid(filling.value, "" if unmarked else GUESS_MARK)
    values = np.where(guessed, marked, value_names.grid(filling.value))
    for cell, spelling in value_names.mixed_cells().items():
        values[cell] = ";".join(spelling)
    return values


def _typed_texts(sheet: Sheet) -> tuple[NDArray[np.object_], list[int], list[int], int]:
    """The whole table with languages down it, and the places of the rows, columns and header."""
    records = sheet.whole.records()
    lines = sorted({*records, *sheet.whole.blank_lines(sheet.origin)})
    width = max(map(len, records.values()))
    refuse_above("cells in a table", len(lines) * width, sheet.path)
    texts = np.full((len(lines), width), "", object)
    for at, line in enumerate(lines):
        fields = records.get(line, ())
        texts[at, : len(fields)] = fields
    row_of = {line: at for at, line in enumerate(lines)}
    if not sheet.old_lines:
        rows = [row_of[line] for line in sheet.lines]
        return texts, rows, list(range(len(sheet.header))), row_of[sheet.header_line]
    columns = [row_of[line] for line in sheet.old_lines]
    return texts.T, list(sheet.old_columns), columns, sheet.old_header


def _without(
    size: int, places: NDArray[np.intp], wanted: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Of an axis, the positions that stay when the unwanted places go, and the new places."""
    kept = np.delete(np.arange(size), places[~wanted])
    return kept, np.where(wanted, np.searchsorted(kept, places), ABSENT)


def _made_sheet(source: Source) -> Sheet:
    """The languages alone, to which every feature is then added."""
    about = language_frame(source.task)
    header, lines = list(about.columns), range(2, len(about) + 2)
    table = InputTable(None, header, lines, about.to_numpy().T.tolist(), others=[(1, header)])
    return Sheet.of(table, whole=table, origin=Origin())


def _facts(language: Language, sheet: Sheet) -> dict[int, str]:
    """By column, what to write of a language that was asked for and is not in the table."""
    code, name, latitude, longitude, genus, family, countries = language.columns()
    facts = {
        "code": code,
        "language": name,
        "name": name,
        "glottocode": language.glottocode,
        "iso": language.iso,
        "latitude": latitude.replace(".", sheet.decimal),
        "longitude": longitude.replace(".", sheet.decimal),
        "genus": genus,
        "family": family,
        "countries": countries,
        "macroarea": language.macroarea,
    }
    return {at: facts.get(role, "") for role, at in sheet.roles.items()}
