"""Cells as DataFrames, in the source's own spelling. Repeated text is categorical."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from walsbench.imputing.asking import DIGITS, Cells
from walsbench.imputing.filling import Filling, Status
from walsbench.sources.source import Source

_LEADING = ["Language_ID", "Parameter_ID", "Value", "Probability", "Status"]


def categorical(texts: Sequence[str], at: NDArray[Any]) -> "pd.Categorical[str]":
    """`texts[at]`. Empty text, and an index of -1, are missing."""
    codes, categories = pd.factorize(np.array([text or None for text in [*texts, ""]], object))
    return pd.Categorical.from_codes(codes[at], pd.Index(categories))


class Speller:
    """Names the languages, features and values of a source."""

    def __init__(self, source: Source) -> None:
        self.task = source.task
        pairs = [(x, n) for x in range(len(source.spellings)) for n in self.task.features[x].labels]
        self.spellings = [source.spellings[at][number] for at, number in pairs]
        """Per column of the task's encoding."""
        self.texts = [";".join(spelling) for spelling in self.spellings]
        self.labels = [self.task.features[at].labels[number] for at, number in pairs]

    def frame(self, cells: Cells, **matrices: NDArray[Any]) -> pd.DataFrame:
        """A row per cell. A matrix of value numbers gives two columns: spelling and name."""
        rows, columns = np.nonzero(cells)
        languages, features = self.task.languages, self.task.features
        data: dict[str, Any] = {
            "Language_ID": categorical([x.code for x in languages], rows),
            "Language_Name": categorical([x.name for x in languages], rows),
            "ISO639P3code": categorical([x.iso for x in languages], rows),
            "Glottocode": categorical([x.glottocode for x in languages], rows),
            "Parameter_ID": categorical([x.id for x in features], columns),
            "Parameter_Name": categorical([x.name for x in features], columns),
        }
        for name, matrix in matrices.items():
            if matrix.dtype.kind == "f":
                data[name] = matrix[cells].astype(float).round(DIGITS)
            else:
                at = self.task.encoding.columns_of(matrix)[cells]
                data[name] = categorical(self.texts, at)
                data[f"{name}_Name"] = categorical(self.labels, at)
        return pd.DataFrame(data)


def long_frame(filling: Filling, speller: Speller) -> pd.DataFrame:
    """A row per cell. A cell with several values has a row for each, as in CLDF."""
    cells = filling.selected
    probability = np.where(filling.status == Status.PREDICTED, filling.answers.probability, np.nan)
    frame = speller.frame(cells, Value=filling.value, Probability=probability)
    frame["Status"] = categorical([str(status) for status in Status], filling.status[cells])
    frame["Note"] = categorical(filling.notes, filling.note[cells])
    sizes = np.array([*map(len, speller.spellings), 1])  # the last is that of an empty cell
    if sizes.max() > 1:
        at = speller.task.encoding.columns_of(filling.value)[cells]
        copies = np.repeat(np.arange(len(at)), sizes[at])
        part = np.arange(len(copies)) - np.searchsorted(copies, copies)
        frame = frame.take(copies).reset_index(drop=True)
        parts = [value for spelling in speller.spellings for value in spelling]
        frame["Value"] = categorical(parts, (sizes.cumsum() - sizes)[at][copies] + part)
    return frame[[*_LEADING, *frame.columns.drop(_LEADING)]]


def wide_frame(
    source: Source, filling: Filling, speller: Speller
) -> tuple[pd.DataFrame, NDArray[np.intp]]:
    """A row per language, and each column's feature or -1. A user's table keeps its columns."""
    task, sheet = source.task, source.sheet
    texts = np.array([*speller.texts, ""], object)[task.encoding.columns_of(filling.value)]
    if sheet:
        header, grid, places = sheet.header, np.array(sheet.rows, object), list(sheet.features)
        grid[:, places] = np.where(texts == "", grid[:, places], texts)
    else:
        about = language_frame(source)
        header = [*about.columns, *(feature.id for feature in task.features)]
        grid, places = np.hstack([about, texts]), list(range(about.shape[1], len(header)))
    feature = np.full(len(header), -1)
    feature[places] = range(len(places))
    kept = np.append(filling.selected.any(axis=0), True)[feature]
    frame = pd.DataFrame(grid[filling.selected.any(axis=1)], columns=list(header))
    return frame.loc[:, kept].mask(lambda table: table == ""), feature[kept]


def language_frame(source: Source) -> pd.DataFrame:
    """What is known of the languages, as text, under CLDF's names."""
    names = ["ID", "Name", "Latitude", "Longitude", "Genus", "Family", "Countries"]
    rows = [(*x.columns(), x.macroarea, x.iso, x.glottocode) for x in source.task.languages]
    frame = pd.DataFrame(rows, columns=[*names, "Macroarea", "ISO639P3code", "Glottocode"])
    return frame.loc[:, (frame != "").any()]


def code_frame(source: Source) -> pd.DataFrame:
    """A row per single value, with its number and its name."""
    rows = [
        (feature.id, feature.name, number, spelling[0], feature.labels[number])
        for feature, spellings in zip(source.task.features, source.spellings, strict=True)
        for number, spelling in spellings.items()
        if len(spelling) == 1
    ]
    names = ["Parameter_ID", "Parameter_Name", "Number", "Value", "Value_Name"]
    return pd.DataFrame(rows, columns=names)
