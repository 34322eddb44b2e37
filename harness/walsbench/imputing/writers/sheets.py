"""Sheets of text and numbers, written with XlsxWriter."""

import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray
from xlsxwriter import Workbook

from walsbench.core.errors import UsageError
from walsbench.core.progress import Report

_MOST_ROWS, _MOST_COLUMNS = 2**20, 2**14
_NARROWEST, _WIDEST, _ROWS_MEASURED = 6, 40, 100
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,7}|-?(0|[1-9][0-9]{0,3})\.[0-9]{0,10}[1-9]")
"""What a spreadsheet shows just as it is spelt. Other text, such as `007`, stays text."""


class Book:
    """A workbook in which text is never taken for a formula, a link or a date.

    `looks` are XlsxWriter's format properties, to which cells refer by position.
    """

    def __init__(self, looks: Sequence[Mapping[str, Any]], report: Report) -> None:
        self._file, self._report = io.BytesIO(), report
        self._book = Workbook(self._file, {"in_memory": True})
        self._for_numbers = [self._book.add_format(dict(look)) for look in looks]
        self._for_text = [self._book.add_format({**look, "num_format": "@"}) for look in looks]

    def add_sheet(self, name: str, values: NDArray[Any], looks: NDArray[Any]) -> Any:
        """The worksheet, to which notes and rules may be added."""
        if values.shape[0] > _MOST_ROWS or values.shape[1] > _MOST_COLUMNS:
            raise UsageError("The table is larger than a sheet can be. Write it as CSV.")
        sheet = self._book.add_worksheet(name)
        numbers = {x for x in set(values.flat) if not isinstance(x, str) or _NUMBER.fullmatch(x)}
        for row, (texts, styles) in enumerate(zip(values.tolist(), looks.tolist(), strict=True)):
            self._report(row, len(values))
            for column, (value, look) in enumerate(zip(texts, styles, strict=True)):
                if value in numbers:
                    sheet.write_number(row, column, float(value), self._for_numbers[look])
                elif value:
                    padding = (
                        " " if value.endswith("</r>") else ""
                    )  # else it is taken for rich text
                    sheet.write_string(row, column, value + padding, self._for_text[look])
                else:
                    sheet.write_blank(row, column, None, self._for_text[look])
        for column, texts in enumerate(values[:_ROWS_MEASURED].T.tolist()):
            width = max(len(str(text)) for text in texts) + 2
            sheet.set_column(column, column, min(max(width, _NARROWEST), _WIDEST))
        return sheet

    def to_bytes(self) -> bytes:
        self._book.close()
        return self._file.getvalue()
