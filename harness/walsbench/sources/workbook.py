"""The rows of an xlsx sheet, as text."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from io import BytesIO
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from walsbench.errors import InputError, WalsbenchError, some, unknown
from walsbench.formats.delimited import Record
from walsbench.formats.files import read_bytes
from walsbench.limits import refuse_above
from walsbench.progress import progress_bar

_MOST_ROWS, _MOST_BYTES_IN_A_ROW = 2**20, 2**22
_ROW = re.compile(rb"<(?:\w+:)?row\b")
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')


def text_of(value: object) -> str:
    """A spreadsheet's or DataFrame's cell as it would be typed: 1.0 is `1`."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


def read_workbook(path: Path, name: str | None) -> tuple[list[Record], list[str]]:
    """The rows of the named sheet, or else of the largest visible one, and notes on the choice."""
    import openpyxl

    data = read_bytes(path)
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            refuse_above("bytes", sum(x.file_size for x in archive.infolist()), path)
            book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)
            sheets: dict[str, Any] = {sheet.title: sheet for sheet in book.worksheets}
            if name is not None and name not in sheets:
                raise unknown("sheet", name, sheets)
            parts = {title: archive.getinfo(x._worksheet_path) for title, x in sheets.items()}
            visible = [title for title, x in sheets.items() if x.sheet_state == "visible"]
            chosen = name or max(visible, key=lambda title: parts[title].file_size)
            merged = _merged_ranges(archive.read(parts[chosen]), path)
            rows = dict(_rows(sheets[chosen], path))
            _unmerge(rows, merged, path)
    except (WalsbenchError, MemoryError):
        raise
    except Exception:  # openpyxl lets through whatever its zip and XML parsers raise
        raise InputError("not an xlsx workbook, or a damaged or encrypted one", path) from None
    note = f"Read the sheet {chosen!r}, the largest of {some(visible)}. --sheet names another."
    width = max(map(len, rows.values()), default=0)
    refuse_above("cells", width * len(rows), path)
    padded = [(line, row + [""] * (width - len(row))) for line, row in rows.items()]
    return padded, [note] if name is None and len(visible) > 1 else []


def _merged_ranges(xml: bytes, path: Path) -> list[bytes]:
    """openpyxl's quick mode skips these. A sheet that would take it minutes is refused here."""
    starts = [row.start() for row in islice(_ROW.finditer(xml), _MOST_ROWS + 1)]
    sizes = (end - start for start, end in pairwise([*starts, xml.rfind(b"sheetData>")]))
    if len(starts) > _MOST_ROWS or max(sizes, default=0) > _MOST_BYTES_IN_A_ROW:
        raise InputError("too large: it has more rows, or a longer row, than Excel allows", path)
    return _MERGED.findall(xml)


def _rows(sheet: Any, path: Path) -> Iterator[Record]:
    claimed, cells = sheet.max_row or 1, 0
    sheet.reset_dimensions()  # writers state them wrongly
    with progress_bar(f"Reading {path.name}") as report:
        for line, row in enumerate(sheet.iter_rows(values_only=True), 1):
            report(line, claimed)
            refuse_above("cells", cells := cells + max(len(row), 10), path, line)
            if any(fields := [text_of(value) for value in row]):
                while not fields[-1]:  # formatted, but empty
                    fields.pop()
                yield line, fields


def _unmerge(rows: dict[int, list[str]], ranges: list[bytes], path: Path) -> None:
    """A cell merged down several rows, as families often are, holds for each of them."""
    from openpyxl.worksheet.cell_range import CellRange

    cells = 0
    for merged in (CellRange(text.decode()) for text in ranges):
        at, top = merged.min_col - 1, rows.get(merged.min_row, [])
        refuse_above("cells", cells := cells + merged.max_row - merged.min_row, path)
        for line in range(merged.min_row + 1, merged.max_row + 1) if at < len(top) else ():
            if row := rows.get(line):
                row += [""] * (at + 1 - len(row))
                row[at] = top[at]
