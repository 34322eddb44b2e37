"""Choosing the format of the output, and keeping it off the source."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from walsbench.errors import UsageError, unknown
from walsbench.imputing.cldf import refuse_foreign_files, write_cldf
from walsbench.imputing.delimited import write_csv
from walsbench.imputing.result import Imputation
from walsbench.imputing.workbook import write_workbook
from walsbench.sources.source import Source

Saver = Callable[[Imputation, Path], None]

SAVERS: dict[str, Saver] = {
    "long": lambda filled, path: write_csv(filled.cells, path),
    "wide": lambda filled, path: write_csv(filled.wide, path, encoding="utf-8-sig"),  # for Excel
    "xlsx": write_workbook,
    "cldf": write_cldf,
}


def saver(source: Source, path: Path, format: str | None) -> Saver:
    """What writes to `path`. It refuses here, so that nobody waits for a result first."""
    workbook = path.suffix.lower() == ".xlsx"
    format = "xlsx" if workbook and format in (None, "wide") else format or "long"
    if format not in SAVERS:
        raise unknown("format", format, SAVERS)
    if workbook != (format == "xlsx"):
        raise UsageError("A file's name ends in .xlsx if, and only if, its format is xlsx.")
    if format == "cldf":
        refuse_foreign_files(path)
        _refuse_source(source, *path.glob("*"))
    else:
        _refuse_source(source, path)
        if path.is_dir():
            raise UsageError(f"{path} is a folder. Name a file, or choose the format cldf.")
    return SAVERS[format]


def write_review(filled: Imputation, path: Path) -> None:
    """Both lists of a review in one CSV file, told apart by its first column."""
    lists = pd.concat({"contradicted": filled.contradicted, "uncertain": filled.uncertain})
    write_csv(lists.rename_axis(["Check", None]).reset_index("Check"), path)


def _refuse_source(source: Source, *paths: Path) -> None:
    for path in paths:
        if path.exists() and any(file.exists() and path.samefile(file) for file in source.files):
            raise UsageError(f"{path} is the source, which is never overwritten.")
