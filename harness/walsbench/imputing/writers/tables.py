"""The CSV files: which table each holds, and in which dialect."""

import logging
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from walsbench.core.progress import Report
from walsbench.files.spreadsheet import BYTE_ORDER_MARK
from walsbench.imputing.filled import FilledTask
from walsbench.imputing.writers import frames
from walsbench.imputing.writers.delimited import csv_pieces, without_formulas
from walsbench.imputing.writers.long import long_frame
from walsbench.imputing.writers.wide import wide_table
from walsbench.sources.sheet import Sheet

log = logging.getLogger("walsbench")


_TABLES = {
    "long": long_frame,
    "probabilities": frames.probabilities_frame,
    "draws": frames.draws_frame,
    "review": frames.review_frame,
}


def table_text(
    filling: FilledTask, table: str, path: Path, report: Report, unmarked: bool = False
) -> Iterator[str]:
    """Each is made for a spreadsheet, except that the draws are made for R."""
    dialect = _dialect(table, path, filling.source.sheet)
    frame = wide_table(filling, unmarked) if table == "wide" else _TABLES[table](filling)
    if table == "draws":
        return csv_pieces(frame, report, na_rep=_missing_for_r(filling), **dialect)
    pieces = csv_pieces(without_formulas(frame), report, header=table != "wide", **dialect)
    return chain([BYTE_ORDER_MARK], pieces)


def _missing_for_r(filling: FilledTask) -> str:
    """R would take an empty field among words for a value, and then nothing would be imputed."""
    if any(("NA",) in spellings.values() for spellings in filling.source.spellings):
        log.warning('NA is a value here, so gaps are empty: in R, read with na.strings = "".')
        return ""
    return "NA"


def _dialect(table: str, path: Path, sheet: Sheet | None) -> dict[str, str]:
    """A table that is written back in its own layout keeps its separator and its decimal mark."""
    delimiter, decimal = ",", "."
    if sheet and table == ("long" if sheet.layout == "long" else "wide"):
        delimiter, decimal = sheet.origin.delimiter, sheet.decimal
    extension = path.suffix.lower()
    if extension == ".tsv":
        delimiter = "\t"
    elif extension == ".csv" and delimiter == "\t":  # which Excel would show as one column
        delimiter = ";" if decimal == "," else ","
    return {"sep": delimiter, "decimal": decimal}
