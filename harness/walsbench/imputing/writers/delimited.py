"""A DataFrame as CSV text."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from walsbench.core.progress import Report
from walsbench.files.spreadsheet import as_text

_FIELDS_AT_ONCE = 500_000


def csv_pieces(
    frame: pd.DataFrame, report: Report = lambda done, total: None, **options: Any
) -> Iterator[str]:
    """The text in pieces, so that a large table is never held whole. `options` are pandas' own."""
    header = options.pop("header", True)
    frame = _with_floats_spelt(frame, options.pop("decimal", "."))
    step = max(1, _FIELDS_AT_ONCE // frame.shape[1])
    for start in range(0, len(frame) or 1, step):
        report(start, len(frame))
        rows = frame.iloc[start : start + step]
        yield rows.to_csv(index=False, header=header and not start, lineterminator="\n", **options)


def _with_floats_spelt(frame: pd.DataFrame, decimal: str) -> pd.DataFrame:
    """Each distinct number is spelt once, where pandas would spell it in every row."""
    frame = frame.copy(deep=False)
    for at, dtype in enumerate(frame.dtypes):
        if dtype == "float64":
            codes, numbers = pd.factorize(frame.iloc[:, at])
            texts = pd.Index([str(number).replace(".", decimal) for number in numbers])
            frame.isetitem(at, pd.Categorical.from_codes(codes, texts))
    return frame


def without_formulas(frame: pd.DataFrame) -> pd.DataFrame:
    """With an apostrophe before each text that a spreadsheet would run as a formula."""

    def guarded(column: "pd.Series[Any]") -> "pd.Series[Any]":
        if pd.api.types.is_numeric_dtype(column):
            return column
        formulas = {x: as_text(x) for x in column.dropna().unique() if as_text(x) != x}
        return column.astype(object).replace(formulas) if formulas else column

    columns = [guarded(column) for _, column in frame.items()]
    return pd.concat(columns, axis=1).rename(columns=as_text)
