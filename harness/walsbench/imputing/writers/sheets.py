"""Large sheets of few distinct cells, written quickly.

XlsxWriter makes the workbook, but takes several microseconds for each cell. So it is given each
distinct cell only once, and the XML that it makes of that cell is then repeated wherever it occurs.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

from walsbench.errors import UsageError
from walsbench.progress import Report

_MOST_ROWS, _MOST_COLUMNS = 2**20, 2**14
_NARROWEST, _WIDEST, _ROWS_MEASURED = 6, 40, 100
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,7}|-?(0|[1-9][0-9]{0,3})\.[0-9]{0,10}[1-9]")
"""What a spreadsheet shows just as it is spelt. Other text, such as `007`, stays text."""
_CELL = re.compile(r'<c r="[A-Z]+[0-9]+("[^>]*/>|".*?</c>)')
_DIMENSION = re.compile(r'<dimension ref="[^"]*"')
_FASTEST = 1


class Book:
    """A workbook in which text is never taken for a formula, a link or a date.

    `looks` are XlsxWriter's format properties, to which cells refer by position.
    """

    def __init__(self, looks: Sequence[Mapping[str, Any]]) -> None:
        self._file = io.BytesIO()
        self._book = Workbook(self._file, {"in_memory": True})
        self._for_numbers = [self._book.add_format(dict(look)) for look in looks]
        self._for_text = [self._book.add_format({**look, "num_format": "@"}) for look in looks]
        self._sheets: dict[str, NDArray[np.intp]] = {}
        """By its file in the archive: which of a sheet's distinct cells stands in each place."""

    def add_sheet(self, name: str, values: NDArray[Any], looks: NDArray[Any]) -> Any:
        """The worksheet, to which anything but more cells may be added."""
        if values.shape[0] > _MOST_ROWS or values.shape[1] > _MOST_COLUMNS:
            raise UsageError("The table is larger than a sheet can be. Write it as CSV.")
        sheet = self._book.add_worksheet(name)
        which, distinct = pd.factorize(values.ravel())
        cells, pairs = pd.factorize(which * len(self._for_text) + looks.ravel())
        for at, pair in enumerate(pairs.tolist()):
            value, look = distinct[pair // len(self._for_text)], pair % len(self._for_text)
            place = divmod(at, _MOST_COLUMNS)
            if not isinstance(value, str) or _NUMBER.fullmatch(value):
                sheet.write_number(*place, float(value), self._for_numbers[look])
            elif value:
                padding = " " if value.endswith("</r>") else ""  # else it is taken for rich text
                sheet.write_string(*place, value + padding, self._for_text[look])
            else:
                sheet.write_blank(*place, None, self._for_text[look])
        for column, texts in enumerate(values[:_ROWS_MEASURED].T.tolist()):
            width = max(len(str(text)) for text in texts) + 2
            sheet.set_column(column, column, min(max(width, _NARROWEST), _WIDEST))
        self._sheets[f"xl/worksheets/sheet{len(self._sheets) + 1}.xml"] = cells.reshape(
            values.shape
        )
        return sheet

    def to_bytes(self, report: Report) -> bytes:
        self._book.close()
        with (
            zipfile.ZipFile(self._file) as draft,
            zipfile.ZipFile(
                file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, True, _FASTEST
            ) as book,
        ):
            for done, name in enumerate(draft.namelist()):
                report(done, len(draft.namelist()))
                with book.open(name, "w") as part:
                    if name in self._sheets:
                        pieces = _repeated(draft.read(name).decode(), self._sheets[name])
                        part.writelines(piece.encode() for piece in pieces)
                    else:
                        part.write(draft.read(name))
        return file.getvalue()


def _repeated(xml: str, cells: NDArray[np.intp]) -> Iterator[str]:
    """A sheet's XML, with the cells that it holds once put in all their places."""
    before, _, rest = xml.partition("<sheetData>")
    distinct, _, after = rest.partition("</sheetData>")
    ends = np.array(_CELL.findall(distinct), object)
    starts = np.array([f'<c r="{xl_col_to_name(at)}\0' for at in range(cells.shape[1])], object)
    corner = xl_rowcol_to_cell(cells.shape[0] - 1, cells.shape[1] - 1)
    yield _DIMENSION.sub(f'<dimension ref="A1:{corner}"', before) + "<sheetData>"
    for number, row in enumerate(cells, 1):
        text = "".join((starts + ends[row]).tolist()).replace("\0", str(number))
        yield f'<row r="{number}">{text}</row>'
    yield f"</sheetData>{after}"
