"""A DataFrame as CSV text. Each distinct field is formatted once, which makes it quick."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from walsbench.formats.spreadsheet import as_text
from walsbench.progress import Report

_FIELDS_AT_ONCE = 500_000
_NEEDS_QUOTES = re.compile('["\r\n]')


@dataclass(frozen=True)
class Dialect:
    delimiter: str = ","
    decimal: str = "."
    missing: str = ""
    guarded: bool = True
    """Whether text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def field(self, value: object) -> str:
        if isinstance(value, float):
            text = repr(value).replace(".", self.decimal)
        else:
            text = str(as_text(value) if self.guarded else value)
        if self.delimiter in text or _NEEDS_QUOTES.search(text):
            return '"' + text.replace('"', '""') + '"'
        return text


_PLAIN = Dialect()


def csv_pieces(
    frame: pd.DataFrame,
    dialect: Dialect = _PLAIN,
    header: bool = True,
    report: Report = lambda done, total: None,
) -> Iterator[str]:
    if header:
        yield dialect.delimiter.join(map(dialect.field, frame.columns)) + "\n"
    columns = []
    for _, column in frame.items():
        codes, distinct = pd.factorize(column)
        fields = np.array([*map(dialect.field, distinct.tolist()), dialect.missing], object)
        columns.append((fields, codes.astype(np.int32)))
    step = max(1, _FIELDS_AT_ONCE // len(columns))
    for start in range(0, len(frame), step):
        report(start, len(frame))
        part = (fields[codes[start : start + step]].tolist() for fields, codes in columns)
        yield "\n".join(map(dialect.delimiter.join, zip(*part, strict=True))) + "\n"
