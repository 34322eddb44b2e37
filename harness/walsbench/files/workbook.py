"""The rows of an xlsx sheet, as text."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from io import BytesIO
from itertools import islice, pairwise
from typing import Any

import openpyxl
from openpyxl.worksheet.cell_range import CellRange

from walsbench.core.errors import InputError, WalsbenchError, some, unknown
from walsbench.core.limits import refuse_above
from walsbench.core.progress import progress_bar
from walsbench.core.spelling import text_of
from walsbench.files.delimited import NumberedRow, Origin, Rows
from walsbench.files.gaps import UNCALCULATED

TABLE_SHEET, KEY_SHEET, VALUES_SHEET, ACCURACY_SHEET = "Table", "Key", "Values", "Accuracy"
FILLED_TABLE = "walsbench_table"
"""The defined name by which a workbook that we filled says which of its sheets is the table."""

_MOST_ROWS, _MOST_BYTES_IN_A_ROW = 2**20, 2**22
_ROW = re.compile(rb"<(?:\w+:)?row\b")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ />]")
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')


def read_workbook(data: bytes, path: object, name: str | None, limit: str) -> Rows:
    """The rows of the named sheet, the one that we filled, or the largest visible one."""
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            refuse_above(limit, sum(x.file_size for x in archive.infolist()), path)
            return _Workbook(data, archive, path).read(name)
    except (WalsbenchError, MemoryError):
        raise
    except Exception:  # openpyxl lets through whatever its zip and XML parsers raise
        cause = "not an xlsx workbook, or a damaged one. Unpack a zip, or save as xlsx or CSV"
        raise InputError(cause, path) from None


class _Workbook:
    def __init__(self, data: bytes, archive: zipfile.ZipFile, path: object) -> None:
        self.data, self.archive, self.path = data, archive, path
        book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)
        self.sheets: dict[str, Any] = {sheet.title: sheet for sheet in book.worksheets}
        filled = book.defined_names.get(FILLED_TABLE)
        self.filled = [x.replace("''", "'") for x, _ in filled.destinations] if filled else []

    def read(self, name: str | None) -> Rows:
        visible = [title for title, x in self.sheets.items() if x.sheet_state == "visible"]
        notes, filled = [], [title for title in self.filled if title in self.sheets]
        if self.sheets.keys() >= {KEY_SHEET, VALUES_SHEET, ACCURACY_SHEET}:
            filled.append(TABLE_SHEET if TABLE_SHEET in self.sheets else visible[0])
        if name is None:
            name = filled[0] if filled else max(visible, key=lambda x: self._part(x).file_size)
            why = "which walsbench filled" if filled else f"the largest of {some(visible)}"
            notes = [f"Read the sheet {name!r}, {why}. --sheet names another."] * (len(visible) > 1)
        elif name not in self.sheets:
            raise unknown("sheet", name, self.sheets)
        origin = Origin(workbook=self.data, sheet=name, sheets=list(self.sheets))
        return Rows(iter(self._records(name)), origin, notes)

    def _part(self, title: str) -> zipfile.ZipInfo:
        return self.archive.getinfo(self.sheets[title]._worksheet_path)

    def _records(self, title: str) -> list[NumberedRow]:
        """A sheet's rows, all equally wide."""
        xml = self.archive.read(self._part(title))
        starts = [row.start() for row in islice(_ROW.finditer(xml), _MOST_ROWS + 1)]
        sizes = (end - start for start, end in pairwise([*starts, xml.rfind(b"sheetData>")]))
        if len(starts) > _MOST_ROWS or max(sizes, default=0) > _MOST_BYTES_IN_A_ROW:
            cause = "too large: it has more rows, or a longer row, than Excel allows"
            raise InputError(cause, self.path)  # openpyxl would take minutes
        rows = dict(self._rows(title, len(starts), bool(_FORMULA.search(xml))))
        width = max(map(len, rows.values()), default=0)
        refuse_above("cells", width * len(rows), self.path)
        rows = {line: row + [""] * (width - len(row)) for line, row in rows.items()}
        self._unmerge(rows, _MERGED.findall(xml), width)  # openpyxl's quick mode skips merges
        return list(rows.items())

    def _rows(self, title: str, count: int, has_formulas: bool) -> Iterator[NumberedRow]:
        sheet, cells = self.sheets[title], 0
        sheet.reset_dimensions()  # writers state them wrongly
        rows = sheet.iter_rows(values_only=True)
        if has_formulas:
            typed = openpyxl.load_workbook(BytesIO(self.data), read_only=True)[title]
            typed.reset_dimensions()
            rows = (map(_result, *pair) for pair in zip(sheet.rows, typed.rows, strict=True))
        with progress_bar(f"Reading the sheet {title}") as report:
            for line, row in enumerate(rows, 1):
                report(line, count)
                fields = list(map(text_of, row))
                refuse_above("cells", cells := cells + max(len(fields), 10), self.path, line)
                if any(fields):
                    while not fields[-1]:  # formatted, but empty
                        fields.pop()
                    yield line, fields

    def _unmerge(self, rows: dict[int, list[str]], ranges: list[bytes], width: int) -> None:
        """A cell merged down several rows, as families often are, holds for each of them."""
        cells = 0
        for merged in (CellRange(text.decode()) for text in ranges):
            at, top = merged.min_col - 1, rows.get(merged.min_row)
            refuse_above("cells", cells := cells + merged.max_row - merged.min_row, self.path)
            for line in range(merged.min_row + 1, merged.max_row + 1):
                if top and at < width and line in rows:
                    rows[line][at] = top[at]


def _result(stored: Any, typed: Any) -> object:
    """A formula whose result is empty text has been calculated."""
    blank = stored.value is None and stored.data_type != "str"
    return UNCALCULATED if blank and typed.data_type == "f" else stored.value
