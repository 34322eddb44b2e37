"""The table with a row per language, and the table of statuses that goes with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from walsbench.core.task import Language
from walsbench.files.headings import IDENTIFIERS
from walsbench.files.output_status import STATUS_ATTRIBUTE, STATUS_CORNER, status_text
from walsbench.imputing.filled import FilledTask, Status
from walsbench.imputing.writers.delimited import csv_pieces
from walsbench.imputing.writers.spelling import STATUSES, ValueNames, categorical, language_frame
from walsbench.sources.source import Sheet, Source

NONE = -1
"""For a row that is no language, or a column that is no feature."""

_PERCENTS = 102  # 0 to 100, and no probability


@dataclass(frozen=True)
class Grid:
    """A table's texts, with its titles, headings and footnotes. Its rows are the languages."""

    texts: NDArray[np.object_]
    header: Sequence[str]
    language: NDArray[np.intp]
    """Per row."""
    feature: NDArray[np.intp]
    """Per column."""
    transposed: bool
    """Whether it is to be written with a row per feature."""

    def as_it_came(self, matrix: NDArray[Any]) -> NDArray[Any]:
        return matrix.T if self.transposed else matrix

    def place(self, row: int, column: int) -> tuple[int, int]:
        """Where a cell is written."""
        return (column, row) if self.transposed else (row, column)


def wide_grid(filling: FilledTask) -> Grid:
    """The user's own table with its gaps filled, or else one made for the source."""
    source, task = filling.source, filling.source.task
    sheet = _own_sheet(source) or _made_sheet(source)
    added_rows = [_row_for(x, sheet) for x in task.languages[len(sheet.rows) :]]
    added = task.features[len(sheet.features) :]
    above = sheet.above or [sheet.header]
    rows = [*above, *sheet.rows, *added_rows, *sheet.below]
    width = max(map(len, rows))
    texts = np.array([[*row, *[""] * (width + len(added) - len(row))] for row in rows], object)

    header = [*sheet.header, *[""] * (width - len(sheet.header)), *(x.id for x in added)]
    texts[_heading_row(above, sheet.header), width:] = header[width:]
    body = np.arange(len(task.languages)) + len(above)
    columns = np.array([*sheet.features, *range(width, width + len(added))], np.intp)
    value_names = ValueNames(source)
    values, before = value_names.grid(filling.value), texts[np.ix_(body, columns)]
    for cell, spelling in value_names.mixed_cells().items():
        values[cell] = ";".join(spelling)
    stands = (values == "") | ((filling.status == Status.OBSERVED) & (before != ""))
    texts[np.ix_(body, columns)] = np.where(stands, before, values)

    language, feature = np.full(len(texts), NONE), np.full(len(header), NONE)
    language[body], feature[columns] = range(len(body)), range(len(columns))
    kept_rows = np.append(filling.selected.any(axis=1), True)[language]
    kept = np.append(filling.selected.any(axis=0), True)[feature]
    return Grid(
        texts[np.ix_(kept_rows, kept)],
        [header[at] for at in np.flatnonzero(kept)],
        language[kept_rows],
        feature[kept],
        sheet.layout == "transposed",
    )


def wide_frame(filling: FilledTask) -> pd.DataFrame:
    """A row per language. Its `attrs` hold the statuses, for when it is used as a source."""
    grid = wide_grid(filling)
    texts = grid.texts[grid.language != NONE]
    frame = pd.DataFrame(np.where(texts == "", None, texts), columns=list(grid.header))
    frame.attrs[STATUS_ATTRIBUTE] = "".join(csv_pieces(status_frame(filling)))
    return frame


def status_frame(filling: FilledTask) -> pd.DataFrame:
    """A row per language and a column per feature, with each cell's status and any guess."""
    value_names, task = ValueNames(filling.source), filling.source.task
    rows = np.flatnonzero(filling.selected.any(axis=1))
    status = filling.status[rows]
    probability = np.where(status == Status.PREDICTED, filling.prediction.confidence[rows], np.nan)
    percent = np.nan_to_num((100 * probability).round(), nan=_PERCENTS - 1).astype(int)
    value = task.encoding.columns_of(filling.value)[rows] + 1
    texts, shape = ["", *value_names.texts], (len(STATUSES), len(value_names.texts) + 1, _PERCENTS)
    combined = np.ravel_multi_index((status, value, percent), shape)

    data = [pd.Series(categorical(_codes(filling.source), rows), name=STATUS_CORNER)]
    for feature in np.flatnonzero(filling.selected.any(axis=0)):
        distinct, at = np.unique(combined[:, feature], return_inverse=True)
        spelt = [
            status_text(STATUSES[kind], texts[guess], share / 100 if share <= 100 else None)
            for kind, guess, share in np.transpose(np.unravel_index(distinct, shape)).tolist()
        ]
        data.append(pd.Series(categorical(spelt, at), name=task.features[feature].id))
    return pd.concat(data, axis=1)


def _own_sheet(source: Source) -> Sheet | None:
    return source.sheet if source.sheet and source.sheet.layout != "long" else None


def _codes(source: Source) -> list[str]:
    """Each language's code when the table is read back. An added row may have only a name."""
    codes = [language.code for language in source.task.languages]
    if sheet := _own_sheet(source):
        for at in range(len(sheet.rows), len(codes)):
            row = _row_for(source.task.languages[at], sheet)
            names = (row[sheet.roles[role]] for role in IDENTIFIERS if role in sheet.roles)
            codes[at] = next(filter(None, names), codes[at])
    return codes


def _made_sheet(source: Source) -> Sheet:
    """The languages alone, to which every feature is then added."""
    about = language_frame(source.task)
    return Sheet(None, list(about.columns), range(len(about)), about.to_numpy().T.tolist())


def _heading_row(above: Sequence[Sequence[str]], header: Sequence[str]) -> int:
    """Of the rows above the languages, the one that has the most headings."""
    return int(np.argmax([sum(map(str.__eq__, row, header)) for row in above]))


def _row_for(language: Language, sheet: Sheet) -> list[str]:
    """The row of a language that was asked for and is not in the table."""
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
    texts = {at: facts.get(role, "") for role, at in sheet.roles.items()}
    return [texts.get(at, "") for at in range(len(sheet.header))]
